/* What the files of gis/ share. A `shape` is a GEOS geometry; a Geometry holds one for each crs that it is needed in.
 * False and NULL mean that space_fail() was called. */
#ifndef GIS_INTERNAL_H
#define GIS_INTERNAL_H

#include "gis/box_tree.h"
#include "gis/geometry.h"
#include "gis/libgeos.h"
#include "gis/plugin.h"

enum { MOST_NESTING = 32 };

/* A crs in use. Equal texts give the same frame. */
typedef struct {
    Crs crs;
    const Plugin *plugin;
    Projection *projection; /* NULL for EPSG:4326 and `local` */
    char *failure;          /* kept, since a crs that is unknown may come with every row of a query */
} GeoFrame;

typedef struct {
    GEOSGeometry *shape;
    const GEOSPreparedGeometry *prepared; /* made on first use */
    Envelope envelope;
} GeometryForm;

struct Geometry {
    Space *space;
    const GeoFrame *frame; /* that it came in */
    GeometryForm model;
    /* In `frame`, unless that is the model's. Reprojection moves a vertex off the edge that it lay on, so two things
     * from one frame are compared there. */
    GeometryForm original;
    GEOSGeometry *ground;    /* in longitude and latitude, or `local` metres; it may be one of the other two shapes */
    struct Outline *outline; /* made on first use, by gis/distance.c */
    double area, length;     /* NaN until they are asked for */
};

typedef struct {
    const char *path;
    Geometry *geometry; /* or NULL */
    bool inherits;
    uint32_t last_child, previous_sibling; /* or 0, which is nobody's child */
    struct Group *group;                   /* its children, indexed on first use by gis/search.c */
} Place;

struct Space {
    GEOSContextHandle_t geos; /* made on first use, by space_geos() */
    char *geos_message, *failure;
    const GeoFrame *frame;
    GHashTable *frames, *layers; /* by their names; made on first use */
    GPtrArray *geometries;
    GArray *places;

    /* Of a copy; otherwise NULL. It uses the original's frames, since a projection takes long to make. */
    Space *original;
    pthread_mutex_t *lock;
    GHashTable *copies; /* its geometries, by the original's */
};

/* context.c */
GEOSContextHandle_t space_geos(Space *space);
/* A copy calls these round each use of the original or of a projection. They do nothing for an original. */
void space_lock_original(const Space *space);
void space_unlock_original(const Space *space);
/* GEOS 3.11 sets the process's locale while it reads or writes WKT, and then sets it back. Two threads at once could
 * leave it changed, so they take turns. */
void space_lock_wkt(void);
void space_unlock_wkt(void);
/* These two always answer false. The second gives GEOS's last message as the cause. */
bool space_fail(Space *space, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool space_fail_in_geos(Space *space);

/* frame.c */
const GeoFrame *frame_default(void);
/* NULL `crs` is the model's. */
const GeoFrame *frame_find(Space *space, const char *crs);
static inline bool frame_in_degrees(const GeoFrame *frame) { return frame->crs.metres_per_unit == 0; }
bool frame_project(Space *space, const GeoFrame *frame, bool to_lonlat, Position *position);
/* A new shape. */
GEOSGeometry *frame_project_shape(Space *space, const GeoFrame *frame, bool to_lonlat, const GEOSGeometry *shape);
/* A new shape in the model's crs. Both frames have a projection. */
GEOSGeometry *frame_convert_shape(Space *space, const GeoFrame *frame, const GEOSGeometry *shape);

/* shape.c */
typedef enum { PATH_POINT, PATH_LINE, PATH_SHELL, PATH_HOLE } PathKind;
typedef void (*PathVisitor)(void *context, PathKind kind, const Position *path, size_t count);
void shape_visit_paths(Space *space, const GEOSGeometry *shape, PathVisitor visit, void *context);
Envelope shape_envelope(Space *space, const GEOSGeometry *shape);
bool shape_centroid(Space *space, const GEOSGeometry *shape, Position *centroid);
/* Without its empty members, on which GEOS crashes. It refuses a curve. It takes the shape, also on failure. */
GEOSGeometry *shape_tidy(Space *space, GEOSGeometry *shape);
/* Frees `old`, and passes on what a GEOS call made from it, which is a failure if NULL. */
GEOSGeometry *shape_replace(Space *space, GEOSGeometry *old, GEOSGeometry *made);

GEOSGeometry *shape_of_text(Space *space, const char *wkt);

/* antimeridian.c */
/* Checks that a shape lies on the frame's map. One in degrees that crosses 180 is replaced by one whose longitudes go
 * on above it. It takes the shape, also on failure. */
GEOSGeometry *antimeridian_unwrap(Space *space, const GeoFrame *frame, GEOSGeometry *shape);
/* Whether `form`, a whole turn further east, would reach `other`. */
bool antimeridian_separates(const GeometryForm *form, const GeometryForm *other);
/* Then this is a new shape that stands for `form` when it is compared with `other`. */
GEOSGeometry *antimeridian_carry_over(Space *space, const GeometryForm *form, const GeometryForm *other);

/* geometry.c */
/* Checks a shape and brings it into the model's crs. It takes the shape, also on failure; NULL is GEOS's failure. */
Geometry *geometry_new(Space *space, const GeoFrame *frame, GEOSGeometry *shape);
/* The same for the result of a buffer or an overlay, which is in the model's crs and may be empty. */
Geometry *geometry_computed(Space *space, GEOSGeometry *shape);
/* The same geometry in a copy of its space. */
Geometry *geometry_copy(Space *copy, const Geometry *geometry);
bool geometry_centre_on_ground(Space *space, const Geometry *geometry, Position *centre);

/* overlay.c */
/* GEOS's intersection, for any shapes. NULL is GEOS's failure. */
GEOSGeometry *overlay_common(Space *space, const GEOSGeometry *a, const GEOSGeometry *b);

/* relation.c */
bool relation_holds(Space *space, Measure relation, Geometry *a, Geometry *b, bool *holds);
/* What they have in common, as a new shape on the ground. */
GEOSGeometry *relation_common_ground(Space *space, Geometry *a, Geometry *b);

/* distance.c, which sees edges and points but not the inside of a polygon */
/* Of outlines further apart than `limit`, it tells only that. */
double distance_between_outlines(Space *space, Geometry *a, Geometry *b, double limit);
/* Outlines within these metres of each other have boxes within distance_reach() of each other. */
Box distance_box(Space *space, Geometry *geometry);
double distance_reach(const Space *space, double metres);
void distance_outline_free(struct Outline *outline);

/* search.c */
void group_free(struct Group *group);

#endif

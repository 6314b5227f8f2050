/* The model's map: where each object lies, and what lies near it.
 *
 * Coordinates are in the model's crs, longitude first, and whether two things meet is decided there. Measures are true
 * metres on the ellipsoid. A function that answers false or NULL leaves the cause in space_failure(). Indexes are built
 * on first use, so one thread at a time may use a space; space_copy() gives another thread its own. */
#ifndef GIS_SPACE_H
#define GIS_SPACE_H

#include <glib.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Space Space;
typedef struct Geometry Geometry;

typedef struct {
    const char *name;       /* as it was written */
    const char *definition; /* WKT; NULL for `local` */
    int epsg;               /* or 0 */
    bool is_local;
    double metres_per_unit; /* of a coordinate; 0 where they are degrees */
} Crs;

/* Its crs is EPSG:4326. It costs next to nothing until it is given a geometry. */
Space *space_new(void);
/* A space with the same objects, which copies each geometry when it first needs it. It holds `lock` while it uses the
 * original, and so must whoever else uses the original. The original must outlive it. */
Space *space_copy(Space *original, pthread_mutex_t *lock);
void space_free(Space *space);
/* `local`, `EPSG:N`, WKT or a PROJ string. Call it before any geometry is made. */
bool space_set_crs(Space *space, const char *crs);
bool space_knows_crs(Space *space, const char *crs);
const Crs *space_crs(const Space *space);
/* A lower-case phrase, which lasts until the next failure. */
const char *space_failure(const Space *space);

/* These make a geometry that is valid, not empty, and freed with the space. The cause of a failure gives the place on
 * the map; the caller adds the object's name. `crs` is that of the coordinates. If it is NULL, an SRID in the text or
 * the bytes (`SRID=4326;POINT(33 68)`, PostGIS's EWKB) is their EPSG code, and without one they are in the model's. */
Geometry *space_read_wkt(Space *space, const char *text, const char *crs);
/* WKB, EWKB or a GeoPackage blob. */
Geometry *space_read_wkb(Space *space, const void *bytes, size_t size, const char *crs);
/* A cell of a table or a query: WKT, or those bytes in hexadecimal, as PostGIS prints them. */
Geometry *space_read_text(Space *space, const char *text, const char *crs);
/* Whether such a text is meant as a geometry, and not as the name of an object. */
bool space_text_is_geometry(const char *text);
/* Its SRID; 0 or less if it has none. */
int64_t space_text_srid(const char *text);
Geometry *space_read_xy(Space *space, double x, double y, const char *crs);
/* Whether a text is the WKT or WKB of nothing at all, which only a shape may be, and never an object. */
bool space_text_is_empty(const char *text);
Geometry *space_read_empty(Space *space);
/* Frees all that these have made in a copy. */
void space_forget_read(Space *copy);

/* Gives the next object its place: call it for each in order of index, from the root, whose `parent` is ignored.
 * Without a `geometry` it has its parent's. Objects may share one. `path` must outlive the space. */
void space_add_object(Space *space, const char *path, uint32_t parent, Geometry *geometry);
/* The object's own or inherited geometry. It fails if there is none. */
Geometry *space_geometry(Space *space, uint32_t object);
/* NULL, and no failure, if it has none of its own. The space must not be a copy. */
Geometry *space_own_geometry(const Space *space, uint32_t object);

typedef enum {
    MEASURE_AREA,   /* m2 */
    MEASURE_LENGTH, /* m; of a polygon, its perimeter */
    MEASURE_X,      /* of the centroid, in the model's crs */
    MEASURE_Y,
    /* The rest are of two things. */
    MEASURE_DISTANCE,   /* m, between the nearest points; 0 if they meet */
    MEASURE_BEARING,    /* degrees clockwise from north, in [0, 360), from the first centroid to the second */
    MEASURE_OVERLAP,    /* m2 */
    MEASURE_INTERSECTS, /* 0 or 1 */
    MEASURE_CONTAINS,   /* 0 or 1: whether the first contains the second */
} Measure;

/* `b` is ignored by the measures of one thing. */
bool space_measure(Space *space, Measure measure, uint32_t a, uint32_t b, double *result);

/* Searches among the children of `group`, which never find `object` itself. `found` is an array of uint32_t, whose
 * contents are replaced, in order of index. To touch is to have any point in common. */
bool space_touching(Space *space, uint32_t object, uint32_t group, GArray *found);
bool space_within(Space *space, uint32_t object, uint32_t group, double metres, GArray *found);
/* Finds one, the lowest index among equals; or none, if the group has no other child. */
bool space_nearest(Space *space, uint32_t object, uint32_t group, GArray *found);
/* Finds so many, or all if there are fewer. They come in order of distance, and among equals in order of index. */
bool space_nearest_few(Space *space, uint32_t object, uint32_t group, uint32_t count, GArray *found);
/* How many children have their bounding boxes within reach, which is far quicker to tell. 0 where a search fails. */
uint32_t space_count_candidates(Space *space, uint32_t object, uint32_t group, double metres);

#endif

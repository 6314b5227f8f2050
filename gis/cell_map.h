/* What gis/cover.c needs of a CellMap. The map has a plane of its own, in which the edges of the cells rise in the
 * file's order. That is the raster's crs, mirrored where an axis falls; or, if the raster is turned, it counts cells.
 */
#ifndef GIS_CELL_MAP_H
#define GIS_CELL_MAP_H

#include "gis/cover.h"
#include "gis/internal.h"

typedef struct {
    double *edges;  /* `count` + 1 */
    int32_t count;  /* of parts */
    uint32_t parts; /* to a cell: a large one in a projection is split, since the scale changes across it */
} CellAxis;

struct CellMap {
    const GeoFrame *frame;
    CellAxis x, y;
    double to_plane[6], to_crs[6]; /* in the order of GDAL's transforms */
    bool is_lonlat;                /* the plane is longitude and latitude */
    Position metres;               /* roughly, in a unit of the plane */
};

/* The part that holds the place: -1 before the first, and `count` from the last edge on. */
int32_t cell_axis_find(const CellAxis *axis, double place);

typedef struct {
    PathKind kind;
    Position *points; /* in the plane; a ring is closed */
    double *metres;   /* of a line: the true length up to each point from the one before */
    size_t count;
} CellPath;

/* An array of CellPath, to unref: those of the geometry's highest dimension. NULL on failure. */
GArray *cell_map_paths(Space *space, const CellMap *map, const Geometry *geometry);
/* The true area of a unit square of the plane, or NaN where the projection does not reach. */
double cell_map_scale(Space *space, const CellMap *map, Position at);

#endif

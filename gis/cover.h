/* How much of each cell of a raster a geometry covers, in true area or length. Failure is as in gis/space.h. */
#ifndef GIS_COVER_H
#define GIS_COVER_H

#include "gis/raster_file.h"
#include "gis/space.h"

/* Where the cells of a raster lie on the model's map. It serves the space and its copies. */
typedef struct CellMap CellMap;

/* `crs` stands in for the layout's own, and may be NULL. */
CellMap *cell_map_new(Space *space, const RasterLayout *layout, const char *crs);
void cell_map_free(CellMap *map);

/* Cells that follow each other in a row. The weights are positive, and of use only beside each other. */
typedef struct {
    uint32_t row, column, count;
    const double *weights;
} CoveredCells;

/* False stops the visit. */
typedef bool (*CoverVisitor)(void *context, CoveredCells cells);

typedef struct {
    double inside; /* the share of the geometry that lies on the raster */
    bool is_point;
} CoverFacts;

/* A cell may come more than once. Of a collection, only the members of the highest dimension count. It is also false,
 * with no failure of its own, if the visitor stopped it. */
bool cover_visit(Space *space, const CellMap *map, const Geometry *geometry, CoverVisitor visit, void *context,
                 CoverFacts *facts);

/* The same for geometries that cover the same cells in any raster. Free it with g_free(). */
char *cover_key(Space *space, const Geometry *geometry);

#endif

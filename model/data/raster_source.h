/* What rasters and gridded series have in common: their keys, their files, their units, and when data is lacking. */
#ifndef MODEL_DATA_RASTER_SOURCE_H
#define MODEL_DATA_RASTER_SOURCE_H

#include <math.h>

#include "gis/cover.h"
#include "model/data/stated_unit.h"

#define RASTER_SOURCE_KEYS "variable", "where", "crs", "partial", "missing"

/* What a model keeps of all its grids. */
typedef struct Rasters {
    GHashTable *shape_keys;    /* cover_key() of the objects' geometries */
    GHashTable *series;        /* model/data/gridded_files.c's sources, by their keys */
    GHashTable *series_places; /* the geometries that will ask for each; NULL until the first does */
    struct TileCache *tiles;   /* model/data/raster_tiles.c's; or NULL */
    bool are_read_in_run;      /* a formula asks at a shape that changes */
} Rasters;

Rasters *rasters_of(Model *model);

/* `{name}` is filled in. All that it points to lives as long as the model. */
typedef struct {
    const Node *spec;
    RasterRequest request;
    const char *crs; /* or NULL */
    bool partial;
    const double *missing; /* further codes for no data */
    size_t missing_count;
    bool takes_usual_codes; /* such as -9999, as numbers */
    const char *identity;   /* of what the request does not say. It is stored, so its form never changes. */
} RasterKeys;

/* These two are false or NULL after reporting. The model owns the file. */
bool raster_keys_read(Model *model, const Node *spec, const char *row_name, RasterKeys *keys);
RasterFile *raster_source_open(Model *model, const RasterKeys *keys, const char *path, Location where);
/* NULL after reporting. The model owns it. */
const CellMap *raster_source_map(Model *model, const RasterKeys *keys, const RasterFile *file, const char *path,
                                 Location where);

/* As raster_file_read(), with the cells that `missing` lists as NaN. */
bool raster_source_read(const RasterKeys *keys, RasterFile *file, RasterWindow window, double *cells, char **why);
/* False, with a cause to g_free(), for a number that is more likely a code for no data. */
bool raster_source_check_cell(const RasterKeys *keys, double cell, char **why);

/* The name of the archive's memo of what was taken at this geometry, to g_free(). With `is_objects`, the geometry lives
 * as long as the model. */
char *raster_source_memo(Model *model, const char *source_key, const Geometry *geometry, bool is_objects);
/* NULL unless the archive has a memo of just so many numbers. */
const double *raster_source_recall(const Model *model, const char *memo, size_t count);

/* A unit as CF spells it, such as `kg m-2 s-1`. `wanted` may be NULL. */
StatedUnit raster_source_unit(Model *model, const char *text, const char *wanted);

/* Whether data for this share of a shape will do. */
static inline bool raster_source_has_enough(const RasterKeys *keys, double share) {
    return keys->partial ? share > 0 : share >= 0.9 - 1e-9;
}

/* A weighted mean, which is exact where all the cells are equal. */
typedef struct {
    double first, sum, weight; /* the sum is of the differences from the first */
} CellMean;

static inline void cell_mean_add(CellMean *mean, double cell, double weight) {
    mean->first = mean->weight > 0 ? mean->first : cell;
    mean->sum += (cell - mean->first) * weight;
    mean->weight += weight;
}

static inline double cell_mean(CellMean mean) { return mean.weight > 0 ? mean.first + mean.sum / mean.weight : NAN; }

#endif

/* The cells of a model's rasters, in square tiles. A run's journal keeps each tile that the run reads, once, so that
 * the run can be repeated and go on without the file. These need model_lock() once the model is loaded. */
#ifndef MODEL_DATA_RASTER_TILES_H
#define MODEL_DATA_RASTER_TILES_H

#include "db/store/journal.h"
#include "model/data/raster_source.h"

enum { TILE_SIDE = 32 };

/* It lives as long as the model. */
typedef struct {
    RasterKeys keys;
    RasterFile *file;
    const char *key; /* tells its cells from any others, also in the journal */
} TileSource;

typedef struct {
    Model *model;
    const TileSource *source;
    Journal *journal; /* or NULL */
    Time now;
    struct TileCache *cache;
    uint64_t serial;
} TileReader;

/* For one geometry's cells. */
TileReader raster_tiles_reader(Model *model, const TileSource *source, Journal *journal, Time now);
/* The cells from this one to the end of its row in its tile, until the next call. On NULL, `*why` is a cause to
 * g_free(). */
const double *raster_tiles_cells(const TileReader *reader, uint32_t row, uint32_t column, char **why);

/* Whether the model's runs put tiles into their journals. */
bool raster_tiles_are_journalled(const Model *model);
/* Takes in the tiles that a span of a stored journal holds. */
void raster_tiles_restore(Model *model, GBytes *span);

#endif

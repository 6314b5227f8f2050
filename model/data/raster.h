/* One of the `rasters` of a model, as a function of a geometry. */
#ifndef MODEL_DATA_RASTER_H
#define MODEL_DATA_RASTER_H

#include "model/data/raster_tiles.h"

/* It ends with NULL. */
extern const char *const RASTER_KEYS[];

typedef struct {
    double code;
    uint32_t word;
} RasterClass;

typedef struct {
    Model *model;
    const char *name, *path;
    TileSource source;
    const CellMap *map;
    const Unit *unit;           /* NULL if it has `values` */
    Conversion conversion;      /* to that, from the file's */
    const Node *words;          /* with `values`: the list of its words, each once; otherwise NULL */
    const RasterClass *classes; /* by rising code */
    uint32_t class_count;
    const char *tally_key; /* of what the archive keeps for a geometry */
} Raster;

/* Objects of one type get the same. It lives as long as the model. NULL after reporting. */
const Raster *raster_of(Model *model, TreeObject *object, Member *member);

typedef enum { RASTER_MEAN, RASTER_MIN, RASTER_MAX, RASTER_SHARE, RASTER_WORD } RasterAsk;

typedef struct {
    const Raster *raster;
    RasterAsk ask;
    uint32_t word; /* for RASTER_SHARE */
} RasterCall;

/* Whether calls of two models give the same at any geometry. */
bool raster_call_equal(const RasterCall *a, const RasterCall *b);

/* The value at a geometry, in the raster's unit, or else the index of a word. `space` is the model's while that loads,
 * and the archive then keeps the value. In a run it is a workspace's, and the journal keeps the cells. On false, `*why`
 * is a cause to g_free(), which names the raster. */
bool raster_value(const RasterCall *call, Space *space, Geometry *geometry, Journal *journal, Time now, double *value,
                  char **why);
/* The same for an object, while the model loads. The cause names the object too. */
bool raster_value_at(const RasterCall *call, const TreeObject *object, double *value, char **why);

#endif

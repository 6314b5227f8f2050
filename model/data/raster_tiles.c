#include "model/data/raster_tiles.h"

#include "model/structures.h"

/* A row of tiles fits, unless a shape is over 65,000 cells wide. */
enum { SLOTS = 2048, SLOTS_A_ROW = 131, MOST_OPEN_FILES = 16 };

typedef struct {
    const TileSource *source;
    uint32_t place[2]; /* its row and column, counted in tiles */
    uint32_t columns;
    GBytes *bytes;
    const double *cells;
    uint64_t serial; /* of the last reader */
} Tile;

typedef struct TileCache {
    Tile slots[SLOTS];
    uint64_t serial;
    GHashTable
        *restored; /* GBytes by restored_name(). The first structure's serves them all, as they share a journal. */
    RasterFile *open[MOST_OPEN_FILES];
    size_t opened;
} TileCache;

static void cache_free(void *data) {
    TileCache *cache = data;
    for (size_t i = 0; i < SLOTS; i++)
        g_bytes_unref(cache->slots[i].bytes);
    g_hash_table_unref(cache->restored);
    g_free(cache);
}

static TileCache *cache_of(Model *model) {
    Rasters *rasters = rasters_of(model);
    if (!rasters->tiles) {
        rasters->tiles = arena_own(model->arena, g_new0(TileCache, 1), cache_free);
        rasters->tiles->restored =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    }
    return rasters->tiles;
}

TileReader raster_tiles_reader(Model *model, const TileSource *source, Journal *journal, Time now) {
    TileCache *cache = cache_of(model);
    return (TileReader){model, source, journal, now, cache, ++cache->serial};
}

static char *restored_name(const char *key, const uint32_t place[2]) {
    return g_strdup_printf("%s %u %u", key, place[0], place[1]);
}

static void note_open(TileCache *cache, RasterFile *file) {
    for (size_t i = 0; i < MOST_OPEN_FILES; i++)
        if (cache->open[i] == file)
            return;
    RasterFile **oldest = &cache->open[cache->opened++ % MOST_OPEN_FILES];
    if (*oldest)
        raster_file_close(*oldest);
    *oldest = file;
}

static GBytes *fetch(const TileReader *reader, const uint32_t place[2], RasterWindow window, char **why) {
    const TileSource *source = reader->source;
    GHashTable *restored = cache_of(model_structure_at(reader->model, 0))->restored;
    size_t size = sizeof(double) * window.rows * window.columns;
    g_autofree char *name = g_hash_table_size(restored) ? restored_name(source->key, place) : NULL;
    GBytes *kept = name ? g_hash_table_lookup(restored, name) : NULL;
    if (kept && g_bytes_get_size(kept) == size)
        return g_bytes_ref(kept);
    g_autofree double *cells = g_malloc(size);
    note_open(reader->cache, source->file);
    return raster_source_read(&source->keys, source->file, window, cells, why)
               ? g_bytes_new_take(g_steal_pointer(&cells), size)
               : NULL;
}

static bool load(const TileReader *reader, const uint32_t place[2], Tile *tile, char **why) {
    const RasterLayout *layout = raster_file_layout(reader->source->file);
    RasterWindow window = {.row = place[0] * TILE_SIDE, .column = place[1] * TILE_SIDE, .times = 1};
    window.rows = MIN(TILE_SIDE, layout->rows - window.row);
    window.columns = MIN(TILE_SIDE, layout->columns - window.column);
    g_bytes_unref(tile->bytes);
    *tile = (Tile){0};
    GBytes *bytes = fetch(reader, place, window, why);
    if (bytes)
        *tile =
            (Tile){reader->source, {place[0], place[1]}, window.columns, bytes, .cells = g_bytes_get_data(bytes, NULL)};
    return bytes;
}

const double *raster_tiles_cells(const TileReader *reader, uint32_t row, uint32_t column, char **why) {
    const uint32_t place[] = {row / TILE_SIDE, column / TILE_SIDE};
    size_t first_slot = (uintptr_t)reader->source / sizeof(double); /* so that rasters do not push each other out */
    Tile *tile = &reader->cache->slots[(first_slot + (size_t)place[0] * SLOTS_A_ROW + place[1]) % SLOTS];
    if ((tile->source != reader->source || tile->place[0] != place[0] || tile->place[1] != place[1]) &&
        !load(reader, place, tile, why))
        return NULL;
    if (reader->journal && tile->serial != reader->serial) {
        g_autoptr(GBytes) arguments = g_bytes_new(place, sizeof place);
        journal_record_once(reader->journal, reader->now, (Question){reader->source->key, arguments}, tile->bytes);
    }
    tile->serial = reader->serial;
    return tile->cells + (size_t)(row % TILE_SIDE) * tile->columns + column % TILE_SIDE;
}

bool raster_tiles_are_journalled(const Model *model) {
    for (uint32_t i = 0; i < model_structure_count(model); i++) {
        const Rasters *rasters = model_structure_at(model, i)->rasters;
        if (rasters && rasters->are_read_in_run)
            return true;
    }
    return false;
}

static bool restore_tile(void *context, Question question, GBytes *answer) {
    TileCache *cache = context;
    if (journal_is_of_raster(question) && g_bytes_get_size(question.arguments) == 2 * sizeof(uint32_t))
        g_hash_table_insert(cache->restored,
                            restored_name(question.statement, g_bytes_get_data(question.arguments, NULL)),
                            g_bytes_ref(answer));
    return true;
}

void raster_tiles_restore(Model *model, GBytes *span) {
    journal_visit(span, restore_tile, cache_of(model_structure_at(model, 0)));
}

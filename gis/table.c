#include "gis/table.h"

#include <math.h>
#include <string.h>

#include "gis/internal.h"

enum { SPARE_BYTES = 1 << 20, BYTES_PER_ENTRY = 256, SHA256_BYTES = 32 };

typedef struct {
    double key;
    GBytes *wkb;
    Geometry *geometry; /* always made from `wkb`, so that it measures the same after a resume */
    uint64_t round;
} KeptGeometry;

struct GeometryTable {
    Space *space;
    GHashTable *entries; /* by key */
    uint64_t round;
    size_t bytes, bytes_after_sweep;
};

static void entry_free(void *data) {
    KeptGeometry *entry = data;
    g_bytes_unref(entry->wkb);
    geometry_free(entry->geometry);
    g_free(entry);
}

GeometryTable *geometry_table_new(Space *space) {
    GeometryTable *table = g_new0(GeometryTable, 1);
    table->space = space;
    table->entries = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, entry_free);
    return table;
}

void geometry_table_free(GeometryTable *table) {
    g_hash_table_unref(table->entries);
    g_free(table);
}

/* 61 bits of the hash make a positive double of ordinary size, which any store or program passes on unchanged. */
static double key_of(const void *wkb, size_t size) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    uint8_t digest[SHA256_BYTES];
    g_checksum_update(checksum, wkb, (gssize)size);
    g_checksum_get_digest(checksum, digest, &(gsize){sizeof digest});
    uint64_t bits = 0;
    memcpy(&bits, digest, sizeof bits);
    bits = (UINT64_C(3) << 60) + (GUINT64_FROM_LE(bits) >> 3);
    double key = 0;
    memcpy(&key, &bits, sizeof key);
    return key;
}

static KeptGeometry *use(GeometryTable *table, double key) {
    KeptGeometry *entry = g_hash_table_lookup(table->entries, &key);
    if (entry)
        entry->round = table->round;
    return entry;
}

double geometry_table_add_wkb(GeometryTable *table, const void *wkb, size_t size) {
    double key = key_of(wkb, size);
    if (use(table, key))
        return key;
    KeptGeometry *entry = g_new(KeptGeometry, 1);
    *entry = (KeptGeometry){key, g_bytes_new(wkb, size), .round = table->round};
    g_hash_table_insert(table->entries, &entry->key, entry);
    table->bytes += BYTES_PER_ENTRY + size;
    return key;
}

double geometry_table_add(GeometryTable *table, const Geometry *geometry) {
    g_autoptr(GBytes) wkb = geometry_wkb(table->space, geometry);
    return wkb ? geometry_table_add_wkb(table, g_bytes_get_data(wkb, NULL), g_bytes_get_size(wkb)) : NAN;
}

GBytes *geometry_table_wkb(GeometryTable *table, double key) {
    const KeptGeometry *entry = use(table, key);
    return entry ? entry->wkb : NULL;
}

Geometry *geometry_table_find(GeometryTable *table, double key) {
    KeptGeometry *entry = use(table, key);
    if (!entry)
        space_fail(table->space, "this run has not kept that shape, which comes from before the model was changed; "
                                 "make the change in a new run");
    else if (!entry->geometry)
        entry->geometry = geometry_of_wkb(table->space, entry->wkb);
    return entry ? entry->geometry : NULL;
}

void geometry_table_next_round(GeometryTable *table) { table->round++; }

bool geometry_table_is_full(const GeometryTable *table) {
    return table->bytes > 2 * table->bytes_after_sweep + SPARE_BYTES;
}

static gboolean is_unused(void *key G_GNUC_UNUSED, void *value, void *context) {
    const KeptGeometry *entry = value;
    GeometryTable *table = context;
    if (entry->round != table->round)
        table->bytes -= BYTES_PER_ENTRY + g_bytes_get_size(entry->wkb);
    return entry->round != table->round;
}

void geometry_table_sweep(GeometryTable *table) {
    g_hash_table_foreach_remove(table->entries, is_unused, table);
    table->bytes_after_sweep = table->bytes;
}

#include "model/formula/ids.h"

#include "kernel/compare.h"
#include "model/formula/drafts.h"

/* Room is doubled whenever the count is a power of two, so the list needs no capacity of its own. */
void ids_add(Model *model, Ids *ids, uint32_t id) {
    uint32_t *items = (uint32_t *)ids->items;
    if ((ids->count & (ids->count - 1)) == 0) {
        items = ARENA_NEW(model->arena, uint32_t, MAX(2 * (size_t)ids->count, 1));
        if (ids->count)
            memcpy(items, ids->items, ids->count * sizeof *items);
    }
    items[ids->count++] = id;
    ids->items = items;
}

Ids ids_from(Model *model, GArray *array) {
    if (!array->len)
        return (Ids){0};
    g_array_sort(array, compare_ids);
    uint32_t *items = (uint32_t *)(void *)array->data, count = 1;
    for (guint i = 1; i < array->len; i++)
        if (items[i] != items[count - 1])
            items[count++] = items[i];
    g_array_set_size(array, count);
    return (Ids){arena_copy(model->arena, items, count * sizeof *items), count};
}

const void *array_share(Model *model, const void *bytes, size_t size) {
    GHashTable *arrays = model->lowering->shared_arrays;
    g_autoptr(GBytes) key = g_bytes_new_static(bytes, size);
    void *shared = g_hash_table_lookup(arrays, key);
    if (!shared) {
        shared = size ? arena_copy(model->arena, bytes, size) : arena_alloc(model->arena, 1);
        g_hash_table_insert(arrays, g_bytes_new_static(shared, size), shared);
    }
    return shared;
}

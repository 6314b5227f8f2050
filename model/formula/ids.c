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

/* How many of the list come before the id. */
static uint32_t place_in(Model *model, Ids list, uint32_t id, GCompareDataFunc compare) {
    uint32_t low = 0;
    for (uint32_t high = list.count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (compare(&list.items[middle], &id, model) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Ids merge(Model *model, Ids list, Ids added, GCompareDataFunc compare) {
    uint32_t *items = ARENA_NEW(model->arena, uint32_t, list.count + added.count), done = 0;
    for (uint32_t i = 0; i <= added.count; i++) {
        uint32_t place = i < added.count ? place_in(model, list, added.items[i], compare) : list.count;
        memcpy(items + done + i, list.items + done, (place - done) * sizeof *items);
        if (i < added.count)
            items[place + i] = added.items[i];
        done = place;
    }
    return (Ids){items, list.count + added.count};
}

Ids ids_union(Model *model, Ids long_list, Ids other, GCompareDataFunc compare) {
    if (!long_list.count || long_list.items == other.items)
        return other;
    g_autoptr(GArray) added = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t i = 0; i < other.count; i++) {
        uint32_t place = place_in(model, long_list, other.items[i], compare);
        if (place == long_list.count || long_list.items[place] != other.items[i])
            g_array_append_val(added, other.items[i]);
    }
    if (!added->len)
        return long_list;
    const void *pair[] = {long_list.items, array_share(model, added->data, added->len * sizeof(uint32_t))};
    const void *key = array_share(model, (const void *)pair, sizeof pair);
    const uint32_t *items = g_hash_table_lookup(model->lowering->unions, key);
    if (!items) {
        items = merge(model, long_list, (Ids){pair[1], added->len}, compare).items;
        g_hash_table_insert(model->lowering->unions, (void *)key, (void *)items);
    }
    return (Ids){items, long_list.count + added->len};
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

#include "engine/shapes.h"

char *shape_texts_find(GHashTable *texts, const Plan *plan, Run *run, double key) {
    const char *text = texts ? g_hash_table_lookup(texts, &key) : NULL;
    return text || !plan->geometries ? g_strdup(text) : plan->geometries->wkt(plan->geometries, run, key);
}

void shape_texts_note(GHashTable **texts, const Plan *plan, Run *run, const Row *rows, size_t count) {
    if (!*texts)
        *texts = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
    for (const Row *row = rows; row < rows + count; row++)
        if (row->resource < plan->named_count && plan->resources[row->resource].type->kind == VALUE_GEOMETRY &&
            !g_hash_table_contains(*texts, &row->value))
            g_hash_table_insert(*texts, g_memdup2(&row->value, sizeof row->value),
                                shape_texts_find(NULL, plan, run, row->value));
}

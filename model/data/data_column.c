#include "model/data/data_column.h"

#include "base/words.h"
#include "model/data/placeholder.h"
#include "model/data/table_file.h"

/* Merging a type into an object makes new maps, but of the same scalars. */
static void append_scalars(GString *key, const Node *node) {
    if (node->kind == NODE_SCALAR)
        g_string_append_printf(key, "%p ", (const void *)node);
    for (uint32_t i = 0; node->kind != NODE_SCALAR && i < node->count; i++)
        append_scalars(g_string_append(key, node->kind == NODE_MAP ? node->keys[i]->text : "-"), node->items[i]);
}

DataMemo *data_memo(Model *model, const Node *spec, const char *row_name, const char *use) {
    GHashTable *memos = model->data_memos;
    g_autoptr(GString) key = g_string_append_c(g_string_new(use), '\n');
    append_scalars(key, spec);
    if (row_name && placeholder_is_in(spec))
        g_string_append(g_string_append_c(key, '\n'), row_name);
    DataMemo *memo = g_hash_table_lookup(memos, key->str);
    if (!memo) {
        memo = ARENA_NEW(model->arena, DataMemo, 1);
        g_hash_table_insert(memos, g_strdup(key->str), memo);
    }
    return memo;
}

const char *data_column_flag(const char *cell) {
    g_autofree char *lower = g_ascii_strdown(cell, -1);
    if (g_strv_contains((const char *const[]){"1", "1.0", "true", "t", "yes", "y", NULL}, lower))
        return "true";
    return g_strv_contains((const char *const[]){"0", "0.0", "false", "f", "no", "n", NULL}, lower) ? "false" : cell;
}

const char *data_column_word(const char *cell, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (words_alike(words[i], cell))
            return words[i];
    g_autofree char *folded = words_fold(cell);
    const char *found = cell;
    size_t matches = 0;
    for (size_t i = 0; i < count; i++) {
        g_autofree char *word = words_fold(words[i]);
        if (g_str_equal(word, folded) && matches++ == 0)
            found = words[i];
    }
    return matches == 1 ? found : cell;
}

char *data_column_loose_word(const char *text) {
    char *loose = g_strdelimit(words_fold(text), " -\n", '_'), *end = loose;
    for (const char *at = loose; *at; at++)
        if (*at != '_' || end == loose || end[-1] != '_')
            *end++ = *at;
    *end = '\0';
    return loose;
}

bool data_column_find_word(const char *cell, const char *const *words, size_t count, uint32_t *place) {
    for (*place = 0; *place < count; ++*place)
        if (g_str_equal(words[*place], cell))
            return true;
    g_autofree char *loose = data_column_loose_word(cell);
    size_t matches = 0;
    for (uint32_t i = 0; i < count; i++) {
        g_autofree char *word = data_column_loose_word(words[i]);
        if (g_str_equal(word, loose) && matches++ == 0)
            *place = i;
    }
    return matches == 1;
}

const char *data_column_respell(const char *cell, const ValueType *type) {
    if (type->kind == VALUE_CATEGORY)
        return data_column_word(cell, type->words, type->word_count);
    return type->kind == VALUE_FLAG ? data_column_flag(cell) : cell;
}

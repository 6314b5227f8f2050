/* Values as the report's page reads them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "workbench/report/parts.h"

Pool pool_start(void) { return (Pool){g_string_new(NULL), g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL)}; }

void pool_finish(Pool *pool) {
    g_string_free(pool->text, true);
    g_hash_table_destroy(pool->indices);
}

json_t *pool_add(Pool *pool, json_t *value) {
    char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    json_decref(value);
    void *index = NULL;
    if (g_hash_table_lookup_extended(pool->indices, text, NULL, &index)) {
        free(text);
    } else {
        index = GUINT_TO_POINTER(g_hash_table_size(pool->indices));
        g_string_append_c(g_string_append(pool->text, text), ',');
        g_hash_table_insert(pool->indices, text, index);
    }
    return json_integer(GPOINTER_TO_UINT(index));
}

json_t *report_text(const char *text) {
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *report_texts(const char *const *texts, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, report_text(texts[i]));
    return list;
}

json_t *report_number(double number) { return isfinite(number) ? json_real(number) : json_null(); }

json_t *report_time(Time time) {
    if (time == TIME_NONE)
        return json_null();
    return time % 1000 ? json_real((double)time / 1000) : json_integer(time / 1000);
}

json_t *report_doubles(const GArray *numbers) {
    g_autofree uint64_t *bits = g_new(uint64_t, numbers->len + 1);
    for (guint i = 0; i < numbers->len; i++) {
        memcpy(&bits[i], &g_array_index(numbers, double, i), sizeof *bits);
        bits[i] = GUINT64_TO_LE(bits[i]);
    }
    g_autofree char *text = g_base64_encode((const guchar *)bits, numbers->len * sizeof *bits);
    return json_string_nocheck(text);
}

json_t *pool_values(const Pool *pool) {
    g_autofree char *text = g_strconcat("[", pool->text->str, "null]", NULL);
    return json_loads(text, 0, NULL);
}

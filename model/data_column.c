#include "model/data_column.h"

#include <math.h>
#include <string.h>

#include "base/words.h"
#include "db/number.h"
#include "model/table_file.h"

/* Merging a type into an object makes new maps, but of the same scalars. */
static void append_scalars(GString *key, const Node *node) {
    if (node->kind == NODE_SCALAR)
        g_string_append_printf(key, "%p ", (const void *)node);
    for (uint32_t i = 0; node->kind != NODE_SCALAR && i < node->count; i++)
        append_scalars(g_string_append(key, node->kind == NODE_MAP ? node->keys[i]->text : "-"), node->items[i]);
}

DataMemo *data_memo(Model *model, const Node *spec, const char *row_name, const char *use) {
    static const char part = 0;
    GHashTable *memos = model_cache(model, &part);
    g_autoptr(GString) key = g_string_append_c(g_string_new(use), '\n');
    append_scalars(key, spec);
    if (row_name && table_file_uses_name(spec))
        g_string_append(g_string_append_c(key, '\n'), row_name);
    DataMemo *memo = g_hash_table_lookup(memos, key->str);
    if (!memo) {
        memo = ARENA_NEW(model->arena, DataMemo, 1);
        g_hash_table_insert(memos, g_strdup(key->str), memo);
    }
    return memo;
}

char *data_column_split_heading(Model *model, const char *heading, const char **unit) {
    size_t length = strcspn(heading, "([,"), size = strlen(heading);
    if (length > 0 && length + 1 < size) {
        size_t closing = heading[length] != ',';
        g_autofree char *inside = g_strstrip(g_strndup(heading + length + 1, size - length - 1 - closing));
        g_autofree char *why = NULL;
        /* A number alone, as in `flow (2020)`, is no unit. */
        if (inside[strspn(inside, "0123456789.")] && unit_parse(model->units, inside, &why)) {
            *unit = arena_string(model->arena, inside);
            return g_strchomp(g_strndup(heading, length));
        }
    }
    return g_strdup(heading);
}

const char *data_column_unit_row(Model *model, const Table *table, size_t column) {
    const char *cell = table_unit(table, column);
    size_t length = strlen(cell);
    bool in_brackets = length > 1 && strcspn(cell + 1, "[]()") == length - 2 && strchr("[(", *cell);
    return in_brackets ? g_strstrip(arena_text(model->arena, cell + 1, length - 2)) : cell;
}

UnitMatch data_column_match_units(Model *model, const char *first, const char *second) {
    g_autofree char *why = NULL;
    const Unit *a = *first && *second ? unit_parse(model->units, first, &why) : NULL;
    const Unit *b = a ? unit_parse(model->units, second, &why) : NULL;
    if (!b)
        return UNITS_UNKNOWN;
    if (!unit_same_dimension(a, b))
        return UNITS_OF_OTHER_KINDS;
    return fabs(conversion_apply(unit_conversion(a, b), 1) - 1) > 1e-12 ? UNITS_OF_OTHER_SIZES : UNITS_EQUAL;
}

void data_column_check_unit(Model *model, const Table *table, size_t column, const char *unit, Location where) {
    const char *given[] = {"", data_column_unit_row(model, table, column)};
    g_free(data_column_split_heading(model, table_heading(table, column), &given[0]));
    const char *other = NULL;
    for (size_t i = 0; !other && i < G_N_ELEMENTS(given); i++)
        other = data_column_match_units(model, given[i], unit) == UNITS_OF_OTHER_SIZES ? given[i] : NULL;
    if (other)
        diagnostics_warning(model->diagnostics, where, "%s gives column '%s' the unit '%s', but it is read as '%s'",
                            table_origin(table), table_heading(table, column), other, unit);
}

bool data_column_number(Model *model, const char *cell, char mark, const char *unit, double *number) {
    if (number_parse(cell, mark, number))
        return true;
    bool has_unit = *unit && !g_ascii_isdigit(*unit) && g_str_has_suffix(cell, unit);
    if (!has_unit && !g_str_has_suffix(cell, "%"))
        return false;
    g_autofree char *bare = g_strchomp(g_strndup(cell, strlen(cell) - (has_unit ? strlen(unit) : 1)));
    g_autofree char *plain = number_respell(bare, mark), *percentage = g_strconcat(plain, " %", NULL), *why = NULL;
    return number_parse(bare, mark, number) &&
           (has_unit || units_parse_value(model->units, &(ValueType){.kind = VALUE_NUMBER, .unit = unit}, 0, percentage,
                                          number, &why));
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

const char *data_column_respell(const char *cell, const ValueType *type) {
    if (type->kind == VALUE_CATEGORY)
        return data_column_word(cell, type->words, type->word_count);
    return type->kind == VALUE_FLAG ? data_column_flag(cell) : cell;
}

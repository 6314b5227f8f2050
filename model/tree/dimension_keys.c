/* The root's key `dimensions`: lists of elements, or the rows of a table. */
#include <string.h>

#include "base/words.h"
#include "model/data/table_file.h"
#include "model/tree/column_names.h"
#include "model/tree/private.h"
#include "model/tree/totals.h"

static const char *const DIMENSION_KEYS[] = {"name", "layer", TABLE_FILE_KEYS, NULL};
/* They mean something else in a formula, or between braces. */
static const char *const TAKEN_NAMES[] = {"name",      "time",   "dt",       "elapsed",    "start", "end",   "pi",
                                          "self",      "member", "upstream", "downstream", "true",  "false", "never",
                                          "remaining", "and",    "or",       "not",        "as",    NULL};
static const char *const TAKEN_WORDS[] = {"else", "and", "or", "not", NULL};

typedef struct {
    Model *model;
    Dimension *dimension;
    const char **words, **spellings;
} Reader;

static bool make_room(Reader *reader, size_t count, Location where) {
    if (!count || count > DIMENSION_MOST_ELEMENTS) {
        diagnostics_error(reader->model->diagnostics, where,
                          "the dimension '%s' has %zu elements, and a dimension has from 1 to %d",
                          reader->dimension->name, count, DIMENSION_MOST_ELEMENTS);
        return false;
    }
    reader->dimension->words = reader->words = ARENA_NEW(reader->model->arena, const char *, count + 1);
    reader->dimension->spellings = reader->spellings = ARENA_NEW(reader->model->arena, const char *, count + 1);
    return true;
}

static bool add_element(const Reader *reader, const char *word, const char *spelling, Location where) {
    Diagnostics *diagnostics = reader->model->diagnostics;
    Dimension *dimension = reader->dimension;
    if (!words_is_name(word)) {
        diagnostics_error(diagnostics, where, "'%s' cannot be an element's name", word);
        diagnostics_hint(diagnostics, "a name has letters, digits and '_', and does not start with a digit");
        return false;
    }
    if (g_strv_contains(TAKEN_WORDS, word) || g_str_equal(word, dimension->name))
        return diagnostics_error(diagnostics, where, "'%s' cannot be an element of '%s', since it has another meaning",
                                 word, dimension->name);
    if (g_hash_table_contains(dimension->places, word))
        return diagnostics_error(diagnostics, where, "'%s' has the element '%s' twice", dimension->name, word);
    reader->words[dimension->count] = word = arena_string(reader->model->arena, word);
    reader->spellings[dimension->count] = arena_string(reader->model->arena, spelling);
    g_hash_table_insert(dimension->places, (char *)word, GUINT_TO_POINTER(++dimension->count));
    return true;
}

static bool read_list(Reader *reader, const Node *list) {
    bool sound = make_room(reader, list->count, list->where);
    for (uint32_t i = 0; sound && i < list->count; i++) {
        const char *word = node_text(reader->model->diagnostics, list->items[i], "an element");
        sound = word && add_element(reader, word, word, list->items[i]->where);
    }
    return sound;
}

static bool read_rows(Reader *reader, const EachRows *rows) {
    Diagnostics *diagnostics = reader->model->diagnostics;
    const Node *spec = each_rows_spec(rows);
    const Table *table = each_rows_table(rows);
    size_t column = each_rows_need_column(rows, node_get(spec, "name"));
    bool sound = column != TABLE_NO_COLUMN && make_room(reader, table_row_count(table), spec->where);
    if (sound && !node_as_written(spec))
        totals_refuse(table, column, diagnostics);
    for (size_t row = 0; sound && row < table_row_count(table); row++) {
        const char *cell = table_cell(table, row, column);
        Location where = table_location(table, row, column);
        g_autofree char *word = column_names_make_name(cell);
        sound = *cell && word[strspn(word, "_")]
                    ? add_element(reader, word, cell, where)
                    : diagnostics_error(diagnostics, where, "row %zu has no name in the column '%s'", row + 1,
                                        table_heading(table, column));
    }
    return sound;
}

static EachRows *open_rows(Model *model, const Node *spec) {
    if (spec->kind != NODE_MAP || !node_get(spec, "name") ||
        !(node_get(spec, "file") || node_get(spec, "source") || node_get(spec, "query"))) {
        diagnostics_error(model->diagnostics, spec->where,
                          "a dimension is a list of elements, as in [fine, coarse], or {file: FILE, name: COLUMN}");
        return NULL;
    }
    return node_check_keys(model->diagnostics, spec, DIMENSION_KEYS, "a dimension") ? each_rows_open(model, spec, NULL)
                                                                                    : NULL;
}

static void clear_rows(void *entry) { each_rows_close(((DimensionRows *)entry)->rows); }

static bool add_dimension(Expansion *expansion, const Node *name, const Node *spec) {
    Model *model = expansion->model;
    if (!words_is_name(name->text) || g_strv_contains(TAKEN_NAMES, name->text))
        return diagnostics_error(model->diagnostics, name->where, "'%s' cannot be a dimension's name%s", name->text,
                                 words_is_name(name->text) ? ", since it has another meaning" : "");
    Dimension *dimension = ARENA_NEW(model->arena, Dimension, 1);
    *dimension =
        (Dimension){name->text, name->where, .places = arena_table(model->arena, g_str_hash, g_str_equal, NULL)};
    g_hash_table_insert(model->tree.dimensions, (char *)dimension->name, dimension);
    Reader reader = {.model = model, .dimension = dimension};
    if (spec->kind == NODE_LIST)
        return read_list(&reader, spec);
    EachRows *rows = open_rows(model, spec);
    if (rows)
        g_array_append_vals(expansion->dimension_rows, &(DimensionRows){dimension, rows}, 1);
    return rows && read_rows(&reader, rows);
}

bool tree_read_dimensions(Expansion *expansion, const Node *dimensions) {
    if (!dimensions || node_is_null(dimensions))
        return true;
    g_array_set_clear_func(expansion->dimension_rows, clear_rows);
    expansion->model->tree.dimensions = arena_table(expansion->arena, g_str_hash, g_str_equal, NULL);
    bool sound = node_expect(expansion->diagnostics, dimensions, NODE_MAP, "'dimensions'");
    for (uint32_t i = 0; i < node_key_count(dimensions); i++)
        sound &= add_dimension(expansion, dimensions->keys[i], dimensions->items[i]);
    return sound;
}

#include "model/data/table_keys.h"

#include <string.h>

#include "model/data/placeholder.h"
#include "tables/named_column.h"
#include "tables/selection.h"

static bool refuse_foreign_keys(Diagnostics *diagnostics, const Node *spec, GridKind kind) {
    static const struct {
        const char *what, *keys[6];
    } foreign[] = {
        [GRID_TEXT] = {"a text file", {"source", "query", "sheet"}},
        [GRID_SHEET] = {"an xlsx file", {"source", "query", "encoding", "separator"}},
        [GRID_QUERY] = {"a query", {"sheet", "encoding", "heading", "separator"}},
        [GRID_LAYER] = {"a map layer", {"heading", "separator"}},
    };
    bool clean = true;
    for (const char *const *key = foreign[kind].keys; *key; key++)
        if (node_get(spec, *key)) {
            bool is_source = g_str_equal(*key, "source") || g_str_equal(*key, "query");
            clean = diagnostics_error(diagnostics, node_key(spec, *key)->where, "'%s' does not go with %s", *key,
                                      is_source ? "'file'" : foreign[kind].what);
        }
    return clean;
}

static bool read_heading(Diagnostics *diagnostics, const Node *node, uint32_t *heading) {
    guint64 line = 0;
    if (!node)
        *heading = HEADING_SOUGHT;
    else if (node->text && g_ascii_strcasecmp(node->text, "false") == 0)
        *heading = HEADING_NONE;
    else if (node->text && g_ascii_string_to_unsigned(node->text, 10, 1, GRID_MOST_TITLE_LINES + 1, &line, NULL))
        *heading = (uint32_t)line;
    else
        return diagnostics_error(diagnostics, node->where,
                                 "'heading' must be a line's number from 1 to %d, or false if the file has none",
                                 GRID_MOST_TITLE_LINES + 1);
    return true;
}

static bool read_separator(Diagnostics *diagnostics, const Node *node, char *separator) {
    if (!node)
        return true;
    const char *text = node->text ? node->text : "";
    text = g_str_equal(text, "tab") || g_str_equal(text, "\\t") ? "\t" : g_str_equal(text, "space") ? " " : text;
    *separator = *text;
    return (strlen(text) == 1 && (strchr(" \t", *text) || g_ascii_ispunct(*text)) && !strchr("\"#", *text)) ||
           diagnostics_error(
               diagnostics, node->where,
               "'separator' must be tab, space, or one mark in quotes such as \"|\", but not # or a quote");
}

static bool read_option(Model *model, TableKeys *keys) {
    const Node *node = node_get(keys->request.spec, keys->kind == GRID_SHEET ? "sheet" : "encoding");
    if (!node)
        return true;
    node = placeholder_fill(model, node, keys->request.row_name, keys->kind == GRID_SHEET ? "'sheet'" : "'encoding'");
    keys->option = node ? node->text : NULL;
    return node;
}

static bool add_test(Model *model, const TableKeys *keys, GArray *tests, const Node *node, const char *what) {
    node = placeholder_fill(model, node, keys->request.row_name, what);
    if (node)
        g_array_append_vals(tests, &(RowTest){.text = node->text, .where = node->where}, 1);
    return node;
}

static bool read_tests(Model *model, TableKeys *keys) {
    const Node *where = node_get(keys->request.spec, "where"), *skip = node_get(keys->request.spec, "skip");
    if (where && !node_expect(model->diagnostics, where, NODE_MAP, "'where'"))
        return false;
    bool sound = true, is_list = skip && skip->kind == NODE_LIST;
    for (uint32_t i = 0; where && i < node_key_count(where); i++)
        sound &= add_test(model, keys, keys->filters, where->items[i], "a value in 'where'");
    for (uint32_t i = 0; skip && i < (is_list ? skip->count : 1); i++)
        sound &= add_test(model, keys, keys->skips, is_list ? skip->items[i] : skip, "a name in 'skip'");
    return sound;
}

/* The column of names, of dates or of x; NULL for the first. */
static const Node *key_column(TableRequest request) {
    size_t index = node_get(request.spec, "column") ? 1 : 0;
    return index < request.column_count ? request.columns[index] : node_get(request.spec, "name");
}

static void list_columns(TableKeys *keys) {
    TableRequest request = keys->request;
    const Node *where = node_get(request.spec, "where"), *key = key_column(request);
    size_t count = request.column_count + node_key_count(where);
    const char **names = g_new0(const char *, count + 1);
    for (size_t i = 0; i < count; i++)
        names[i] = (i < request.column_count ? request.columns[i] : where->keys[i - request.column_count])->text;
    keys->wanted =
        (Wanted){names, count, key ? key->text : NULL, request.named_rows, keys->wanted.heading, request.holds_rules};
}

static void append_text(GString *identity, char tag, const char *text) {
    g_string_append_printf(identity, "%c%zu:%s", tag, text ? strlen(text) : 0, text ? text : "");
}

static char *make_identity(const TableKeys *keys) {
    GString *identity = g_string_new("");
    g_string_printf(identity, "%u %d %d %d", keys->wanted.heading, keys->separator, keys->wanted.named_rows,
                    node_as_written(keys->request.spec));
    if (keys->request.holds_rules)
        g_string_append(identity, " rules");
    append_text(identity, 'o', keys->option);
    append_text(identity, 'k', keys->wanted.key);
    for (guint i = 0; i < keys->filters->len; i++) {
        append_text(identity, 'w', keys->wanted.names[keys->request.column_count + i]);
        append_text(identity, '=', g_array_index(keys->filters, RowTest, i).text);
    }
    for (guint i = 0; i < keys->skips->len; i++)
        append_text(identity, 's', g_array_index(keys->skips, RowTest, i).text);
    return g_string_free(identity, FALSE);
}

TableKeys *table_keys_read(Model *model, TableRequest request, GridKind kind) {
    const Node *spec = request.spec;
    g_autoptr(TableKeys) keys = g_new(TableKeys, 1);
    *keys = (TableKeys){.request = request,
                        .kind = kind,
                        .where = node_get(spec, kind == GRID_QUERY ? "query" : "file")->where,
                        .filters = g_array_new(FALSE, FALSE, sizeof(RowTest)),
                        .skips = g_array_new(FALSE, FALSE, sizeof(RowTest))};
    if (!refuse_foreign_keys(model->diagnostics, spec, kind))
        return NULL;
    bool sound = read_heading(model->diagnostics, node_get(spec, "heading"), &keys->wanted.heading);
    sound &= read_separator(model->diagnostics, node_get(spec, "separator"), &keys->separator);
    sound &= read_option(model, keys);
    sound &= read_tests(model, keys);
    if (!sound)
        return NULL;
    list_columns(keys);
    keys->identity = make_identity(keys);
    return g_steal_pointer(&keys);
}

void table_keys_free(TableKeys *keys) {
    g_free((void *)keys->wanted.names);
    g_array_unref(keys->filters);
    g_array_unref(keys->skips);
    g_free(keys->identity);
    g_free(keys);
}

bool table_keys_select(Model *model, const TableKeys *keys, Grid *grid, GArray **rows) {
    Diagnostics *diagnostics = model->diagnostics;
    const Node *spec = keys->request.spec, *where = node_get(spec, "where"), *key = key_column(keys->request);
    bool sound = true, as_written = node_as_written(spec);
    grid->where = keys->where;
    for (guint i = 0; i < keys->filters->len; i++) {
        const Node *name = where->keys[i];
        size_t column = named_column_need(grid, diagnostics, name->text, name->where);
        g_array_index(keys->filters, RowTest, i).column = column;
        sound &= column != SIZE_MAX && (as_written || named_column_check_twin(grid, diagnostics, column, name->where));
    }
    for (size_t i = 0; i < keys->request.column_count; i++)
        sound &= named_column_need(grid, diagnostics, keys->request.columns[i]->text,
                                   keys->request.columns[i]->where) != SIZE_MAX;
    size_t key_index = key && key->text ? grid_find_column(grid, key->text, true) : 0;
    Selection selection = {.filters = (const RowTest *)(void *)keys->filters->data,
                           .skips = (const RowTest *)(void *)keys->skips->data,
                           .filter_count = keys->filters->len,
                           .skip_count = keys->skips->len,
                           .key = key_index < grid->column_count ? key_index : 0,
                           .named_rows = keys->wanted.named_rows,
                           .has_keys = keys->where.file != NULL,
                           .states_heading = keys->wanted.heading != HEADING_SOUGHT,
                           .as_written = as_written};
    return sound && selection_apply(grid, diagnostics, &selection, rows);
}

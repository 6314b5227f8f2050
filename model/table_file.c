#include "model/table_file.h"

#include <string.h>

#include "base/secrets.h"
#include "db/delimited.h"
#include "model/query.h"
#include "model/table_formats.h"

#define PLACEHOLDER "{name}"

/* A file that could not be read is kept as NULL, and so reported once. */
typedef struct {
    GHashTable *files;   /* Delimited, by path and encoding or sheet */
    GHashTable *answers; /* Grid, by the archive's key or the layer's address */
} TableFiles;

static void *table_files_new(Model *model) {
    (void)model;
    TableFiles *files = g_new(TableFiles, 1);
    files->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)delimited_free);
    files->answers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)grid_free);
    return files;
}

static void table_files_free(void *data) {
    TableFiles *files = data;
    g_hash_table_unref(files->files);
    g_hash_table_unref(files->answers);
    g_free(files);
}

static TableFiles *table_files_of(Model *model) {
    static const char key = 0;
    return model_part(model, &key, table_files_new, table_files_free);
}

void table_files_release(Model *model) {
    g_hash_table_remove_all(table_files_of(model)->files);
    g_hash_table_remove_all(table_files_of(model)->answers);
    sources_close(model->sources);
}

const char *table_file_row_name(const TreeObject *object) {
    while (object && !object->row_name)
        object = object->parent;
    return object ? object->row_name : NULL;
}

/* YAML reads `{name}` without quotes as a map. */
static bool is_bare_placeholder(const Node *node) {
    return node->kind == NODE_MAP && node->count == 1 && node_get(node, "name") && node_is_null(node->items[0]);
}

bool table_file_uses_name(const Node *node) {
    if (node->kind == NODE_SCALAR)
        return strstr(node->text, PLACEHOLDER);
    for (uint32_t i = 0; i < node->count; i++)
        if (table_file_uses_name(node->items[i]))
            return true;
    return is_bare_placeholder(node);
}

const Node *table_file_fill_name(Model *model, const Node *node, const char *row_name, const char *what) {
    const char *text = is_bare_placeholder(node) ? PLACEHOLDER : node_text(model->diagnostics, node, what);
    if (!text || !strstr(text, PLACEHOLDER))
        return text ? node : NULL;
    if (!row_name) {
        diagnostics_error(model->diagnostics, node->where,
                          "'{name}' stands for the name of a row of 'each', and this object comes from none");
        return NULL;
    }
    g_autoptr(GString) filled = g_string_new(text);
    g_string_replace(filled, PLACEHOLDER, row_name, 0);
    return node_scalar(model->arena, arena_text(model->arena, filled->str, filled->len), node->where);
}

static bool refuse_keys(Model *model, const Node *spec, const char *const *keys, const char *what) {
    bool clean = true;
    for (; *keys; keys++)
        if (node_get(spec, *keys))
            clean = diagnostics_error(model->diagnostics, node_key(spec, *keys)->where, "'%s' does not go with %s",
                                      *keys, what);
    return clean;
}

static Delimited *read_file(Model *model, Archive *archive, const char *path, GridKind kind, const char *option,
                            Location where) {
    g_autofree char *why = NULL;
    g_autoptr(GBytes) sheet = kind == GRID_SHEET ? table_formats_read_sheet(archive, path, option, &why) : NULL;
    GBytes *bytes = kind == GRID_SHEET ? sheet : archive_read(archive, path, GRID_MOST_BYTES, &why);
    if (!bytes) {
        diagnostics_error(model->diagnostics, where, "cannot read %s: %s", path, why);
        return NULL;
    }
    return delimited_new(model->diagnostics, kind, path, bytes, kind == GRID_SHEET ? NULL : option, where);
}

static Delimited *open_file(Model *model, Archive *archive, TableRequest request) {
    const Node *name = table_file_fill_name(model, node_get(request.spec, "file"), request.row_name, "'file'");
    if (!name || !refuse_keys(model, request.spec, (const char *[]){"source", "query", NULL}, "'file'"))
        return NULL;
    g_autofree char *lower = g_ascii_strdown(name->text, -1);
    const char *advice = table_formats_advice(lower);
    if (advice) {
        diagnostics_error(model->diagnostics, name->where, "cannot read '%s' as a table: %s", name->text,
                          name->where.file ? advice : "give delimited text or xlsx");
        return NULL;
    }
    bool is_sheet = g_str_has_suffix(lower, ".xlsx") || g_str_has_suffix(lower, ".xlsm");
    const Node *option = node_get(request.spec, is_sheet ? "sheet" : "encoding");
    if (!refuse_keys(model, request.spec, (const char *[]){is_sheet ? "encoding" : "sheet", NULL},
                     is_sheet ? "an xlsx file" : "a text file") ||
        (option &&
         !(option = table_file_fill_name(model, option, request.row_name, is_sheet ? "'sheet'" : "'encoding'"))))
        return NULL;
    const char *path = archive_resolve(archive, name->where.file, name->text);
    g_autofree char *key = g_strdup_printf("%p %s", (const void *)path, option ? option->text : "");
    GHashTable *files = table_files_of(model)->files;
    void *file = NULL;
    if (!g_hash_table_lookup_extended(files, key, NULL, &file)) {
        file = read_file(model, archive, path, is_sheet ? GRID_SHEET : GRID_TEXT, option ? option->text : NULL,
                         name->where);
        g_hash_table_insert(files, g_steal_pointer(&key), file);
    }
    return file;
}

static Grid *file_grid(Model *model, Archive *archive, TableRequest request) {
    Delimited *file = open_file(model, archive, request);
    if (!file)
        return NULL;
    const Node *where = node_get(request.spec, "where");
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < request.column_count; i++)
        g_ptr_array_add(names, (char *)request.columns[i]->text);
    for (uint32_t i = 0; where && i < where->count; i++)
        g_ptr_array_add(names, (char *)where->keys[i]->text);
    Wanted wanted = {(const char *const *)names->pdata, names->len, request.named_rows};
    return delimited_grid(file, model->diagnostics, wanted);
}

static GBytes *fetch(Model *model, Statement *statement, const char *key, const char *row_name, Location where) {
    GBytes *kept = archive_recall(model->archive, key);
    if (kept)
        return kept;
    g_autofree char *why = NULL;
    g_autoptr(GBytes) answer = statement_run(statement, &(SqlValue){.kind = SQL_TEXT, .text = row_name}, &why);
    if (answer)
        archive_remember(model->archive, key, answer);
    else
        diagnostics_error(model->diagnostics, where, "%s", why);
    return archive_recall(model->archive, key);
}

static Grid *answer_grid(Model *model, TableRequest request, Statement *statement, const char *key) {
    const Node *query = node_get(request.spec, "query");
    GBytes *answer = fetch(model, statement, key, request.row_name, query->where);
    if (!answer)
        return NULL;
    g_autofree char *text = g_strstrip(g_strdelimit(secrets_strip(query->text), "\r\n", ' '));
    const char *source = node_get(request.spec, "source")->text;
    Grid *grid = grid_from_answer(answer, arena_printf(model->arena, "source '%s' (%s)", source, text), query->where);
    if (!grid)
        diagnostics_error(model->diagnostics, query->where, "the answer of source '%s' has no columns", source);
    return grid;
}

static bool can_ask_at_load(Model *model, TableRequest request, const Statement *statement) {
    const Node *source = node_get(request.spec, "source"), *query = node_get(request.spec, "query");
    if (g_str_equal(source->text, SOURCES_MODEL))
        return diagnostics_error(model->diagnostics, source->where,
                                 "the source 'model' can be asked only during a run");
    for (const char *const *name = statement_parameters(statement); *name; name++)
        if (!g_str_equal(*name, SQL_ROW_NAME))
            return diagnostics_error(model->diagnostics, query->where,
                                     "this query runs once, as the model loads, so its parameter '%s' has no value",
                                     *name);
    return refuse_keys(model, request.spec, (const char *[]){"sheet", "encoding", NULL}, "a query");
}

static Grid *query_grid(Model *model, TableRequest request) {
    g_autofree char *text = NULL;
    Statement *statement = query_declare(model, request.spec, request.row_name, &text);
    if (!statement || !can_ask_at_load(model, request, statement))
        return NULL;
    g_autofree char *key = g_strconcat("query:", statement_identity(statement), "\n",
                                       statement_parameter_count(statement) ? request.row_name : NULL, NULL);
    GHashTable *answers = table_files_of(model)->answers;
    void *grid = NULL;
    /* A query that failed is not sent again for each object, since a server that is down takes time to say so. */
    if (!g_hash_table_lookup_extended(answers, key, NULL, &grid) &&
        !g_hash_table_contains(answers, statement_identity(statement))) {
        grid = answer_grid(model, request, statement, key);
        g_hash_table_insert(answers, g_strdup(grid ? key : statement_identity(statement)), grid);
    }
    return grid;
}

static bool filter(Model *model, Table *table, const Node *where, const char *row_name) {
    g_autofree TableFilter *filters = g_new(TableFilter, where->count);
    for (uint32_t i = 0; i < where->count; i++) {
        size_t column = table_need_column(table, model->diagnostics, where->keys[i]->text, where->keys[i]->where);
        const Node *text = table_file_fill_name(model, where->items[i], row_name, "a value in 'where'");
        if (column == TABLE_NO_COLUMN || !text)
            return false;
        filters[i] = (TableFilter){column, text->text, text->where};
    }
    table_filter(table, model->diagnostics, filters, where->count);
    return true;
}

static Table *pick_rows(Model *model, Grid *grid, TableRequest request) {
    const Node *where = node_get(request.spec, "where");
    g_autoptr(Table) table = table_new(grid);
    bool sound = !where || filter(model, table, where, request.row_name);
    for (size_t i = 0; i < request.column_count; i++)
        sound &= table_need_column(table, model->diagnostics, request.columns[i]->text, request.columns[i]->where) !=
                 TABLE_NO_COLUMN;
    return sound ? g_steal_pointer(&table) : NULL;
}

static bool check_where(Model *model, const Node *spec) {
    return !node_get(spec, "where") || node_expect(model->diagnostics, node_get(spec, "where"), NODE_MAP, "'where'");
}

static Grid *layer_grid(const Layer *layer, const char *path) {
    Grid *grid = grid_new(GRID_LAYER, path);
    for (uint32_t row = 0; row <= layer_feature_count(layer); row++) {
        const char *const *cells = row ? layer_cells(layer, row - 1) : layer_columns(layer);
        for (uint32_t i = 0; i < layer_column_count(layer); i++)
            grid_add_cell(grid, cells[i], strlen(cells[i]));
        grid_end_row(grid, row, 0);
    }
    return grid;
}

Table *table_file_open_layer(Model *model, const Layer *layer, const char *path, TableRequest request) {
    g_autofree char *key = g_strdup_printf("%p", (const void *)layer);
    Grid *grid = g_hash_table_lookup(table_files_of(model)->answers, key);
    if (!grid) {
        grid = layer_grid(layer, path);
        g_hash_table_insert(table_files_of(model)->answers, g_steal_pointer(&key), grid);
    }
    grid->where = node_get(request.spec, "file")->where;
    return check_where(model, request.spec) ? pick_rows(model, grid, request) : NULL;
}

Table *table_file_open(Model *model, TableRequest request) {
    return table_file_open_from(model, model->archive, request);
}

Table *table_file_open_from(Model *model, Archive *archive, TableRequest request) {
    if (!check_where(model, request.spec))
        return NULL;
    bool is_file = node_get(request.spec, "file");
    if (!is_file && !node_get(request.spec, "source") && !node_get(request.spec, "query")) {
        diagnostics_error(model->diagnostics, request.spec->where, "this needs a 'file', or a 'source' and a 'query'");
        return NULL;
    }
    Grid *grid = is_file ? file_grid(model, archive, request) : query_grid(model, request);
    return grid ? pick_rows(model, grid, request) : NULL;
}

char table_file_decimal_mark(Model *model, const Node *spec, const Table *table, size_t column) {
    const Node *mark = node_get(spec, "decimal");
    if (!mark)
        return table_decimal_mark(table, model->diagnostics, column);
    if (g_strcmp0(mark->text, ",") == 0 || g_strcmp0(mark->text, ".") == 0)
        return table_stated_mark(table, *mark->text);
    diagnostics_error(model->diagnostics, mark->where, "'decimal' must be \",\" or \".\", in quotes");
    return 0;
}

char *table_file_describe_no_rows(const Table *table, const Node *spec, const char *row_name) {
    const Node *where = node_get(spec, "where");
    GString *text = g_string_new("");
    g_string_printf(text, "%s has no rows", table_origin(table));
    for (uint32_t i = 0; where && i < where->count; i++) {
        g_autoptr(GString) value = g_string_new(where->items[i]->text ? where->items[i]->text : PLACEHOLDER);
        g_string_replace(value, PLACEHOLDER, row_name ? row_name : "", 0);
        g_string_append_printf(text, " %s '%s' is exactly '%s'", i ? "and" : "where", where->keys[i]->text, value->str);
    }
    if (!where && row_name && table_file_uses_name(spec))
        g_string_append_printf(text, " for '%s'", row_name);
    return g_string_free(text, FALSE);
}

#include "model/data/table_file.h"

#include <string.h>

#include "model/data/placeholder.h"
#include "model/data/queries.h"
#include "model/data/table_formats.h"
#include "model/data/table_keys.h"
#include "model/data/table_text.h"
#include "tables/extract.h"
#include "tables/named_column.h"

/* A file, the answer to a query, or a layer. */
typedef struct {
    char *name; /* in the archive; for a layer, its key */
    Archive *archive;
    const Layer *layer; /* or NULL */
    GHashTable *texts;  /* of a file: TableText by the keys that it was read with, or NULL where that failed */
    Grid *grid;         /* of an answer or a layer */
    bool is_lacking;    /* the store's extract is all that there is of it */
    Extract *extract;   /* the tables that were opened, or those that the store kept */
} Source;

typedef struct TableFiles {
    GPtrArray *sources;
    GHashTable *source_by_name;
    GHashTable *failed_queries;
} TableFiles;

static void source_free(void *data) {
    Source *source = data;
    extract_free(source->extract);
    g_hash_table_unref(source->texts);
    grid_free(source->grid);
    g_free(source->name);
    g_free(source);
}

static TableFiles *table_files_new(void) {
    TableFiles *files = g_new(TableFiles, 1);
    *files = (TableFiles){g_ptr_array_new_with_free_func(source_free), g_hash_table_new(g_str_hash, g_str_equal),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return files;
}

static void table_files_free(void *data) {
    TableFiles *files = data;
    g_hash_table_unref(files->failed_queries);
    g_hash_table_unref(files->source_by_name);
    g_ptr_array_unref(files->sources);
    g_free(files);
}

static TableFiles *table_files_of(Model *model) {
    if (!model->table_files)
        model->table_files = arena_own(model->arena, table_files_new(), table_files_free);
    return model->table_files;
}

/* The structures of a model share an archive, and each may read other parts of a source. */
static char *extract_name(const Model *model, const Source *source) {
    g_autofree char *structure = model->options.structure ? g_strjoinv(" ", (char **)model->options.structure) : NULL;
    return g_strconcat(ARCHIVE_EXTRACT, source->name, structure ? " under " : NULL, structure, NULL);
}

/* `origin` is how messages name it. */
static Source *source_of(Model *model, Archive *archive, const char *name, const Layer *layer, const char *origin) {
    TableFiles *files = table_files_of(model);
    Source *source = g_hash_table_lookup(files->source_by_name, name);
    if (source)
        return source;
    source = g_new(Source, 1);
    *source = (Source){.name = g_strdup(name),
                       .archive = archive,
                       .layer = layer,
                       .texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)table_text_free),
                       .is_lacking = layer ? layer_is_extract(layer) : archive_lacks(archive, name)};
    g_autofree char *memo = extract_name(model, source);
    GBytes *kept = source->is_lacking ? archive_recall(archive, memo) : NULL;
    source->extract = kept ? extract_read(kept, origin) : extract_new();
    g_ptr_array_add(files->sources, source);
    g_hash_table_insert(files->source_by_name, source->name, source);
    return source;
}

/* A source that one structure reads whole may be withheld for the sake of the next. */
static void keep_extract(const Model *model, const Source *source) {
    if (source->layer)
        layer_keep_extract(source->layer, source->archive);
    if (source->layer || archive_is_withheld(source->archive, source->name) || !extract_is_whole(source->extract))
        archive_withhold(source->archive, source->name);
    else if (!model->tree.changing_count)
        return;
    g_autofree char *memo = extract_name(model, source);
    archive_keep_extract(source->archive, memo, extract_write(source->extract));
}

void table_files_release(Model *model) {
    TableFiles *files = table_files_of(model);
    for (guint i = 0; i < files->sources->len; i++) {
        const Source *source = g_ptr_array_index(files->sources, i);
        if (source->archive == model->archive && !source->is_lacking)
            keep_extract(model, source);
    }
    g_hash_table_remove_all(files->source_by_name);
    g_ptr_array_set_size(files->sources, 0);
    sources_close(model->sources);
}

/* From the store's extract of the source. */
static Table *recall_table(Model *model, const Source *source, const TableKeys *keys, const char *origin) {
    Table *table = extract_seek(source->extract, keys->identity, keys->wanted.names, keys->request.column_count);
    if (table)
        return table;
    diagnostics_error(model->diagnostics, keys->where,
                      "the store holds only the rows of %s that the run read, and this reads others", origin);
    diagnostics_hint(model->diagnostics, "%s", node_get(keys->request.spec, "file") ? ARCHIVE_ADVICE : QUERY_ADVICE);
    return NULL;
}

static Table *pick_rows(Model *model, const Source *source, Grid *grid, const TableKeys *keys) {
    Table *table = extract_find(source->extract, keys->identity, grid);
    if (table)
        return table;
    GArray *rows = NULL;
    if (!table_keys_select(model, keys, grid, &rows))
        return NULL;
    table = table_new(grid, rows, node_as_written(keys->request.spec));
    extract_add(source->extract, keys->identity, table);
    return table;
}

/* `grid` is the source's, or NULL if it is lacking or cannot be read. */
static Table *open_table(Model *model, const Source *source, Grid *grid, const TableKeys *keys, const char *origin) {
    Table *found = source->is_lacking ? recall_table(model, source, keys, origin)
                   : grid             ? pick_rows(model, source, grid, keys)
                                      : NULL;
    if (!found)
        return NULL;
    table_grid(found)->where = keys->where;
    g_autoptr(Table) table = table_share(found, model->diagnostics, keys->where);
    bool sound = true;
    for (size_t i = 0; !keys->request.holds_rules && i < keys->request.column_count; i++) {
        const Node *name = keys->request.columns[i];
        sound &= table_need_column(table, model->diagnostics, name->text, name->where) != TABLE_NO_COLUMN;
    }
    return sound ? g_steal_pointer(&table) : NULL;
}

static Grid *file_grid(Model *model, Source *source, const char *path, const TableKeys *keys) {
    g_autofree char *key =
        g_strdup_printf("%d %d %s", keys->request.holds_rules, keys->separator, keys->option ? keys->option : "");
    void *text = NULL;
    if (!g_hash_table_lookup_extended(source->texts, key, NULL, &text)) {
        DelimitedSource file = {keys->kind, path, NULL, keys->separator, keys->where, keys->request.holds_rules};
        text = table_text_read(model->diagnostics, source->archive, file, keys->option);
        g_hash_table_insert(source->texts, g_steal_pointer(&key), text);
    }
    return text ? table_text_grid(text, model->diagnostics, keys->wanted, keys->where) : NULL;
}

static Table *open_file(Model *model, Archive *archive, TableRequest request) {
    const Node *name = placeholder_fill(model, node_get(request.spec, "file"), request.row_name, "'file'");
    if (!name)
        return NULL;
    g_autofree char *lower = g_ascii_strdown(name->text, -1);
    const char *advice = table_formats_advice(lower);
    if (advice) {
        diagnostics_error(model->diagnostics, name->where, "cannot read '%s' as a table: %s", name->text,
                          name->where.file ? advice : "give delimited text or xlsx");
        return NULL;
    }
    bool is_sheet = g_str_has_suffix(lower, ".xlsx") || g_str_has_suffix(lower, ".xlsm");
    g_autoptr(TableKeys) keys = table_keys_read(model, request, is_sheet ? GRID_SHEET : GRID_TEXT);
    if (!keys)
        return NULL;
    const char *path = archive_resolve(archive, name->where.file, name->text);
    Source *source = source_of(model, archive, path, NULL, path);
    return open_table(model, source, source->is_lacking ? NULL : file_grid(model, source, path, keys), keys, path);
}

/* A query that failed is not sent again for each object, since a server that is down takes time to say so. */
static bool fetch(Model *model, Statement *statement, const char *key, const TableKeys *keys) {
    GHashTable *failed = table_files_of(model)->failed_queries;
    if (archive_recall(model->archive, key))
        return true;
    if (g_hash_table_contains(failed, statement_identity(statement)))
        return false;
    g_autofree char *why = NULL;
    SqlValue row_name = {.kind = SQL_TEXT, .text = keys->request.row_name};
    g_autoptr(GBytes) answer = statement_run(statement, &row_name, &why);
    if (!answer) {
        g_hash_table_add(failed, g_strdup(statement_identity(statement)));
        return diagnostics_error(model->diagnostics, keys->where, "%s", why);
    }
    archive_remember(model->archive, key, answer);
    return true;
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
    return true;
}

static const char *describe_query(Model *model, const Node *spec) {
    g_autofree char *text = g_strstrip(g_strdelimit(g_strdup(node_get(spec, "query")->text), "\r\n", ' '));
    return arena_printf(model->arena, "source '%s' (%s)", node_get(spec, "source")->text, text);
}

static Table *open_query(Model *model, TableRequest request) {
    g_autofree char *text = NULL;
    Statement *statement = query_declare(model, request.spec, request.row_name, &text);
    if (!statement || !can_ask_at_load(model, request, statement))
        return NULL;
    g_autoptr(TableKeys) keys = table_keys_read(model, request, GRID_QUERY);
    g_autofree char *key = g_strconcat("query:", statement_identity(statement), "\n",
                                       statement_parameter_count(statement) ? request.row_name : NULL, NULL);
    if (!keys || !fetch(model, statement, key, keys))
        return NULL;
    const char *origin = describe_query(model, request.spec);
    Source *source = source_of(model, model->archive, key, NULL, origin);
    if (!source->is_lacking && !source->grid &&
        !(source->grid = grid_from_answer(archive_recall(model->archive, key), origin, keys->where)))
        diagnostics_error(model->diagnostics, keys->where, "the answer of source '%s' has no columns",
                          node_get(request.spec, "source")->text);
    return open_table(model, source, source->grid, keys, origin);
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
    g_autoptr(TableKeys) keys = table_keys_read(model, request, GRID_LAYER);
    if (!keys)
        return NULL;
    Source *source = source_of(model, model->archive, layer_key(layer), layer, path);
    if (!source->is_lacking && !source->grid)
        source->grid = layer_grid(layer, path);
    return open_table(model, source, source->grid, keys, path);
}

Table *table_file_open(Model *model, TableRequest request) {
    return table_file_open_from(model, model->archive, request);
}

Table *table_file_open_from(Model *model, Archive *archive, TableRequest request) {
    if (node_get(request.spec, "file"))
        return open_file(model, archive, request);
    if (node_get(request.spec, "source") || node_get(request.spec, "query"))
        return open_query(model, request);
    diagnostics_error(model->diagnostics, request.spec->where, "this needs a 'file', or a 'source' and a 'query'");
    return NULL;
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
    if (!where && row_name && placeholder_is_in(spec))
        g_string_append_printf(text, " for '%s'", row_name);
    return g_string_free(text, FALSE);
}

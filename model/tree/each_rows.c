#include "model/tree/each_rows.h"

#include <string.h>

#include "base/words.h"
#include "gis/layer.h"
#include "model/data/no_value.h"
#include "model/data/placeholder.h"
#include "model/data/queries.h"
#include "model/data/table_file.h"
#include "tables/number.h"

enum { HEX_DIGITS_OF_A_POINT = 42 };

struct EachRows {
    Model *model;
    const Node *spec;
    const char *row_name, *crs;
    Table *table;
    Layer *layer;          /* whose attributes the table holds; or NULL */
    size_t x, y, geometry; /* columns of the table */
    NoValue x_codes, y_codes;
    char *marks;
};

void each_rows_close(EachRows *rows) {
    g_clear_pointer(&rows->table, table_free);
    g_free(rows->marks);
    g_free(rows);
}

const Node *each_rows_spec(const EachRows *rows) { return rows->spec; }

const Table *each_rows_table(const EachRows *rows) { return rows->table; }

char each_rows_decimal_mark(EachRows *rows, size_t column) {
    if (rows->marks[column] == '?')
        rows->marks[column] = table_file_decimal_mark(rows->model, rows->spec, rows->table, column);
    return rows->marks[column];
}

size_t each_rows_need_column(const EachRows *rows, const Node *name) {
    Diagnostics *diagnostics = rows->model->diagnostics;
    return node_text(diagnostics, name, "a column's name")
               ? table_need_column(rows->table, diagnostics, name->text, name->where)
               : TABLE_NO_COLUMN;
}

/* Leaves `*text` NULL if the key is absent. */
static bool read_key(const EachRows *rows, const char *key, const char **text) {
    const Node *node = node_get(rows->spec, key);
    if (!node)
        return true;
    g_autofree char *what = g_strdup_printf("'%s'", key);
    node = placeholder_fill(rows->model, node, rows->row_name, what);
    *text = node ? node->text : NULL;
    return node;
}

static bool refuse_keys(const EachRows *rows, const char *const *keys, const char *what) {
    bool sound = true;
    for (; *keys; keys++)
        if (node_key(rows->spec, *keys))
            sound = diagnostics_error(rows->model->diagnostics, node_key(rows->spec, *keys)->where,
                                      "'%s' does not apply to %s", *keys, what);
    return sound;
}

static bool open_layer(EachRows *rows, const char *file) {
    static const char *const foreign[] = {"x", "y", "geometry", "sheet", "source", "query", NULL};
    Model *model = rows->model;
    const char *name = NULL, *encoding = NULL;
    if (!refuse_keys(rows, foreign, "a map layer") || !read_key(rows, "layer", &name) ||
        !read_key(rows, "encoding", &encoding))
        return false;
    Location where = node_get(rows->spec, "file")->where;
    const char *path = archive_resolve(model->archive, where.file, file);
    rows->layer = layer_open(model->space, model->archive, path, name, rows->crs, encoding);
    if (!rows->layer)
        return diagnostics_error(model->diagnostics, where, "%s", space_failure(model->space));
    rows->table =
        table_file_open_layer(model, rows->layer, path, (TableRequest){.spec = rows->spec, .row_name = rows->row_name});
    return rows->table;
}

static size_t optional_column(const EachRows *rows, const char *key) {
    const Node *name = node_get(rows->spec, key);
    return name ? each_rows_need_column(rows, name) : TABLE_NO_COLUMN;
}

/* The only column whose first cell is PostGIS's or a GeoPackage's geometry. Passing it over would give the objects
 * their parent's place. */
static size_t only_binary_geometry(const Table *table) {
    size_t found = TABLE_NO_COLUMN, count = 0;
    for (size_t i = 0; table_row_count(table) && i < table_column_count(table); i++) {
        const char *cell = table_peek(table, 0, i);
        bool may_be = strlen(cell) >= HEX_DIGITS_OF_A_POINT &&
                      (g_str_has_prefix(cell, "010") || g_str_has_prefix(cell, "475000"));
        if (may_be && g_regex_match_simple("^(010[1-7]0000|475000)[0-9a-f]+$", cell, G_REGEX_CASELESS, 0) &&
            count++ == 0)
            found = i;
    }
    return count == 1 ? found : TABLE_NO_COLUMN;
}

/* A query with one column and no names to give is a geometry, whatever the column is called. */
static size_t usual_geometry_column(const EachRows *rows) {
    static const char *const usual[] = {"geometry", "geom", "the_geom", "wkb_geometry", "geog", "wkt", "st_astext"};
    size_t column = table_column_count(rows->table) == 1 && !node_get(rows->spec, "name") ? 0 : TABLE_NO_COLUMN;
    for (size_t i = 0; i < G_N_ELEMENTS(usual) && column == TABLE_NO_COLUMN; i++)
        column = table_find_column(rows->table, usual[i]);
    return column == TABLE_NO_COLUMN ? only_binary_geometry(rows->table) : column;
}

/* 'x' for a heading that names an eastward coordinate, 'y' for a northward one, and 0 for neither or both. */
static char axis_of(const char *heading) {
    static const char *const eastward[] = {"lon", "long", "lng", "easting", "east", "rechtswert", "долгота", NULL};
    static const char *const northward[] = {"lat", "northing", "north", "hochwert", "широта", NULL};
    g_auto(GStrv) words = words_split(heading);
    bool east = false, north = false;
    for (char **word = words; *word; word++) {
        east |= g_strv_contains(eastward, *word) || strstr(*word, "longitud");
        north |= g_strv_contains(northward, *word) || strstr(*word, "latitud");
    }
    if (east == north)
        return 0;
    return east ? 'x' : 'y';
}

static bool check_axes(const EachRows *rows) {
    const Node *x = node_get(rows->spec, "x"), *y = node_get(rows->spec, "y");
    bool x_is_wrong = axis_of(x->text) == 'y';
    if ((!x_is_wrong && axis_of(y->text) != 'x') || node_as_written(rows->spec))
        return true;
    Diagnostics *diagnostics = rows->model->diagnostics;
    diagnostics_error(diagnostics, (x_is_wrong ? x : y)->where,
                      "'x' is the longitude or easting, and 'y' the latitude or northing, but they are '%s' and '%s'",
                      x->text, y->text);
    diagnostics_hint(diagnostics, "swap them, or add 'as_written: true' if it is the headings that are wrong");
    return false;
}

static bool open_table(EachRows *rows) {
    static const char *const column_keys[] = {"name", "flows_to", "x", "y", "geometry"};
    Diagnostics *diagnostics = rows->model->diagnostics;
    const Node *columns[G_N_ELEMENTS(column_keys)], *spec = rows->spec;
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(column_keys); i++)
        if ((columns[count] = node_get(spec, column_keys[i])) &&
            !node_text(diagnostics, columns[count++], "a column's name"))
            return false;
    const Node *file = node_get(spec, "file"), *x = node_key(spec, "x"), *y = node_key(spec, "y");
    if (file && !count)
        return diagnostics_error(diagnostics, file->where, "'%s' is not a GeoPackage, a Shapefile or GeoJSON",
                                 file->text);
    if (!x != !y)
        return diagnostics_error(diagnostics, (x ? x : y)->where, "'x' and 'y' go together");
    if (!refuse_keys(rows, (const char *const[]){"layer", NULL}, "a table or a query") ||
        (x && !refuse_keys(rows, (const char *const[]){"geometry", NULL}, "rows that have 'x' and 'y'")) ||
        (x && !check_axes(rows)))
        return false;
    rows->table = table_file_open(
        rows->model,
        (TableRequest){
            .spec = spec, .columns = columns, .column_count = count, .row_name = rows->row_name, .named_rows = true});
    if (!rows->table)
        return false;
    rows->x = optional_column(rows, "x");
    rows->y = optional_column(rows, "y");
    rows->geometry = x || node_get(spec, "geometry") ? optional_column(rows, "geometry") : usual_geometry_column(rows);
    return !x || (rows->x != TABLE_NO_COLUMN && rows->y != TABLE_NO_COLUMN &&
                  no_value_open(&rows->x_codes, rows->model, spec, rows->table, rows->x) &&
                  no_value_open(&rows->y_codes, rows->model, spec, rows->table, rows->y));
}

EachRows *each_rows_open(Model *model, const Node *spec, const char *row_name) {
    g_autoptr(EachRows) rows = g_new(EachRows, 1);
    *rows = (EachRows){.model = model, .spec = spec, .row_name = row_name};
    const char *file = NULL;
    if (!read_key(rows, "file", &file) || !read_key(rows, "crs", &rows->crs))
        return NULL;
    if (!(file && layer_is_named(file) ? open_layer(rows, file) : open_table(rows)))
        return NULL;
    rows->marks = g_strnfill(table_column_count(rows->table), '?');
    return g_steal_pointer(&rows);
}

static bool has_coordinate(const EachRows *rows, size_t row, const NoValue *codes) {
    if (!codes->table)
        return false;
    const char *cell = table_cell(rows->table, row, codes->column);
    double number = 0;
    return !no_value_is_text(codes, cell) &&
           !(number_parse(cell, NUMBER_COMMA_IF_ANY, &number) && no_value_is_number(codes, number));
}

bool each_rows_has_geometry(const EachRows *rows, size_t row) {
    if (rows->layer)
        return true;
    if (rows->geometry != TABLE_NO_COLUMN)
        return !table_cell_is_missing(table_cell(rows->table, row, rows->geometry));
    return has_coordinate(rows, row, &rows->x_codes) || has_coordinate(rows, row, &rows->y_codes);
}

static bool read_coordinate(EachRows *rows, size_t row, NoValue *codes, double *coordinate) {
    const char *cell = table_cell(rows->table, row, codes->column);
    char mark = each_rows_decimal_mark(rows, codes->column);
    if (!mark)
        return false;
    if (!has_coordinate(rows, row, codes) || !number_parse(cell, mark, coordinate))
        return table_error(rows->table, rows->model->diagnostics, row, codes->column,
                           "the coordinate '%s' is not a number", cell);
    return !no_value_is_likely(codes, *coordinate, mark) || no_value_refuse(codes, row);
}

void each_rows_place(EachRows *rows, size_t row, TreeObject *object) {
    Space *space = rows->model->space;
    double x = 0, y = 0;
    if (rows->layer)
        object->geometry = layer_geometry(space, rows->layer, table_line(rows->table, row) - 1);
    else if (rows->geometry != TABLE_NO_COLUMN)
        object->geometry =
            query_geometry_of_cell(rows->model, rows->spec, table_cell(rows->table, row, rows->geometry), rows->crs);
    else if (read_coordinate(rows, row, &rows->x_codes, &x) && read_coordinate(rows, row, &rows->y_codes, &y))
        object->geometry = space_read_xy(space, x, y, rows->crs);
    else
        return;
    if (!object->geometry)
        each_rows_report_geometry(rows->model, object, table_location(rows->table, row, MIN(rows->geometry, rows->x)));
}

void each_rows_report_geometry(Model *model, const TreeObject *object, Location where) {
    diagnostics_listed_error(model->diagnostics, where, "the geometry of '%s' cannot be used: %s",
                             object->parent ? object->path : "the model", space_failure(model->space));
}

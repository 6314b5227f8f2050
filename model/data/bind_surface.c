#include "model/data/bind_surface.h"

#include <math.h>
#include <string.h>

#include "model/data/data_column.h"
#include "model/data/table_file.h"
#include "tables/months.h"
#include "tables/number.h"

enum { MOST_BAD_CELLS = 5, LEAP_YEAR = 2000 };

/* A row or a column of the file, and where it lies on its axis. */
typedef struct {
    size_t index;
    double at;
    const char *text;
    Location where;
} SurfaceLine;

typedef struct {
    Model *model;
    const Node *spec;
    const Table *table;
    BoundSurface *bound;
    GArray *lines[2]; /* the rows, and the columns */
    bool has_dates;   /* that stand for days of the year */
} SurfaceReader;

static SurfaceLine *line_at(const GArray *lines, size_t index) { return &g_array_index(lines, SurfaceLine, index); }

static bool read_date(const char *text, Time *date) {
    return strlen(text) >= strlen("2000-01-01") && text[4] == '-' && time_parse(text, 0, date) && *date % TIME_DAY == 0;
}

bool surface_has_days_as_dates(const Table *table, const TableAxis *x) {
    size_t column = table_find_column(table, x->name->text);
    Time first = TIME_NEVER, last = TIME_NONE, date = 0;
    if (table_grid(table)->kind != GRID_SHEET || *x->unit_text || !table_row_count(table))
        return false;
    for (size_t row = 0; row < table_row_count(table); row++) {
        if (!read_date(table_cell(table, row, column), &date))
            return false;
        first = MIN(first, date);
        last = MAX(last, date);
    }
    return last < time_add(first, (Duration){.months = 12}, 1);
}

bool surface_has_named_rows(const Table *table, const TableAxis *x) {
    size_t column = table_find_column(table, x->name->text), names = 0;
    if (surface_has_days_as_dates(table, x))
        return true;
    for (size_t row = 0; !*x->unit_text && row < table_row_count(table); row++) {
        const char *cell = table_cell(table, row, column);
        if (month_parse_day(cell, &(int){0}, &(int){0}))
            return true;
        if (grid_cell_is_number(cell))
            return false;
        names += !table_cell_is_missing(cell);
    }
    return names;
}

static bool read_day(const SurfaceReader *reader, const char *text, double *at) {
    Civil day = {0};
    Time date = 0;
    if (reader->has_dates && read_date(text, &date))
        day = time_to_civil(date);
    else if (!month_parse_day(text, &day.month, &day.day))
        return false;
    day.year = LEAP_YEAR;
    *at = (double)(time_from_civil(day) - time_from_civil((Civil){.year = LEAP_YEAR, .month = 1, .day = 1})) /
          (double)TIME_DAY;
    return true;
}

static bool read_row(SurfaceReader *reader, TableAxis *x, SurfaceLine *line) {
    SurfaceAxisKind kind = reader->bound->surface.rows.kind;
    Diagnostics *diagnostics = reader->model->diagnostics;
    if (kind == SURFACE_NUMBERS && !table_axis_cell(x, line->index, &line->at))
        return false;
    if (!*line->text || isnan(line->at))
        return table_error(reader->table, diagnostics, line->index, x->column, "this row has nothing in column '%s'",
                           x->name->text);
    return kind != SURFACE_DAYS || read_day(reader, line->text, &line->at) ||
           table_error(reader->table, diagnostics, line->index, x->column,
                       "'%s' is not a day of the year such as '01 Oct', as other rows have", line->text);
}

static bool read_rows(SurfaceReader *reader, TableAxis *x) {
    const Table *table = reader->table;
    SurfaceAxis *axis = &reader->bound->surface.rows;
    x->column = table_find_column(table, x->name->text);
    reader->has_dates = surface_has_days_as_dates(table, x);
    axis->kind = surface_has_named_rows(table, x) ? SURFACE_WORDS : SURFACE_NUMBERS;
    for (size_t row = 0; axis->kind == SURFACE_WORDS && row < table_row_count(table); row++)
        axis->kind = read_day(reader, table_cell(table, row, x->column), &(double){0}) ? SURFACE_DAYS : axis->kind;
    if (axis->kind == SURFACE_NUMBERS && !table_axis_open(reader->model, reader->spec, table, x, false))
        return false;
    axis->unit = x->unit_text;
    reader->bound->units[0] = x->unit;
    size_t bad = 0;
    for (size_t row = 0; row < table_row_count(table) && bad < MOST_BAD_CELLS; row++) {
        SurfaceLine line = {row, 0, table_cell(table, row, x->column), table_location(table, row, x->column)};
        bad += !read_row(reader, x, &line);
        g_array_append_val(reader->lines[0], line);
    }
    return !bad;
}

static bool read_heading_number(const SurfaceReader *reader, SurfaceLine *line) {
    Model *model = reader->model;
    const Node *decimal = node_get(reader->spec, "decimal");
    unsigned clue = number_clue(line->text);
    if (!decimal &&
        (clue == CLUE_COMMA_OR_GROUP || (clue == CLUE_POINT_OR_GROUP && table_grid(reader->table)->separator == ';')))
        return diagnostics_error(model->diagnostics, line->where,
                                 "the mark in the heading '%s' may part decimals or thousands; name the decimal mark "
                                 "with decimal: \",\" or decimal: \".\"",
                                 line->text);
    bool has_comma = decimal ? g_strcmp0(decimal->text, ",") == 0 : clue & (CLUE_COMMA | CLUE_GROUPING_POINT);
    g_autofree char *why = NULL,
                    *spelt = number_respell(line->text, table_stated_mark(reader->table, has_comma ? ',' : '.'));
    ValueType type = {VALUE_NUMBER, .unit = reader->bound->surface.columns.unit};
    if (units_parse_value(model->units, &type, 0, spelt, &line->at, &why))
        return true;
    diagnostics_error(model->diagnostics, line->where,
                      "the heading '%s' must be a number, since 'columns' is a unit: %s", line->text, why);
    diagnostics_hint(model->diagnostics, "if the headings are the words of a category, write 'columns: words'");
    return false;
}

static bool is_left_out(const SurfaceReader *reader, size_t column) {
    const Node *where = node_get(reader->spec, "where");
    for (uint32_t i = 0; i < node_key_count(where); i++)
        if (table_find_column(reader->table, where->keys[i]->text) == column)
            return true;
    for (size_t row = 0; !*table_heading(reader->table, column) && row < table_row_count(reader->table); row++)
        if (*table_cell(reader->table, row, column))
            return false;
    return !*table_heading(reader->table, column);
}

static bool read_unit(Model *model, const Node *node, const char *what, const char **text, const Unit **unit) {
    g_autofree char *why = NULL;
    if (node && !node_text(model->diagnostics, node, what))
        return false;
    *text = node ? node->text : "";
    *unit = unit_parse(model->units, *text, &why);
    return *unit || (node && diagnostics_error(model->diagnostics, node->where, "%s: %s", what, why));
}

static bool read_columns(SurfaceReader *reader, const TableAxis *x) {
    Model *model = reader->model;
    const Node *node = node_get(reader->spec, "columns");
    SurfaceAxis *axis = &reader->bound->surface.columns;
    axis->kind = g_strcmp0(node->text, "words") == 0 ? SURFACE_WORDS : SURFACE_NUMBERS;
    if (axis->kind == SURFACE_NUMBERS &&
        !read_unit(model, node, "'columns', which is 'words' or a unit", &axis->unit, &reader->bound->units[1]))
        return false;
    for (size_t column = 0; column < table_column_count(reader->table); column++) {
        if (column == x->column || is_left_out(reader, column))
            continue;
        const char *heading = table_heading(reader->table, column);
        SurfaceLine line = {column, 0, g_strchomp(arena_text(model->arena, heading, strcspn(heading, "(["))),
                            grid_location(table_grid(reader->table), 0, column)};
        if (!*line.text)
            return diagnostics_error(model->diagnostics, line.where, "this column has values, but no heading");
        if (axis->kind == SURFACE_NUMBERS && !read_heading_number(reader, &line))
            return false;
        g_array_append_val(reader->lines[1], line);
    }
    return true;
}

static bool are_distinct_words(Diagnostics *diagnostics, const GArray *lines) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const SurfaceLine *line = line_at(lines, 0); line < line_at(lines, lines->len); line++) {
        int month = month_parse(line->text);
        if (!g_hash_table_add(seen, data_column_loose_word(month ? month_short_name(month) : line->text)))
            return diagnostics_error(diagnostics, line->where, "the table has '%s' twice", line->text);
    }
    return true;
}

/* Numbers rise or fall. Days rise, and may pass the year's end once. */
static bool are_in_order(Diagnostics *diagnostics, const GArray *lines, SurfaceAxisKind kind) {
    const SurfaceLine *first = line_at(lines, 0);
    bool has_wrapped = false;
    for (const SurfaceLine *line = first + 1; line < first + lines->len; line++) {
        bool rises = line->at > line[-1].at;
        if (kind == SURFACE_NUMBERS && (line->at == line[-1].at || rises != (first[1].at > first->at)))
            return diagnostics_error(diagnostics, line->where,
                                     "the numbers must rise or fall strictly, but '%s' does not", line->text);
        if (kind == SURFACE_DAYS &&
            (line->at == line[-1].at || (has_wrapped && !rises) || ((has_wrapped || !rises) && line->at >= first->at)))
            return diagnostics_error(diagnostics, line->where,
                                     "the days must follow each other through one year, but '%s' does not", line->text);
        has_wrapped |= !rises;
    }
    return true;
}

static int compare_lines(const void *a, const void *b) {
    double left = ((const SurfaceLine *)a)->at, right = ((const SurfaceLine *)b)->at;
    return (left > right) - (left < right);
}

static bool close_axis(SurfaceReader *reader, int which, const Member *member) {
    Model *model = reader->model;
    GArray *lines = reader->lines[which];
    SurfaceAxis *axis = which ? &reader->bound->surface.columns : &reader->bound->surface.rows;
    size_t least = axis->kind == SURFACE_NUMBERS ? 2 : 1;
    if (lines->len < least)
        return diagnostics_error(model->diagnostics, member->where,
                                 "table '%s' needs %zu or more %s, and %s gives it %u", member->name, least,
                                 which ? "columns of values" : "rows", table_origin(reader->table), lines->len);
    if (!(axis->kind == SURFACE_WORDS ? are_distinct_words(model->diagnostics, lines)
                                      : are_in_order(model->diagnostics, lines, axis->kind)))
        return false;
    g_array_sort(lines, compare_lines);
    double *at = ARENA_NEW(model->arena, double, lines->len);
    const char **words = axis->kind == SURFACE_WORDS ? ARENA_NEW(model->arena, const char *, lines->len + 1) : NULL;
    for (guint i = 0; i < lines->len; i++) {
        at[i] = line_at(lines, i)->at;
        if (words)
            words[i] = arena_string(model->arena, line_at(lines, i)->text);
    }
    axis->at = at;
    axis->count = lines->len;
    reader->bound->words[which] = words;
    return true;
}

/* With no `unit`, the first column's goes for all. */
static bool open_values(const SurfaceReader *reader, const SurfaceLine *line, TableAxis *y) {
    NumberRequest request = {.spec = reader->spec,
                             .table = reader->table,
                             .column = line->index,
                             .mark = table_file_decimal_mark(reader->model, reader->spec, reader->table, line->index),
                             .wanted = *y->unit_text || line > line_at(reader->lines[1], 0) ? y->unit_text : NULL,
                             .cure = "say what the cells hold with 'unit', and add as_written: true",
                             .unit_column = TABLE_NO_COLUMN,
                             .name_length = strlen(line->text)};
    y->column = line->index;
    if (!request.mark || !number_column_open(&y->numbers, reader->model, request))
        return false;
    y->unit_text = y->numbers.unit ? y->numbers.unit_text : "";
    y->unit = y->numbers.unit ? y->numbers.unit : y->unit;
    return true;
}

static bool read_values(const SurfaceReader *reader, TableAxis *y, double *values, size_t width) {
    size_t bad = 0;
    double last = -INFINITY;
    for (guint i = 0; i < reader->lines[0]->len && bad < MOST_BAD_CELLS; i++) {
        size_t row = line_at(reader->lines[0], i)->index;
        double *value = &values[i * width];
        if (!table_axis_cell(y, row, value) ||
            (y->rising && *value < last &&
             !table_error(reader->table, reader->model->diagnostics, row, y->column,
                          "column '%s' must rise with 'x', but '%s' does not", table_heading(reader->table, y->column),
                          table_cell(reader->table, row, y->column))))
            bad++;
        last = fmax(last, *value);
    }
    return !bad;
}

static bool read_surface(SurfaceReader *reader, const Member *member, TableAxis *x, TableAxis *y) {
    Model *model = reader->model;
    Surface *surface = &reader->bound->surface;
    if (!read_rows(reader, x) || !close_axis(reader, 0, member))
        return false;
    if (y->rising && surface->rows.kind != SURFACE_NUMBERS)
        return diagnostics_error(model->diagnostics, node_key(reader->spec, "rising")->where,
                                 "'rising' goes only with numbers in 'x'");
    if (y->name ? !table_axis_open(model, reader->spec, reader->table, y, true)
                : !read_columns(reader, x) || !close_axis(reader, 1, member) ||
                      !read_unit(model, node_get(reader->spec, "unit"), "'unit'", &y->unit_text, &y->unit))
        return false;
    surface->height = surface->rows.count;
    surface->width = MAX(surface->columns.count, 1);
    double *values = ARENA_NEW(model->arena, double, surface->height * surface->width);
    surface->values = values;
    for (size_t column = 0; column < surface->width; column++)
        if ((!y->name && !open_values(reader, line_at(reader->lines[1], column), y)) ||
            !read_values(reader, y, values + column, surface->width))
            return false;
    for (size_t row = 0; y->name && row < surface->height; row++)
        if (!isnan(values[row]) &&
            !number_column_check_row((NumberColumn *[]){&y->numbers}, 1, line_at(reader->lines[0], row)->index))
            return false;
    reader->bound->unit = y->unit;
    return true;
}

const BoundSurface *bind_surface(Model *model, const Member *member, const Table *table, TableAxis *x, TableAxis *y) {
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(SurfaceLine)),
                      columns = g_array_new(false, false, sizeof(SurfaceLine));
    BoundSurface *bound = ARENA_NEW(model->arena, BoundSurface, 1);
    bound->surface =
        (Surface){.columns.unit = "", .hold = node_get(member->spec, "beyond") != NULL, .name = member->name};
    SurfaceReader reader = {model, member->spec, table, bound, .lines = {rows, columns}};
    return read_surface(&reader, member, x, y) ? bound : NULL;
}

#include "db/table.h"

#include <string.h>

#include "base/words.h"
#include "db/number.h"

enum { MOST_LISTED_COLUMNS = 60 };

struct Table {
    Grid *grid;
    GArray *rows; /* the grid's, as uint32_t; NULL for all its data rows */
};

Table *table_new(Grid *grid) {
    Table *table = g_new0(Table, 1);
    table->grid = grid;
    return table;
}

void table_free(Table *table) {
    if (table && table->rows)
        g_array_unref(table->rows);
    g_free(table);
}

static size_t row_in_grid(const Table *table, size_t row) {
    return table->rows ? g_array_index(table->rows, uint32_t, row) : table->grid->first_data_row + row;
}

size_t table_row_count(const Table *table) {
    return table->rows ? table->rows->len : grid_row_count(table->grid) - table->grid->first_data_row;
}

size_t table_column_count(const Table *table) { return table->grid->column_count; }

const char *table_heading(const Table *table, size_t column) { return grid_heading(table->grid, column); }

const char *table_cell(const Table *table, size_t row, size_t column) {
    return grid_cell(table->grid, row_in_grid(table, row), column);
}

const char *table_unit(const Table *table, size_t column) {
    return table->grid->first_data_row > 1 ? grid_cell(table->grid, 1, column) : "";
}

bool table_cell_is_missing(const char *cell) {
    return !*cell || (!g_ascii_isdigit(*cell) && g_ascii_strcasecmp(cell, "NA") == 0);
}

size_t table_find_column(const Table *table, const char *name) {
    size_t column = grid_find_column(table->grid, name, true);
    return column == GRID_AMBIGUOUS ? TABLE_NO_COLUMN : column;
}

static void list_columns(const Table *table, Diagnostics *diagnostics, const char *wanted) {
    size_t count = table_column_count(table);
    g_autofree const char **names = g_new(const char *, count);
    g_autoptr(GString) list = g_string_new("");
    for (size_t i = 0; i < count; i++) {
        names[i] = table_heading(table, i);
        if (i < MOST_LISTED_COLUMNS)
            g_string_append_printf(list, "%s'%s'", i ? ", " : "", names[i]);
    }
    if (count > MOST_LISTED_COLUMNS)
        g_string_append_printf(list, " and %zu more", count - MOST_LISTED_COLUMNS);
    diagnostics_suggest(diagnostics, wanted, names, count);
    if (!grid_has_lines(table->grid))
        diagnostics_hint(diagnostics, "its columns are %s", count ? list->str : "none");
    else
        diagnostics_hint(diagnostics, "the columns on line %u are %s", grid_row(table->grid, 0)->line, list->str);
    if (count == 1 && table->grid->kind == GRID_TEXT)
        diagnostics_hint(diagnostics,
                         "columns must be separated by commas, semicolons or tabs, under a heading with at most %d "
                         "lines and %d MiB above it",
                         GRID_MOST_TITLE_LINES, GRID_MOST_TITLE_BYTES >> 20);
}

void table_warn_of_twin(const Table *table, Diagnostics *diagnostics, size_t column, Location where) {
    size_t row = 0, twin = table->grid->kind == GRID_LAYER ? grid_seek_twin(table->grid, column, &row) : SIZE_MAX;
    if (twin != SIZE_MAX)
        diagnostics_warning(diagnostics, where, "feature %zu of %s has '%s' in place of '%s', and it is not read", row,
                            table_origin(table), table_heading(table, twin), table_heading(table, column));
}

size_t table_need_column(const Table *table, Diagnostics *diagnostics, const char *name, Location where) {
    size_t column = grid_find_column(table->grid, name, true);
    if (column == GRID_AMBIGUOUS) {
        diagnostics_error(diagnostics, where, "%s has more than one column '%s'", table_origin(table), name);
        return TABLE_NO_COLUMN;
    }
    if (column == TABLE_NO_COLUMN) {
        diagnostics_error(diagnostics, where, "%s has no column '%s'", table_origin(table), name);
        list_columns(table, diagnostics, name);
    } else {
        table_warn_of_twin(table, diagnostics, column, where);
    }
    return column;
}

const char *table_origin(const Table *table) { return table->grid->origin; }

uint32_t table_line(const Table *table, size_t row) { return grid_row(table->grid, row_in_grid(table, row))->line; }

Location table_location(const Table *table, size_t row, size_t column) {
    return grid_location(table->grid, row_in_grid(table, row), column);
}

bool table_error(const Table *table, Diagnostics *diagnostics, size_t row, size_t column, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Location where = table_location(table, row, column);
    if (table->grid->kind == GRID_QUERY)
        return diagnostics_listed_error(diagnostics, where, "in row %u of the query, %s", table_line(table, row),
                                        cause);
    if (table->grid->kind == GRID_LAYER)
        return diagnostics_listed_error(diagnostics, where, "in feature %u of %s, %s", table_line(table, row),
                                        table_origin(table), cause);
    return diagnostics_error(diagnostics, where, "%s", cause);
}

unsigned table_clues(const Table *table, size_t column, ClueKind kind, unsigned (*clue)(const char *cell)) {
    Grid *grid = table->grid;
    GridColumn *facts = &grid->columns[column];
    for (size_t row = grid->first_data_row; !facts->has_clues[kind] && row < grid_row_count(grid); row++)
        facts->clues[kind] |= clue(grid_cell(grid, row, column));
    facts->has_clues[kind] = true;
    return facts->clues[kind];
}

static unsigned decimal_clues(const Table *table, size_t column) {
    return table_clues(table, column, CLUES_DECIMAL, number_clue);
}

static bool any_column_has(const Table *table, unsigned clues) {
    Grid *grid = table->grid;
    for (size_t i = 0; !grid->has_decimal_clues && i < grid->column_count; i++)
        grid->decimal_clues |= decimal_clues(table, i);
    grid->has_decimal_clues = true;
    return grid->decimal_clues & clues;
}

static char doubt_mark(const Table *table, Diagnostics *diagnostics, size_t column, NumberClue doubt, char guess) {
    Table whole = {.grid = table->grid};
    size_t row = 0;
    while (number_clue(table_cell(&whole, row, column)) != doubt)
        row++;
    const char *cell = table_cell(&whole, row, column);
    if (guess)
        diagnostics_warning(diagnostics, table_location(&whole, row, column),
                            "the point in '%s' is read as a decimal point, but may mark thousands", cell);
    else
        table_error(&whole, diagnostics, row, column, "the %s in '%s' may mark decimals or thousands",
                    doubt == CLUE_COMMA_OR_GROUP ? "comma" : "point", cell);
    diagnostics_hint(diagnostics, "name the decimal mark with decimal: \",\" or decimal: \".\"");
    return guess;
}

char table_stated_mark(const Table *table, char mark) {
    return mark == ',' && table->grid->kind != GRID_TEXT ? NUMBER_COMMA_IF_ANY : mark;
}

char table_decimal_mark(const Table *table, Diagnostics *diagnostics, size_t column) {
    unsigned clues = decimal_clues(table, column);
    bool semicolons = table->grid->kind == GRID_TEXT && table->grid->separator == ';';
    bool points = clues & (CLUE_POINT | CLUE_GROUPING_COMMA), commas = clues & (CLUE_COMMA | CLUE_GROUPING_POINT);
    if ((clues & CLUE_COMMA_OR_GROUP) && !commas && !(clues & CLUE_GROUPING_COMMA)) {
        if (!semicolons || points)
            return doubt_mark(table, diagnostics, column, CLUE_COMMA_OR_GROUP, 0);
        commas = true;
    }
    if (table->grid->kind == GRID_TEXT && (clues & CLUE_POINT_OR_GROUP) && !points && !(clues & CLUE_GROUPING_POINT)) {
        if (commas || (table->grid->separator != ',' && any_column_has(table, CLUE_COMMA | CLUE_GROUPING_POINT)))
            return doubt_mark(table, diagnostics, column, CLUE_POINT_OR_GROUP, 0);
        if (semicolons && !any_column_has(table, CLUE_POINT | CLUE_GROUPING_COMMA))
            return doubt_mark(table, diagnostics, column, CLUE_POINT_OR_GROUP, '.');
    }
    return table_stated_mark(table, commas ? ',' : '.');
}

bool table_number(const Table *table, Diagnostics *diagnostics, size_t row, size_t column, char mark, double *number) {
    const char *cell = table_cell(table, row, column), *heading = table_heading(table, column);
    if (number_parse(cell, mark, number))
        return true;
    if (!*cell)
        return table_error(table, diagnostics, row, column, "this row has no number in column '%s'", heading);
    if (strlen(cell) > NUMBER_MOST_CHARACTERS)
        return table_error(table, diagnostics, row, column,
                           "this cell in column '%s' is longer than the %d characters that a number may have", heading,
                           NUMBER_MOST_CHARACTERS);
    if (number_parse(cell, mark == '.' ? ',' : '.', number))
        return table_error(table, diagnostics, row, column, "'%s' is in column '%s', whose decimal mark is '%c'", cell,
                           heading, mark == '.' ? '.' : ',');
    return table_error(table, diagnostics, row, column, "'%s' in column '%s' is not a number", cell, heading);
}

/* The first filter that keeps the row out; or NULL. */
static const TableFilter *first_failed(const Grid *grid, size_t row, const TableFilter *filters, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!words_alike(grid_cell(grid, row, filters[i].column), filters[i].text))
            return &filters[i];
    return NULL;
}

static bool passes_in_any_case(const Grid *grid, size_t row, const TableFilter *filters, size_t count) {
    for (size_t i = 0; i < count; i++) {
        g_autofree char *cell = words_fold(grid_cell(grid, row, filters[i].column)),
                        *text = words_fold(filters[i].text);
        if (!g_str_equal(cell, text))
            return false;
    }
    return true;
}

void table_filter(Table *table, Diagnostics *diagnostics, const TableFilter *filters, size_t count) {
    if (count == 0)
        return;
    const GArray *fewest = NULL;
    GArray *kept = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (size_t i = 0; i < count && (i == 0 || fewest); i++) {
        const GArray *rows = grid_rows_with(table->grid, filters[i].column, filters[i].text);
        if (i == 0 || !rows || rows->len < fewest->len)
            fewest = rows;
    }
    bool warned = false;
    for (size_t i = 0; fewest && i < fewest->len; i++) {
        uint32_t row = g_array_index(fewest, uint32_t, i);
        const TableFilter *failed = first_failed(table->grid, row, filters, count);
        if (!failed)
            g_array_append_val(kept, row);
        else if (!warned && (warned = passes_in_any_case(table->grid, row, filters, count)))
            diagnostics_warning(diagnostics, failed->where,
                                "'where' leaves out '%s' (%s %u of %s), which differs from '%s' only in letter case",
                                grid_cell(table->grid, row, failed->column),
                                grid_has_lines(table->grid) ? "line" : "row", grid_row(table->grid, row)->line,
                                table_origin(table), failed->text);
    }
    table->rows = kept;
}

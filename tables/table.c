#include "tables/table.h"

#include <string.h>

#include "tables/named_column.h"
#include "tables/number.h"

struct Table {
    Grid *grid;
    GArray *rows;    /* the grid's, as uint32_t; NULL for all its data rows */
    ColumnUse *uses; /* for each column */
    bool as_written;
    Diagnostics *diagnostics;
    Location where;
};

Table *table_new(Grid *grid, GArray *rows, bool as_written) {
    Table *table = g_rc_box_new(Table);
    *table =
        (Table){.grid = grid, .rows = rows, .uses = g_new0(ColumnUse, grid->column_count), .as_written = as_written};
    return table;
}

Table *table_share(Table *table, Diagnostics *diagnostics, Location where) {
    table->diagnostics = diagnostics;
    table->where = where;
    return g_rc_box_acquire(table);
}

static void table_clear(void *data) {
    Table *table = data;
    g_clear_pointer(&table->rows, g_array_unref);
    g_free(table->uses);
}

void table_free(Table *table) {
    if (table)
        g_rc_box_release_full(table, table_clear);
}

Grid *table_grid(const Table *table) { return table->grid; }

ColumnUse table_use(const Table *table, size_t column) { return table->uses[column]; }

static size_t row_in_grid(const Table *table, size_t row) {
    return table->rows ? g_array_index(table->rows, uint32_t, row) : table->grid->first_data_row + row;
}

size_t table_row_count(const Table *table) {
    return table->rows ? table->rows->len : grid_row_count(table->grid) - table->grid->first_data_row;
}

size_t table_column_count(const Table *table) { return table->grid->column_count; }

const char *table_heading(const Table *table, size_t column) { return grid_heading(table->grid, column); }

static bool begin_use(const Table *table, size_t column, ColumnUse use, Location where) {
    table->uses[column] = use;
    if (table->grid->is_extract && table->grid->columns[column].kept_for < use)
        return named_column_report_withheld(table->grid, table->diagnostics, column, where);
    return use != COLUMN_READ || table->as_written ||
           named_column_check_twin(table->grid, table->diagnostics, column, where);
}

static const char *use_cell(const Table *table, size_t row, size_t column, ColumnUse use) {
    if (column < table->grid->column_count && table->uses[column] < use)
        begin_use(table, column, use, table->where);
    return grid_cell(table->grid, row_in_grid(table, row), column);
}

const char *table_cell(const Table *table, size_t row, size_t column) {
    return use_cell(table, row, column, COLUMN_READ);
}

const char *table_peek(const Table *table, size_t row, size_t column) {
    return use_cell(table, row, column, COLUMN_GLANCED_AT);
}

size_t table_unit_row_count(const Table *table) { return table->grid->first_data_row - 1; }

const char *table_unit_in_row(const Table *table, size_t row, size_t column) {
    return grid_cell(table->grid, 1 + row, column);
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

size_t table_need_column(const Table *table, Diagnostics *diagnostics, const char *name, Location where) {
    size_t column = named_column_need(table->grid, diagnostics, name, where);
    return column != TABLE_NO_COLUMN && begin_use(table, column, COLUMN_READ, where) ? column : TABLE_NO_COLUMN;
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

static bool has_decimal_commas(const Table *table) {
    Grid *grid = table->grid;
    for (size_t i = 0; !grid->has_decimal_clues && i < grid->column_count; i++)
        grid->decimal_clues |= decimal_clues(table, i);
    grid->has_decimal_clues = true;
    return grid->decimal_clues & (CLUE_COMMA | CLUE_GROUPING_POINT);
}

/* Whether no row of the table has a number of this doubtful kind. It reports the first. */
static bool is_free_of(const Table *table, Diagnostics *diagnostics, size_t column, NumberClue doubt) {
    for (size_t row = 0; (decimal_clues(table, column) & doubt) && row < table_row_count(table); row++) {
        const char *cell = table_cell(table, row, column);
        if (number_clue(cell) != doubt)
            continue;
        table_error(table, diagnostics, row, column, "the %s in '%s' may mark decimals or thousands",
                    doubt == CLUE_COMMA_OR_GROUP ? "comma" : "point", cell);
        diagnostics_hint(diagnostics, "name the decimal mark with decimal: \",\" or decimal: \".\"");
        return false;
    }
    return true;
}

char table_stated_mark(const Table *table, char mark) {
    return mark == ',' && table->grid->kind != GRID_TEXT ? NUMBER_COMMA_IF_ANY : mark;
}

char table_decimal_mark(const Table *table, Diagnostics *diagnostics, size_t column) {
    unsigned clues = decimal_clues(table, column);
    char separator = table->grid->separator;
    bool points = clues & (CLUE_POINT | CLUE_GROUPING_COMMA), commas = clues & (CLUE_COMMA | CLUE_GROUPING_POINT);
    if (!commas && !(clues & CLUE_GROUPING_COMMA) && !is_free_of(table, diagnostics, column, CLUE_COMMA_OR_GROUP))
        return 0;
    /* Where decimal commas are written, `1.500` is as likely a whole number. */
    if (table->grid->kind == GRID_TEXT && (clues & CLUE_POINT_OR_GROUP) && !points && !(clues & CLUE_GROUPING_POINT) &&
        (commas || separator == ';' || (separator != ',' && has_decimal_commas(table))) &&
        !is_free_of(table, diagnostics, column, CLUE_POINT_OR_GROUP))
        return 0;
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

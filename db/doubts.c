#include "db/doubts.h"

#include <string.h>

#include "base/words.h"

enum { MOST_METADATA_ROWS = 200 };

/* Perhaps with a unit, or as part of a date or a code. */
static bool is_number(const char *cell) { return g_ascii_isdigit(cell[strspn(cell, "+-.,")]); }

bool doubts_row_has_number(const Grid *grid, size_t row) {
    for (size_t column = 0; column < grid_cell_count(grid, row); column++)
        if (is_number(grid_cell(grid, row, column)))
            return true;
    return false;
}

/* Up to the last that has a name. */
static size_t count_named_columns(const Grid *grid) {
    size_t named = grid->column_count;
    while (named > 1 && !*grid_heading(grid, named - 1))
        named--;
    return named;
}

/* Cells beyond the heading mean that the row's cells are not under their names. */
static bool check_widths(Grid *grid, Diagnostics *diagnostics) {
    for (size_t row = 1; grid->kind == GRID_TEXT && row < grid_row_count(grid); row++) {
        if (grid_cell_count(grid, row) <= grid->column_count)
            continue;
        diagnostics_error(diagnostics, grid_location(grid, row, grid->column_count),
                          "this row has %zu cells, but the heading on line %u has %zu", grid_cell_count(grid, row),
                          grid_row(grid, 0)->line, grid->column_count);
        diagnostics_hint(diagnostics, "a cell that holds the separator%s must be in quotes",
                         grid->separator == ',' ? ", as one with a decimal comma does," : "");
        return false;
    }
    return true;
}

static bool is_digits(const char *text) { return *text && !text[strspn(text, "0123456789")]; }

/* A heading that ends in a comma has room for the two halves of `1,5`. */
static void warn_of_split_numbers(Grid *grid, Diagnostics *diagnostics) {
    size_t named = count_named_columns(grid);
    for (size_t row = 1; grid->separator == ',' && named < grid->column_count && row < grid_row_count(grid); row++) {
        const char *whole = grid_cell(grid, row, named - 1), *rest = grid_cell(grid, row, named);
        if (!is_digits(whole + (*whole == '-')) || !is_digits(rest))
            continue;
        diagnostics_warning(diagnostics, grid_location(grid, row, named), "'%s' is under no name, and is not read",
                            rest);
        diagnostics_hint(diagnostics, "if %s,%s is one number, it must be in quotes", whole, rest);
        return;
    }
}

/* A row that was pasted from another file lands whole in its first cell, or is parted at a decimal comma. */
static void warn_of_other_separator(Grid *grid, Diagnostics *diagnostics) {
    for (size_t row = 1; grid->kind == GRID_TEXT && grid->column_count > 1 && row < grid_row_count(grid); row++) {
        const char *other = strpbrk(grid_cell(grid, row, 0), ";,\t|"),
                   *line = grid->source + grid_row(grid, row)->offset;
        if (!other || *other == grid->separator)
            continue;
        bool is_whole = !memchr(line, grid->separator, strcspn(line, "\r\n"));
        if (!is_whole && (strchr(",|", *other) || *line == '"' || !g_ascii_isdigit(other[1])))
            continue;
        diagnostics_warning(diagnostics, grid_location(grid, row, 0), "'%s' is read as one cell",
                            grid_cell(grid, row, 0));
        diagnostics_hint(diagnostics, "the heading on line %u makes %s the separator of every row",
                         grid_row(grid, 0)->line,
                         grid->separator == ','   ? "the comma"
                         : grid->separator == ';' ? "the semicolon"
                                                  : "the tab");
        return;
    }
}

/* Two ditto marks side by side quote the separator, and so move the cells after them. */
static void warn_of_paired_dittos(Grid *grid, Diagnostics *diagnostics) {
    size_t named = count_named_columns(grid);
    for (size_t row = 1; grid->kind == GRID_TEXT && row < grid_row_count(grid); row++)
        for (size_t column = 0; grid_cell_count(grid, row) < named && column < grid_cell_count(grid, row); column++) {
            const char *cell = grid_cell(grid, row, column);
            if (*cell != grid->separator || cell[1])
                continue;
            diagnostics_warning(diagnostics, grid_location(grid, row, column), "these two quotes are read as one cell");
            diagnostics_hint(diagnostics, "if they stand for \"the same\", write the values out");
            return;
        }
}

static size_t find_in_row(const Grid *grid, size_t row, const char *name) {
    g_autofree char *wanted = words_fold(name);
    for (size_t column = 0; column < grid_cell_count(grid, row); column++) {
        g_autofree char *cell = words_fold(grid_cell(grid, row, column));
        if (g_str_equal(cell, wanted))
            return column;
    }
    return SIZE_MAX;
}

/* An object may be named as its column is, or hold that word in another column, so one sign is not enough. */
static bool may_head_named_rows(const Grid *grid, size_t row, size_t column, size_t name_column) {
    bool is_wider = grid_cell_count(grid, row) > count_named_columns(grid);
    bool all_words = !doubts_row_has_number(grid, row);
    if (column == name_column)
        return is_wider || (all_words && grid_cell_count(grid, row) > 1);
    bool heads_numbers = row + 1 < grid_row_count(grid) && is_number(grid_cell(grid, row + 1, name_column));
    bool is_full = *grid_cell(grid, row, count_named_columns(grid) - 1);
    return all_words && (is_wider || (is_full && heads_numbers));
}

/* With one name to go by, a title such as `Parameter;flow` or `Name,Kola wells` passes for the heading, and the heading
 * for a row of units or for an object. */
static bool check_one_heading(Grid *grid, Diagnostics *diagnostics, Wanted wanted) {
    size_t found = grid_find_column(grid, wanted.names[0], true);
    size_t end = wanted.named_rows ? MIN(grid_row_count(grid), MOST_METADATA_ROWS) : grid->first_data_row;
    for (size_t row = 1; wanted.count == 1 && row < end; row++) {
        size_t column = find_in_row(grid, row, wanted.names[0]);
        if (column == SIZE_MAX ||
            !(wanted.named_rows ? may_head_named_rows(grid, row, column, found) : column != found))
            continue;
        diagnostics_error(diagnostics, grid_location(grid, row, column),
                          "either this line or line %u may be the heading with '%s'", grid_row(grid, 0)->line,
                          wanted.names[0]);
        diagnostics_hint(diagnostics, "%s",
                         wanted.named_rows
                             ? "delete the lines above the heading; if this is a row, give the column another name"
                             : "name the column of dates with 'time' to settle it");
        return false;
    }
    return true;
}

bool doubts_check(Grid *grid, Diagnostics *diagnostics, Wanted wanted) {
    if (!check_one_heading(grid, diagnostics, wanted) || !check_widths(grid, diagnostics))
        return false;
    warn_of_split_numbers(grid, diagnostics);
    warn_of_other_separator(grid, diagnostics);
    warn_of_paired_dittos(grid, diagnostics);
    if (grid->doubtful_line) {
        diagnostics_warning(diagnostics, (Location){grid->origin, grid->doubtful_line, 1},
                            "this row starts with #, so it is skipped");
        diagnostics_hint(diagnostics, "take the # out of a name, or put a space after it in a comment");
    }
    if (grid->swallowed_line) {
        diagnostics_warning(diagnostics, (Location){grid->origin, grid->swallowed_line, 1},
                            "this line looks like a row, but is read as part of a cell whose quote opens above it");
        diagnostics_hint(diagnostics, "take out a quote that stands for \"the same\", or that is not closed");
    }
    return true;
}

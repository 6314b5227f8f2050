#include "tables/csv_checks.h"

#include <string.h>

#include "tables/csv.h"
#include "tables/layout.h"

#define SEPARATORS ";,\t|"

static bool is_digits(const char *text) { return *text && !text[strspn(text, "0123456789")]; }

/* `Kemi 300`, where the other names end in no number. */
static bool is_parted_by_spaces(const Grid *grid, size_t row) {
    const char *cell = grid_cell(grid, row, 0), *last = strrchr(cell, ' ');
    const char *usual = strrchr(grid_cell(grid, grid->first_data_row, 0), ' ');
    size_t pieces = 1;
    for (const char *at = cell; *at; at++)
        pieces += at[0] == ' ' && at[1] != ' ';
    return last && pieces == grid_named_columns(grid) && grid_cell_is_number(last + 1) && !strchr(cell, ':') &&
           (row == grid->first_data_row || !usual || !grid_cell_is_number(usual + 1));
}

/* A spreadsheet that took a whole line for one cell saves it in quotes. */
static bool is_quoted_row(const char *cell) {
    for (const char *mark = strpbrk(cell, SEPARATORS); mark; mark = strpbrk(mark + 1, SEPARATORS))
        if (grid_cell_is_number(mark + 1))
            return true;
    return false;
}

/* The first cell of the row that holds another separator; or SIZE_MAX. A row that was pasted from another file lands
 * whole in its first cell, or is parted at a decimal comma. One with a slip of the finger is short of a cell. */
static size_t cell_with_other_separator(const Grid *grid, size_t row, bool before_number) {
    const char *line = grid->source + grid_row(grid, row)->offset;
    size_t width = grid_cell_count(grid, row);
    if (grid->kind != GRID_TEXT || grid->column_count < 2 || (*line == '"' && width > 1))
        return SIZE_MAX;
    if (*line == '"')
        return is_quoted_row(grid_cell(grid, row, 0)) ? 0 : SIZE_MAX;
    size_t separators = width < grid->column_count ? csv_count_separators(grid, row) : width - 1;
    bool is_short = separators + 1 < grid->column_count;
    for (size_t column = 0; column < (is_short ? width : 1); column++) {
        const char *cell = grid_cell(grid, row, column);
        for (const char *mark = strpbrk(cell, SEPARATORS); mark; mark = strpbrk(mark + 1, SEPARATORS)) {
            bool has_number = grid_cell_is_number(mark + 1 + (mark[1] == ' ' && *mark != ','));
            bool is_decimal = *mark == ',' && mark > cell && g_ascii_isdigit(mark[-1]);
            if (*mark != grid->separator && (separators ? has_number && (is_short ? !is_decimal : !strchr(",|", *mark))
                                                        : has_number || !before_number))
                return column;
        }
    }
    return !separators && is_parted_by_spaces(grid, row) ? 0 : SIZE_MAX;
}

bool csv_checks_has_other_separator(const Grid *grid, size_t row, bool before_number) {
    return cell_with_other_separator(grid, row, before_number) != SIZE_MAX;
}

/* The second of two cells that may be the halves of `1,5` or of `1,500.5`; or 0. Its heading must be empty unless
 * `anywhere`. */
static size_t end_of_split_number(const Grid *grid, size_t row, bool anywhere) {
    for (size_t column = 1; column < grid_cell_count(grid, row); column++) {
        const char *whole = grid_cell(grid, row, column - 1), *rest = grid_cell(grid, row, column);
        bool is_rest = is_digits(rest) || (strspn(rest, "0123456789") == 3 && rest[3] == '.');
        if (is_rest && is_digits(whole + (*whole == '-')) && *grid_heading(grid, column - 1) &&
            (anywhere || !*grid_heading(grid, column)))
            return column;
    }
    return 0;
}

/* Whether the row's line ends in a comma for which the heading has no room. */
static bool has_spare_comma(const Grid *grid, size_t row) {
    const char *line = grid->source + grid_row(grid, row)->offset;
    size_t length = strcspn(line, "\r\n");
    return length && line[length - 1] == ',' && csv_count_separators(grid, row) >= grid->column_count &&
           !memchr(line, '"', length);
}

typedef struct {
    size_t named_columns;
    bool has_unnamed_column;
    bool has_row_as_wide_as_heading; /* in some files every row ends in a spare comma */
} Shape;

static Shape shape_of(const Grid *grid) {
    Shape shape = {grid_named_columns(grid), grid_find_column(grid, "", false) != SIZE_MAX, false};
    for (size_t row = grid->first_data_row; !shape.has_row_as_wide_as_heading && row < grid_row_count(grid); row++)
        shape.has_row_as_wide_as_heading = csv_count_separators(grid, row) + 1 == grid->column_count;
    return shape;
}

/* The second half of a split number lies under no name, or has pushed the row's last cell out. */
static bool has_split_number(const Grid *grid, size_t row, Shape shape) {
    bool is_pushed = grid_cell_count(grid, row) > shape.named_columns ||
                     (shape.has_row_as_wide_as_heading && has_spare_comma(grid, row));
    return (is_pushed || shape.has_unnamed_column) && end_of_split_number(grid, row, is_pushed);
}

static Doubt doubt_of_cells(const Grid *grid, size_t row, Shape shape) {
    size_t width = grid_cell_count(grid, row);
    if (width > grid->column_count)
        return DOUBT_WIDE;
    if (row < grid->first_data_row)
        return grid->separator == ' ' && width < grid->column_count ? DOUBT_NARROW : DOUBT_NONE;
    if (csv_checks_has_other_separator(grid, row, false))
        return DOUBT_SEPARATOR;
    if (grid->separator == ' ' && width < grid->column_count)
        return DOUBT_NARROW;
    return grid->separator == ',' && has_split_number(grid, row, shape) ? DOUBT_SPLIT_NUMBER : DOUBT_NONE;
}

void csv_checks_find(Grid *grid) {
    Shape shape = shape_of(grid);
    for (uint32_t row = 1; row < grid_row_count(grid); row++) {
        if (!grid_row(grid, row)->doubt && grid->kind == GRID_TEXT)
            grid_doubt(grid, row, doubt_of_cells(grid, row, shape));
        if (grid_row(grid, row)->doubt < DOUBT_TITLE)
            continue;
        if (!grid->misread_rows)
            grid->misread_rows = g_array_new(FALSE, FALSE, sizeof row);
        g_array_append_val(grid->misread_rows, row);
        grid->lacks_lines = true;
    }
}

static const char *name_separator(char separator, char text[4]) {
    g_snprintf(text, 4, "'%c'", separator);
    return separator == ',' ? "a comma" : separator == ';' ? "a semicolon" : separator == '\t' ? "a tab" : text;
}

static void report_width(Grid *grid, Diagnostics *diagnostics, size_t row, bool has_keys) {
    size_t width = grid_cell_count(grid, row);
    uint32_t line = grid_row(grid, 0)->line;
    diagnostics_error(diagnostics, grid_location(grid, row, MIN(width, grid->column_count)),
                      "this row has %zu cells, but the %s on line %u has %zu", width, line ? "heading" : "first row",
                      line ? line : grid_row(grid, 1)->line, grid->column_count);
    if (width < grid->column_count)
        diagnostics_hint(diagnostics, "spaces do not show which cell is empty: write NA in it");
    else
        diagnostics_hint(diagnostics, "a cell that holds the separator%s must be in quotes",
                         grid->separator == ',' ? ", as one with a decimal comma does," : "");
    if (has_keys && line && row <= grid->first_data_row)
        diagnostics_hint(diagnostics, "if line %u is not the heading, give the right line with 'heading'", line);
}

static void report_cells(Grid *grid, Diagnostics *diagnostics, size_t row) {
    char text[4];
    Doubt doubt = grid_row(grid, row)->doubt;
    size_t column = doubt == DOUBT_SEPARATOR      ? cell_with_other_separator(grid, row, false)
                    : doubt == DOUBT_SPLIT_NUMBER ? end_of_split_number(grid, row, false)
                                                  : 0;
    if (doubt == DOUBT_SPLIT_NUMBER && !column)
        column = end_of_split_number(grid, row, true);
    Location where = grid_location(grid, row, column);
    if (doubt == DOUBT_SEPARATOR) {
        diagnostics_error(diagnostics, where,
                          "'%s' seems to be several cells, with another separator than the other rows'",
                          grid_cell(grid, row, column));
        diagnostics_hint(diagnostics, "part its cells with %s, and put no quotes round them all",
                         name_separator(grid->separator, text));
    } else if (doubt == DOUBT_SPLIT_NUMBER) {
        diagnostics_error(diagnostics, where,
                          "a comma may have split the number %s,%s, since the row has a cell under no name",
                          grid_cell(grid, row, column - 1), grid_cell(grid, row, column));
        diagnostics_hint(diagnostics, "put the number in quotes, or give the column a name");
    } else if (doubt == DOUBT_DITTO) {
        diagnostics_error(diagnostics, where, "ditto marks (\") from this row on are read as quotes, which join cells");
        diagnostics_hint(diagnostics, "write the values out");
    } else {
        diagnostics_error(diagnostics, where, "a quote that opens in this row takes in what looks like another row");
        diagnostics_hint(diagnostics, "close the quote on its own line, or take it out");
    }
}

static void report_heading(Grid *grid, Diagnostics *diagnostics, size_t row, bool has_keys) {
    Location where = grid_location(grid, row, 0);
    uint32_t first = grid_row(grid, 0)->line;
    Doubt doubt = grid_row(grid, row)->doubt;
    if (doubt == DOUBT_TITLE || (doubt == DOUBT_HEADING && row == grid->first_data_row)) {
        diagnostics_error(diagnostics, where, "either this line or line %u may be the heading", first);
        if (has_keys)
            diagnostics_hint(diagnostics, "say which with heading: %u or heading: %u", where.line, first);
        else
            diagnostics_hint(diagnostics, "delete the one that is not");
        return;
    }
    if (doubt == DOUBT_UNITS)
        diagnostics_error(diagnostics, where, "the heading on line %u comes again, but with other units", first);
    else
        diagnostics_error(diagnostics, where, "this is a second heading, with other columns than that on line %u",
                          first);
    diagnostics_hint(diagnostics, "give the two the same %s, or a file each",
                     doubt == DOUBT_UNITS ? "units" : "columns");
    if (has_keys)
        diagnostics_hint(diagnostics, "'heading' with as_written: true reads the rows under one of them alone");
}

bool csv_checks_report(Grid *grid, Diagnostics *diagnostics, size_t row, const char *name, bool has_keys) {
    Doubt doubt = grid_row(grid, row)->doubt;
    if (doubt == DOUBT_TITLE || doubt == DOUBT_HEADING || doubt == DOUBT_UNITS) {
        report_heading(grid, diagnostics, row, has_keys);
        return false;
    }
    if (doubt == DOUBT_HASH || doubt == DOUBT_TEXT) {
        diagnostics_error(diagnostics, grid_location(grid, row, 0), "'%s' may start a row or a comment",
                          grid_cell(grid, row, 0));
        diagnostics_hint(diagnostics, "start a comment with '# ', a space included");
    } else if (doubt == DOUBT_WIDE || doubt == DOUBT_NARROW) {
        report_width(grid, diagnostics, row, has_keys);
    } else {
        report_cells(grid, diagnostics, row);
    }
    if (has_keys)
        diagnostics_hint(diagnostics,
                         "as_written: true reads the row as it stands, and skip: [\"%.80s\"] leaves it out", name);
    return false;
}

#include "tables/named_column.h"

enum { MOST_LISTED_COLUMNS = 60 };

static void list_columns(const Grid *grid, Diagnostics *diagnostics, const char *wanted) {
    size_t count = grid->column_count;
    g_autofree const char **names = g_new(const char *, count);
    g_autoptr(GString) list = g_string_new("");
    for (size_t i = 0; i < count; i++) {
        names[i] = grid_heading(grid, i);
        if (i < MOST_LISTED_COLUMNS)
            g_string_append_printf(list, "%s'%s'", i ? ", " : "", names[i]);
    }
    if (count > MOST_LISTED_COLUMNS)
        g_string_append_printf(list, " and %zu more", count - MOST_LISTED_COLUMNS);
    diagnostics_suggest(diagnostics, wanted, names, count);
    if (!grid_has_lines(grid) || !grid_row(grid, 0)->line)
        diagnostics_hint(diagnostics, "its columns are %s", count ? list->str : "none");
    else
        diagnostics_hint(diagnostics, "the columns on line %u are %s", grid_row(grid, 0)->line, list->str);
}

static void hint_at_keys(const Grid *grid, Diagnostics *diagnostics, const char *wanted, bool has_keys) {
    if (grid->column_count == 1 && grid->kind == GRID_TEXT)
        diagnostics_hint(
            diagnostics,
            "columns are parted by commas, semicolons or tabs%s, under a heading with at most %d lines and "
            "%d MiB above it",
            has_keys ? ", or by what 'separator' names" : "", GRID_MOST_TITLE_LINES, GRID_MOST_TITLE_BYTES >> 20);
    if (has_keys && grid_has_lines(grid) && grid_row(grid, 0)->line &&
        (g_ascii_isdigit(*wanted) || g_ascii_isdigit(*grid_heading(grid, 0))))
        diagnostics_hint(diagnostics, "if the file has no heading, add heading: false, and number the columns from 1");
}

size_t named_column_need(const Grid *grid, Diagnostics *diagnostics, const char *name, Location where) {
    size_t column = grid_find_column(grid, name, true);
    if (column == GRID_AMBIGUOUS) {
        diagnostics_error(diagnostics, where, "%s has more than one column '%s'", grid->origin, name);
        return SIZE_MAX;
    }
    if (column == SIZE_MAX) {
        diagnostics_error(diagnostics, where, "%s has no column '%s'", grid->origin, name);
        list_columns(grid, diagnostics, name);
        hint_at_keys(grid, diagnostics, name, where.file != NULL);
    }
    return column;
}

bool named_column_check_twin(Grid *grid, Diagnostics *diagnostics, size_t column, Location where) {
    size_t row = 0, twin = grid->kind == GRID_LAYER ? grid_seek_twin(grid, column, &row) : SIZE_MAX;
    if (twin == SIZE_MAX)
        return true;
    diagnostics_error(diagnostics, where, "feature %u of %s has '%s' in place of '%s', and it would not be read",
                      grid_row(grid, row)->line, grid->origin, grid_heading(grid, twin), grid_heading(grid, column));
    diagnostics_hint(diagnostics, "spell the two alike, or add as_written: true beside 'file' if they are two things");
    return false;
}

bool named_column_report_withheld(const Grid *grid, Diagnostics *diagnostics, size_t column, Location where) {
    diagnostics_error(diagnostics, where,
                      "the store holds only the columns of %s that the run read, and '%s' is not one", grid->origin,
                      grid_heading(grid, column));
    diagnostics_hint(diagnostics, "%s", grid->kind == GRID_QUERY ? QUERY_ADVICE : ARCHIVE_ADVICE);
    return false;
}

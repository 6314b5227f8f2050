#include "tables/selection.h"

#include <string.h>

#include "base/words.h"
#include "tables/csv_checks.h"

typedef struct {
    Grid *grid;
    Diagnostics *diagnostics;
    const Selection *selection;
    GHashTable *skips; /* from a name, with its accents joined, to whether a row has it */
    size_t end;        /* of the rows under this heading */
} Picker;

static const char *row_name(const Picker *picker, size_t row) {
    const char *name = grid_cell(picker->grid, row, picker->selection->key);
    return *name ? name : grid_cell(picker->grid, row, grid_first_filled(picker->grid, row));
}

static char *join_accents(const char *text) {
    char *joined = g_str_is_ascii(text) ? NULL : g_utf8_normalize(text, -1, G_NORMALIZE_NFC);
    return joined ? joined : g_strdup(text);
}

static bool is_skipped(const Picker *picker, size_t row) {
    g_autofree char *name = picker->selection->skip_count ? join_accents(row_name(picker, row)) : NULL;
    if (!name || !g_hash_table_contains(picker->skips, name))
        return false;
    g_hash_table_insert(picker->skips, g_steal_pointer(&name), GINT_TO_POINTER(true));
    return true;
}

static bool report_doubt(const Picker *picker, size_t row) {
    return csv_checks_report(picker->grid, picker->diagnostics, row, row_name(picker, row),
                             picker->selection->has_keys);
}

/* A user who names one heading and insists gets the rows up to the next. */
static bool check_misread_rows(Picker *picker) {
    const GArray *rows = picker->grid->misread_rows;
    const Selection *selection = picker->selection;
    for (size_t i = 0; rows && i < rows->len; i++) {
        uint32_t row = g_array_index(rows, uint32_t, i);
        Doubt doubt = grid_row(picker->grid, row)->doubt;
        bool is_heading = doubt == DOUBT_TITLE || doubt == DOUBT_HEADING || doubt == DOUBT_UNITS;
        if (is_skipped(picker, row) || (selection->as_written && !is_heading))
            continue;
        if (!selection->as_written || !selection->states_heading)
            return report_doubt(picker, row);
        picker->end = row;
        break;
    }
    return true;
}

/* The first filter that keeps the row out; or NULL. */
static const RowTest *first_failed(const Picker *picker, size_t row) {
    const RowTest *filters = picker->selection->filters;
    for (size_t i = 0; i < picker->selection->filter_count; i++)
        if (!words_alike(grid_cell(picker->grid, row, filters[i].column), filters[i].text))
            return &filters[i];
    return NULL;
}

static bool passes_loosely(const Picker *picker, size_t row) {
    const RowTest *filters = picker->selection->filters;
    for (size_t i = 0; i < picker->selection->filter_count; i++) {
        g_autofree char *cell = grid_loose_text(grid_cell(picker->grid, row, filters[i].column)),
                        *text = grid_loose_text(filters[i].text);
        if (!g_str_equal(cell, text))
            return false;
    }
    return true;
}

/* `cause` leads up to the filter's text. */
static bool report_left_out(const Picker *picker, const RowTest *filter, size_t row, const char *cause,
                            const char *rest) {
    const Grid *grid = picker->grid;
    diagnostics_error(picker->diagnostics, filter->where, "'where' leaves out '%s' (%s %u of %s), which %s '%s'%s",
                      grid_cell(grid, row, filter->column), grid_has_lines(grid) ? "line" : "row",
                      grid_row(grid, row)->line, grid->origin, cause, filter->text, rest);
    diagnostics_hint(picker->diagnostics, "write '%s' there, or add as_written: true if that row is to be left out",
                     filter->text);
    return false;
}

static bool is_ditto_mark(const char *cell) {
    static const char *const marks[] = {"\"",   "''",  "”",   "„",   "″",     "〃",    "-\"-",
                                        "-//-", "-«-", "-»-", "do.", "ditto", "Ditto", NULL};
    return !g_ascii_isdigit(*cell) && (!g_ascii_isalpha(*cell) || g_ascii_tolower(*cell) == 'd') &&
           g_strv_contains(marks, cell);
}

/* A spreadsheet may name a site once, beside the first of its rows or in a merged cell. */
static bool is_named_once(const Picker *picker, const RowTest *filter) {
    return !picker->selection->named_rows && grid_has_lines(picker->grid) &&
           grid_rows_with(picker->grid, filter->column, filter->text)->len == 1;
}

/* Of the row under one that passes the filter. */
static bool check_next_row(const Picker *picker, const RowTest *filter, size_t row) {
    const char *cell = grid_cell(picker->grid, row, filter->column);
    bool is_same = *cell ? is_ditto_mark(cell) : is_named_once(picker, filter);
    if (!is_same || g_str_equal(cell, filter->text) || is_skipped(picker, row))
        return true;
    return report_left_out(picker, filter, row, *cell ? "is a ditto mark under" : "is an empty cell under the only",
                           "");
}

/* Whether the row is surely one, and the next does not say that it is of the same kind. */
static bool check_taken(const Picker *picker, size_t row) {
    Doubt doubt = grid_row(picker->grid, row)->doubt;
    for (size_t i = 0; i < picker->selection->filter_count; i++) {
        const RowTest *filter = &picker->selection->filters[i];
        if (filter->column == 0)
            doubt = DOUBT_NONE; /* the model spells its first cell out */
        if (row + 1 < picker->end && !check_next_row(picker, filter, row + 1))
            return false;
    }
    return !doubt || report_doubt(picker, row);
}

/* The rows that pass the strictest filter loosely; NULL for none. */
static const GArray *fewest_rows(const Picker *picker) {
    const GArray *fewest = NULL;
    for (size_t i = 0; i < picker->selection->filter_count && (i == 0 || fewest); i++) {
        const RowTest *filter = &picker->selection->filters[i];
        const GArray *rows = grid_rows_with(picker->grid, filter->column, filter->text);
        if (i == 0 || !rows || rows->len < fewest->len)
            fewest = rows;
    }
    return fewest;
}

static bool take_rows(const Picker *picker, GArray *taken) {
    const Selection *selection = picker->selection;
    const GArray *fewest = fewest_rows(picker);
    size_t first = picker->grid->first_data_row;
    size_t count = fewest ? fewest->len : selection->filter_count ? 0 : grid_row_count(picker->grid) - first;
    for (size_t i = 0; i < count; i++) {
        uint32_t row = fewest ? g_array_index(fewest, uint32_t, i) : (uint32_t)(first + i);
        if (row >= picker->end || is_skipped(picker, row))
            continue;
        const RowTest *failed = first_failed(picker, row);
        if (failed && !selection->as_written && passes_loosely(picker, row))
            return report_left_out(picker, failed, row, "differs from",
                                   " only in letter case, spacing or a final point");
        if (!failed && !selection->as_written && !check_taken(picker, row))
            return false;
        if (!failed)
            g_array_append_val(taken, row);
    }
    return true;
}

static bool names_any_row(const Picker *picker, const char *name) {
    g_autofree char *joined = join_accents(name);
    if (g_hash_table_lookup(picker->skips, joined))
        return true;
    const GArray *rows =
        picker->selection->filter_count ? grid_rows_with(picker->grid, picker->selection->key, name) : NULL;
    return rows && words_alike(row_name(picker, g_array_index(rows, uint32_t, 0)), name);
}

/* A slip in `skip` would leave its row in. */
static bool check_skips(const Picker *picker, const GArray *taken) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < picker->selection->skip_count; i++) {
        const RowTest *skip = &picker->selection->skips[i];
        if (names_any_row(picker, skip->text))
            continue;
        while (names->len < taken->len)
            g_ptr_array_add(names, (char *)row_name(picker, g_array_index(taken, uint32_t, names->len)));
        const char *near = words_nearest(skip->text, (const char *const *)names->pdata, names->len);
        if (!near)
            continue;
        diagnostics_error(picker->diagnostics, skip->where, "%s has no row '%s' to skip; did you mean '%s'?",
                          picker->grid->origin, skip->text, near);
        diagnostics_hint(picker->diagnostics, "write the name as the file does, or add as_written: true");
        return false;
    }
    return true;
}

bool selection_apply(Grid *grid, Diagnostics *diagnostics, const Selection *selection, GArray **rows) {
    g_autoptr(GHashTable) skips = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < selection->skip_count; i++)
        g_hash_table_insert(skips, join_accents(selection->skips[i].text), NULL);
    Picker picker = {grid, diagnostics, selection, skips, grid_row_count(grid)};
    g_autoptr(GArray) taken = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    if (!check_misread_rows(&picker) || !take_rows(&picker, taken) ||
        (!selection->as_written && !check_skips(&picker, taken)))
        return false;
    *rows = grid->first_data_row + taken->len == grid_row_count(grid) ? NULL : g_steal_pointer(&taken);
    return true;
}

#include "db/grid.h"

#include <string.h>

#include "base/words.h"
#include "db/rows.h"

#define NO_BREAK_SPACE "\u00a0"

Grid *grid_new(GridKind kind, const char *origin) {
    Grid *grid = g_new0(Grid, 1);
    grid->kind = kind;
    grid->origin = origin;
    grid->texts = g_string_new("");
    grid->cells = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    grid->rows = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(GridRow)), 1);
    grid->first_data_row = 1;
    grid->column_by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    grid->column_by_folded_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return grid;
}

void grid_free(Grid *grid) {
    if (!grid)
        return;
    for (size_t i = 0; i < grid->column_count; i++)
        if (grid->columns[i].rows_by_text)
            g_hash_table_unref(grid->columns[i].rows_by_text);
    g_free(grid->columns);
    g_clear_pointer(&grid->cell_starts, g_array_unref);
    g_string_free(grid->texts, TRUE);
    g_array_unref(grid->cells);
    g_array_unref(grid->rows);
    g_hash_table_unref(grid->column_by_name);
    g_hash_table_unref(grid->column_by_folded_name);
    g_free(grid);
}

static bool is_no_break_space(const char *at) { return memcmp(at, NO_BREAK_SPACE, 2) == 0; }

void grid_add_cell(Grid *grid, const char *text, size_t length) {
    const char *end = text + length;
    while (text < end && (g_ascii_isspace(*text) || (end - text >= 2 && is_no_break_space(text))))
        text += g_ascii_isspace(*text) ? 1 : 2;
    while (text < end && (g_ascii_isspace(end[-1]) || (end - text >= 2 && is_no_break_space(end - 2))))
        end -= g_ascii_isspace(end[-1]) ? 1 : 2;
    uint32_t offset = (uint32_t)grid->texts->len;
    g_array_append_val(grid->cells, offset);
    g_string_append_c(g_string_append_len(grid->texts, text, end - text), '\0');
}

const char *grid_heading(const Grid *grid, size_t column) {
    const char *cell = grid_cell(grid, 0, column);
    const char *name = *cell == '#' ? cell + strspn(cell, "# ") : cell;
    return *name ? name : cell;
}

/* Headings that wrap, and accents that are stored apart, match what one types. */
static char *fold(const char *name) {
    g_autofree char *lower = g_utf8_casefold(name, -1);
    return g_strdelimit(g_utf8_normalize(lower, -1, G_NORMALIZE_ALL), "\n", ' ');
}

/* Takes `name`. */
static void index_name(GHashTable *index, char *name, size_t column) {
    g_hash_table_insert(index, name, GSIZE_TO_POINTER(g_hash_table_contains(index, name) ? GRID_AMBIGUOUS : column));
}

static void index_heading(Grid *grid) {
    grid->column_count = grid_cell_count(grid, 0);
    grid->columns = g_new0(GridColumn, grid->column_count);
    for (size_t i = 0; i < grid->column_count; i++) {
        const char *name = grid_heading(grid, i), *cell = grid_cell(grid, 0, i);
        index_name(grid->column_by_name, g_strdup(name), i);
        index_name(grid->column_by_folded_name, fold(name), i);
        if (name != cell)
            index_name(grid->column_by_name, g_strdup(cell), i);
    }
}

bool grid_end_row(Grid *grid, uint32_t line, uint32_t offset) {
    bool is_heading = grid_row_count(grid) == 0;
    GridRow *row = &g_array_index(grid->rows, GridRow, grid_row_count(grid));
    uint32_t end = grid->cells->len;
    while (!is_heading && end > row->first_cell && !grid->texts->str[g_array_index(grid->cells, uint32_t, end - 1)])
        end--;
    if (end < grid->cells->len)
        g_array_set_size(grid->cells, end);
    if (!is_heading && end == row->first_cell && grid->kind != GRID_LAYER)
        return false;
    row->line = line;
    row->offset = offset;
    GridRow next = {.first_cell = end};
    g_array_append_val(grid->rows, next);
    if (is_heading)
        index_heading(grid);
    return true;
}

size_t grid_find_column(const Grid *grid, const char *name, bool in_any_case) {
    void *column = NULL;
    if (g_hash_table_lookup_extended(grid->column_by_name, name, NULL, &column))
        return GPOINTER_TO_SIZE(column);
    g_autofree char *folded = in_any_case ? fold(name) : NULL;
    if (folded && g_hash_table_lookup_extended(grid->column_by_folded_name, folded, NULL, &column))
        return GPOINTER_TO_SIZE(column);
    return SIZE_MAX;
}

static size_t first_row_instead(const Grid *grid, size_t column, size_t other) {
    size_t first = 0;
    for (size_t row = grid->first_data_row; row < grid_row_count(grid); row++) {
        if (*grid_cell(grid, row, other) && *grid_cell(grid, row, column))
            return 0;
        first = !first && *grid_cell(grid, row, other) ? row : first;
    }
    return first;
}

size_t grid_seek_twin(Grid *grid, size_t column, size_t *row) {
    if (grid->columns[column].twin_sought)
        return SIZE_MAX;
    grid->columns[column].twin_sought = true;
    g_autofree char *name = fold(grid_heading(grid, column));
    bool has_namesake = GPOINTER_TO_SIZE(g_hash_table_lookup(grid->column_by_folded_name, name)) == GRID_AMBIGUOUS;
    for (size_t other = 0; has_namesake && other < grid->column_count; other++) {
        g_autofree char *other_name = fold(grid_heading(grid, other));
        if (other != column && g_str_equal(name, other_name) && (*row = first_row_instead(grid, column, other)))
            return other;
    }
    return SIZE_MAX;
}

/* The last is the line's end, for the cells that the line lacks. */
static void locate_cells(Grid *grid, size_t row) {
    GArray *starts =
        grid->cell_starts ? g_array_set_size(grid->cell_starts, 0) : g_array_new(FALSE, FALSE, sizeof(uint32_t));
    bool quoted = false, between_cells = true;
    uint32_t place = 1;
    for (const char *at = grid->source + grid_row(grid, row)->offset; *at && *at != '\n' && *at != '\r';
         at = g_utf8_next_char(at), place++) {
        if (between_cells && *at != ' ')
            g_array_append_val(starts, place);
        quoted ^= *at == '"';
        between_cells = (between_cells && *at == ' ') || (!quoted && *at == grid->separator);
    }
    grid->cell_starts = g_array_append_val(starts, place);
    grid->located_row = row;
}

Location grid_location(Grid *grid, size_t row, size_t column) {
    if (!grid_has_lines(grid))
        return grid->where;
    Location where = {grid->origin, grid_row(grid, row)->line, 1};
    if (grid->kind == GRID_SHEET) {
        where.column += (uint32_t)column;
        return where;
    }
    if (!grid->cell_starts || grid->located_row != row)
        locate_cells(grid, row);
    where.column = g_array_index(grid->cell_starts, uint32_t, MIN(column, grid->cell_starts->len - 1));
    return where;
}

static GHashTable *index_rows(const Grid *grid, size_t column) {
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) by_spelling = g_hash_table_new(g_str_hash, g_str_equal); /* spares folding each row */
    for (uint32_t row = (uint32_t)grid->first_data_row; row < grid_row_count(grid); row++) {
        const char *cell = grid_cell(grid, row, column);
        GArray *rows = g_hash_table_lookup(by_spelling, cell);
        if (!rows) {
            g_autofree char *folded = words_fold(cell);
            if (!(rows = g_hash_table_lookup(index, folded))) {
                rows = g_array_new(FALSE, FALSE, sizeof row);
                g_hash_table_insert(index, g_steal_pointer(&folded), rows);
            }
            g_hash_table_insert(by_spelling, (char *)cell, rows);
        }
        g_array_append_val(rows, row);
    }
    return index;
}

const GArray *grid_rows_with(Grid *grid, size_t column, const char *text) {
    GridColumn *facts = &grid->columns[column];
    if (!facts->rows_by_text)
        facts->rows_by_text = index_rows(grid, column);
    g_autofree char *folded = words_fold(text);
    return g_hash_table_lookup(facts->rows_by_text, folded);
}

Grid *grid_from_answer(GBytes *answer, const char *origin, Location where) {
    size_t column_count = 0, row_count = 0;
    if (!rows_measure(answer, &column_count, &row_count))
        return NULL;
    Grid *grid = grid_new(GRID_QUERY, origin);
    grid->where = where;
    RowsReader reader = rows_reader(answer);
    SqlValue value;
    rows_take(&reader, &value);
    for (size_t taken = 1; rows_take(&reader, &value); taken++) {
        char number[VALUE_TEXT_SIZE];
        const char *text = rows_text(value, number);
        g_autofree char *repaired = g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
        grid_add_cell(grid, repaired ? repaired : text, strlen(repaired ? repaired : text));
        if (taken % column_count == 0)
            grid_end_row(grid, (uint32_t)(taken / column_count - 1), 0);
    }
    return grid;
}

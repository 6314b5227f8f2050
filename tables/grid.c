#include "tables/grid.h"

#include <string.h>

#include "base/words.h"
#include "tables/number.h"
#include "tables/rows.h"

#define NO_BREAK_SPACE "\u00a0"

Grid *grid_new(GridKind kind, const char *origin) {
    Grid *grid = g_new0(Grid, 1);
    grid->kind = kind;
    grid->origin = origin;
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
    g_clear_pointer(&grid->misread_rows, g_array_unref);
    g_free(grid->texts);
    g_free(grid->cells);
    g_array_unref(grid->rows);
    g_hash_table_unref(grid->column_by_name);
    g_hash_table_unref(grid->column_by_folded_name);
    g_free(grid);
}

static bool is_no_break_space(const char *at) { return memcmp(at, NO_BREAK_SPACE, 2) == 0; }

/* For one more cell. GArray and GString would take a third of the time that splitting a file does. */
static void make_room(Grid *grid, size_t bytes) {
    if (grid->cell_count == grid->cell_room)
        grid->cells = g_renew(uint32_t, grid->cells, grid->cell_room = 2 * grid->cell_room + 1);
    if (grid->text_size + bytes > grid->text_room)
        grid->texts = g_realloc(grid->texts, grid->text_room = 2 * grid->text_room + bytes);
}

void grid_add_cell(Grid *grid, const char *text, size_t length) {
    const char *end = text + length;
    while (text < end && (g_ascii_isspace(*text) || (end - text >= 2 && is_no_break_space(text))))
        text += g_ascii_isspace(*text) ? 1 : 2;
    while (text < end && (g_ascii_isspace(end[-1]) || (end - text >= 2 && is_no_break_space(end - 2))))
        end -= g_ascii_isspace(end[-1]) ? 1 : 2;
    length = (size_t)(end - text);
    make_room(grid, length + 1);
    g_assert(grid->texts);
    grid->cells[grid->cell_count++] = (uint32_t)grid->text_size;
    memcpy(grid->texts + grid->text_size, text, length);
    grid->text_size += length;
    grid->texts[grid->text_size++] = '\0';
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
        g_autofree char *stem = grid->has_fixed_names ? g_strchomp(g_strndup(name, strcspn(name, "([,"))) : NULL;
        if (stem && *stem && !g_str_equal(stem, name))
            index_name(grid->column_by_folded_name, fold(stem), i);
    }
}

bool grid_end_row(Grid *grid, uint32_t line, uint32_t offset) {
    bool is_heading = grid_row_count(grid) == 0;
    GridRow *row = &g_array_index(grid->rows, GridRow, grid_row_count(grid));
    uint32_t end = (uint32_t)grid->cell_count;
    while (!is_heading && end > row->first_cell && !grid->texts[grid->cells[end - 1]])
        end--;
    grid->cell_count = end;
    if (!is_heading && end == row->first_cell && grid->kind != GRID_LAYER && !grid->is_extract)
        return false;
    row->line = line;
    row->offset = offset;
    GridRow next = {.first_cell = end};
    g_array_append_val(grid->rows, next);
    if (is_heading)
        index_heading(grid);
    return true;
}

void grid_drop_rows(Grid *grid, const bool *drop) {
    uint32_t *cells = grid->cells, cell_count = 0;
    size_t count = grid_row_count(grid), kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (drop[i])
            continue;
        GridRow row = *grid_row(grid, i);
        size_t width = grid_cell_count(grid, i);
        for (size_t cell = 0; cell < width; cell++)
            cells[cell_count + cell] = cells[row.first_cell + cell];
        row.first_cell = cell_count;
        g_array_index(grid->rows, GridRow, kept++) = row;
        cell_count += (uint32_t)width;
    }
    g_array_index(grid->rows, GridRow, kept) = (GridRow){.first_cell = cell_count};
    g_array_set_size(grid->rows, (guint)kept + 1);
    grid->cell_count = cell_count;
    grid->lacks_lines |= kept < count;
}

size_t grid_first_filled(const Grid *grid, size_t row) {
    size_t column = 0;
    while (column + 1 < grid_cell_count(grid, row) && !*grid_cell(grid, row, column))
        column++;
    return column;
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
    if (grid->kind == GRID_SHEET || !grid->source) {
        where.column += (uint32_t)column;
        return where;
    }
    if (!grid->cell_starts || grid->located_row != row)
        locate_cells(grid, row);
    where.column = g_array_index(grid->cell_starts, uint32_t, MIN(column, grid->cell_starts->len - 1));
    return where;
}

char *grid_loose_text(const char *text) {
    g_autofree char *lower = words_fold(text);
    g_autofree char *plain =
        g_str_is_ascii(lower) ? g_steal_pointer(&lower) : g_utf8_normalize(lower, -1, G_NORMALIZE_ALL_COMPOSE);
    GString *loose = g_string_new("");
    for (const char *at = plain; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (!g_unichar_isspace(letter) && g_unichar_type(letter) != G_UNICODE_FORMAT)
            g_string_append_unichar(loose, letter);
    }
    g_string_truncate(loose, loose->len > 1 && g_str_has_suffix(loose->str, ".") ? loose->len - 1
                                                                                 : number_whole_length(loose->str));
    return g_string_free(loose, FALSE);
}

static GHashTable *index_rows(const Grid *grid, size_t column) {
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) by_spelling = g_hash_table_new(g_str_hash, g_str_equal); /* spares folding each row */
    for (uint32_t row = (uint32_t)grid->first_data_row; row < grid_row_count(grid); row++) {
        const char *cell = grid_cell(grid, row, column);
        GArray *rows = g_hash_table_lookup(by_spelling, cell);
        if (!rows) {
            g_autofree char *folded = grid_loose_text(cell);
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
    g_autofree char *folded = grid_loose_text(text);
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

bool grid_row_has_number(const Grid *grid, size_t row) {
    for (size_t column = 0; column < grid_cell_count(grid, row); column++)
        if (grid_cell_is_number(grid_cell(grid, row, column)))
            return true;
    return false;
}

size_t grid_named_columns(const Grid *grid) {
    size_t named = grid->column_count;
    while (named > 1 && !*grid_heading(grid, named - 1))
        named--;
    return named;
}

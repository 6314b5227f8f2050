/* The bytes are stored, so their form never changes. They are texts, each ended by a NUL, and for each table hold:
 *   its identity;
 *   its kind, its separator, and the numbers of its columns, its rows of units and its rows;
 *   for each column, its use, and if it was read, for its decimal mark and its dates 0, or 1 more than their clues;
 *   the heading and the rows of units, whole; and of the other rows, the cells that were read.
 * A row is on the line after the last, unless a text that starts with LINE_MARK comes first and gives the difference.
 * So an extract is hardly ever larger than its source. */
#include "tables/extract.h"

#include <string.h>

#define LINE_MARK '\xFE' /* it is in no UTF-8 */

typedef struct {
    char *identity;
    Table *table;
    Grid *own_grid; /* of one that was read from bytes */
} Part;

struct Extract {
    GPtrArray *parts;
    GHashTable *parts_by_identity; /* GPtrArrays, since the columns that are named decide where the heading is */
};

static void part_free(void *data) {
    Part *part = data;
    table_free(part->table);
    grid_free(part->own_grid);
    g_free(part->identity);
    g_free(part);
}

Extract *extract_new(void) {
    Extract *extract = g_new(Extract, 1);
    *extract = (Extract){g_ptr_array_new_with_free_func(part_free),
                         g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref)};
    return extract;
}

void extract_free(Extract *extract) {
    g_hash_table_unref(extract->parts_by_identity);
    g_ptr_array_unref(extract->parts);
    g_free(extract);
}

static void add_part(Extract *extract, const char *identity, Table *table, Grid *own_grid) {
    Part *part = g_new(Part, 1);
    *part = (Part){g_strdup(identity), table, own_grid};
    g_ptr_array_add(extract->parts, part);
    if (!g_hash_table_contains(extract->parts_by_identity, identity))
        g_hash_table_insert(extract->parts_by_identity, part->identity, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(extract->parts_by_identity, identity), part);
}

void extract_add(Extract *extract, const char *identity, Table *table) { add_part(extract, identity, table, NULL); }

static Table *table_at(const GPtrArray *parts, size_t index) { return ((const Part *)parts->pdata[index])->table; }

Table *extract_find(const Extract *extract, const char *identity, const Grid *grid) {
    const GPtrArray *parts = g_hash_table_lookup(extract->parts_by_identity, identity);
    for (size_t i = 0; parts && i < parts->len; i++)
        if (table_grid(table_at(parts, i)) == grid)
            return table_at(parts, i);
    return NULL;
}

static bool has_columns(const Table *table, const char *const *columns, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t column = table_find_column(table, columns[i]);
        if (column == TABLE_NO_COLUMN || table_grid(table)->columns[column].kept_for != COLUMN_READ)
            return false;
    }
    return true;
}

Table *extract_seek(const Extract *extract, const char *identity, const char *const *columns, size_t count) {
    const GPtrArray *parts = g_hash_table_lookup(extract->parts_by_identity, identity);
    Table *best = NULL;
    for (size_t i = 0; parts && i < parts->len; i++) {
        Table *table = table_at(parts, i);
        if (has_columns(table, columns, count) &&
            (!best || grid_row(table_grid(table), 0)->line < grid_row(table_grid(best), 0)->line))
            best = table;
    }
    return best || !parts ? best : table_at(parts, 0);
}

static bool is_whole(const Table *table) {
    const Grid *grid = table_grid(table);
    for (size_t column = 0; column < grid->column_count; column++)
        if (table_use(table, column) != COLUMN_READ)
            return false;
    return (grid->kind == GRID_TEXT || grid->kind == GRID_QUERY) && !grid->lacks_lines &&
           grid->first_data_row + table_row_count(table) == grid_row_count(grid);
}

bool extract_is_whole(const Extract *extract) {
    for (size_t i = 0; i < extract->parts->len; i++)
        if (is_whole(table_at(extract->parts, i)))
            return true;
    return false;
}

static void put_text(GString *bytes, const char *text) { g_string_append_len(bytes, text, (gssize)strlen(text) + 1); }

static void put_number(GString *bytes, size_t number) {
    char text[VALUE_TEXT_SIZE];
    g_snprintf(text, sizeof text, "%zu", number);
    put_text(bytes, text);
}

/* A row with no cell has the mark in any case, so that each takes up some bytes. */
static void put_line(GString *bytes, uint32_t *last, uint32_t line, size_t cell_count) {
    if (line != *last + 1 || !cell_count)
        put_number(g_string_append_c(bytes, LINE_MARK), line - *last);
    *last = line;
}

static void put_columns(GString *bytes, const Table *table, GArray *read) {
    const Grid *grid = table_grid(table);
    for (size_t column = 0; column < grid->column_count; column++) {
        const GridColumn *facts = &grid->columns[column];
        put_number(bytes, table_use(table, column));
        if (table_use(table, column) != COLUMN_READ)
            continue;
        g_array_append_val(read, column);
        for (ClueKind kind = CLUES_DECIMAL; kind <= CLUES_DATE; kind++)
            put_number(bytes, facts->has_clues[kind] ? facts->clues[kind] + 1 : 0);
    }
}

static void put_table(GString *bytes, const Table *table) {
    const Grid *grid = table_grid(table);
    const size_t sizes[] = {grid->kind, (unsigned char)grid->separator, grid->column_count, grid->first_data_row - 1,
                            table_row_count(table)};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        put_number(bytes, sizes[i]);
    g_autoptr(GArray) read = g_array_new(FALSE, FALSE, sizeof(size_t));
    put_columns(bytes, table, read);
    uint32_t line = 0;
    for (size_t row = 0; row < grid->first_data_row; row++) {
        put_line(bytes, &line, grid_row(grid, row)->line, grid->column_count);
        for (size_t column = 0; column < grid->column_count; column++)
            put_text(bytes, grid_cell(grid, row, column));
    }
    for (size_t row = 0; row < table_row_count(table); row++) {
        put_line(bytes, &line, table_line(table, row), read->len);
        for (size_t i = 0; i < read->len; i++)
            put_text(bytes, table_cell(table, row, g_array_index(read, size_t, i)));
    }
}

GBytes *extract_write(const Extract *extract) {
    GString *bytes = g_string_new("");
    for (size_t i = 0; i < extract->parts->len; i++) {
        const Part *part = extract->parts->pdata[i];
        put_text(bytes, part->identity);
        put_table(bytes, part->table);
    }
    return g_string_free_to_bytes(bytes);
}

typedef struct {
    const char *at, *end;
    uint32_t line;
    bool is_damaged;
} Reader;

static const char *take_text(Reader *reader) {
    const char *text = reader->at, *nul = text < reader->end ? memchr(text, '\0', (size_t)(reader->end - text)) : NULL;
    reader->is_damaged |= !nul;
    reader->at = nul ? nul + 1 : reader->end;
    return nul ? text : "";
}

static size_t take_number(Reader *reader, size_t most) {
    guint64 number = 0;
    reader->is_damaged |= !g_ascii_string_to_unsigned(take_text(reader), 10, 0, most, &number, NULL);
    return number;
}

/* `columns` is NULL for a row that is whole. */
static void take_row(Reader *reader, Grid *grid, const GridColumn *columns, size_t count) {
    const char *start = reader->at;
    bool is_marked = reader->at < reader->end && *reader->at == LINE_MARK;
    reader->at += is_marked;
    reader->line += is_marked ? (uint32_t)take_number(reader, UINT32_MAX) : 1;
    for (size_t column = 0; column < count; column++) {
        const char *cell = columns && columns[column].kept_for != COLUMN_READ ? "" : take_text(reader);
        reader->is_damaged |= !g_utf8_validate(cell, -1, NULL);
        grid_add_cell(grid, cell, reader->is_damaged ? 0 : strlen(cell));
    }
    grid_end_row(grid, reader->line, 0);
    reader->is_damaged |= reader->at == start;
}

static GridColumn take_column(Reader *reader) {
    GridColumn column = {.kept_for = (ColumnUse)take_number(reader, COLUMN_READ)};
    for (ClueKind kind = CLUES_DECIMAL; column.kept_for == COLUMN_READ && kind <= CLUES_DATE; kind++) {
        size_t clues = take_number(reader, UINT16_MAX);
        column.has_clues[kind] = clues > 0;
        column.clues[kind] = clues > 0 ? (unsigned)clues - 1 : 0;
    }
    return column;
}

static Grid *take_grid(Reader *reader, const char *origin) {
    size_t most = (size_t)(reader->end - reader->at), width = 0;
    Grid *grid = grid_new((GridKind)take_number(reader, GRID_LAYER), origin);
    grid->is_extract = true;
    grid->separator = (char)take_number(reader, CHAR_MAX);
    size_t column_count = take_number(reader, most / 2);
    grid->first_data_row = 1 + take_number(reader, most);
    size_t row_count = grid->first_data_row + take_number(reader, most);
    g_autofree GridColumn *columns = g_new(GridColumn, column_count + 1);
    for (size_t i = 0; i < column_count; i++) {
        columns[i] = take_column(reader);
        width = columns[i].kept_for == COLUMN_READ ? i + 1 : width;
    }
    reader->line = 0;
    for (size_t row = 0; row < row_count && !reader->is_damaged; row++)
        take_row(reader, grid, row < grid->first_data_row ? NULL : columns,
                 row < grid->first_data_row ? column_count : width);
    for (size_t i = 0; i < grid->column_count; i++)
        grid->columns[i] = columns[i];
    return grid;
}

Extract *extract_read(GBytes *bytes, const char *origin) {
    Extract *extract = extract_new();
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    Reader reader = {.at = data, .end = size ? data + size : data};
    while (reader.at < reader.end && !reader.is_damaged) {
        const char *identity = take_text(&reader);
        Grid *grid = take_grid(&reader, origin);
        if (reader.is_damaged)
            grid_free(grid);
        else
            add_part(extract, identity, table_new(grid, NULL, true), grid);
    }
    return extract;
}

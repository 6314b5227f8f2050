/* The cells of a whole file, sheet, query or layer, which any number of tables share. Row 0 is the heading. */
#ifndef DB_GRID_H
#define DB_GRID_H

#include <glib.h>

#include "kernel/value.h"

#define GRID_MOST_BYTES ((size_t)900 << 20) /* the store keeps the file, and SQLite takes 1e9 bytes in a row */
#define GRID_AMBIGUOUS (SIZE_MAX - 1)
enum { GRID_MOST_TITLE_LINES = 10000, GRID_MOST_TITLE_BYTES = 1 << 20 };

typedef enum { GRID_TEXT, GRID_SHEET, GRID_QUERY, GRID_LAYER } GridKind;
typedef enum { CLUES_DECIMAL, CLUES_DATE, CLUE_KINDS } ClueKind;

typedef struct {
    uint32_t first_cell, line;
    uint32_t offset; /* in `source` */
} GridRow;

/* What is worked out for a column when it is first needed. */
typedef struct {
    GHashTable *rows_by_text; /* of GArrays of uint32_t */
    unsigned clues[CLUE_KINDS];
    bool has_clues[CLUE_KINDS];
    bool twin_sought;
} GridColumn;

typedef struct {
    GridKind kind;
    const char *origin; /* the file, or the source and its query; it outlives the grid */
    Location where;     /* of a query or a layer */
    const char *source; /* the delimited text, which outlives the grid */
    char separator;

    GString *texts; /* the cells, each with its NUL */
    GArray *cells;  /* uint32_t offsets in `texts` */
    GArray *rows;   /* GridRow, with one more for the row that is being built */
    size_t first_data_row;
    uint32_t doubtful_line;  /* of the first comment that looks like a named row; or 0 */
    uint32_t swallowed_line; /* the first within a quoted cell that looks like a row; or 0 */
    size_t column_count;
    GridColumn *columns;
    GHashTable *column_by_name, *column_by_folded_name;
    unsigned decimal_clues; /* of all the columns */
    bool has_decimal_clues;
    size_t located_row;
    GArray *cell_starts; /* uint32_t: where the cells of `located_row` are in its line; or NULL */
} Grid;

Grid *grid_new(GridKind kind, const char *origin);
/* Of an answer as db/rows.h lays it out. NULL if it is damaged. */
Grid *grid_from_answer(GBytes *answer, const char *origin, Location where);
void grid_free(Grid *grid);

/* The cell loses its padding. */
void grid_add_cell(Grid *grid, const char *text, size_t length);
/* Rows after the heading lose the empty cells at their end. False if the row was empty, and so was left out,
 * as no layer's feature is. */
bool grid_end_row(Grid *grid, uint32_t line, uint32_t offset);

static inline bool grid_has_lines(const Grid *grid) { return grid->kind == GRID_TEXT || grid->kind == GRID_SHEET; }
static inline size_t grid_row_count(const Grid *grid) { return grid->rows->len - 1; }
static inline const GridRow *grid_row(const Grid *grid, size_t row) { return &g_array_index(grid->rows, GridRow, row); }
static inline size_t grid_cell_count(const Grid *grid, size_t row) {
    return grid_row(grid, row + 1)->first_cell - grid_row(grid, row)->first_cell;
}
static inline const char *grid_cell(const Grid *grid, size_t row, size_t column) {
    if (column >= grid_cell_count(grid, row))
        return "";
    return grid->texts->str + g_array_index(grid->cells, uint32_t, grid_row(grid, row)->first_cell + column);
}

/* Less a leading `#`. */
const char *grid_heading(const Grid *grid, size_t column);
/* SIZE_MAX if there is none, and GRID_AMBIGUOUS if there are several. */
size_t grid_find_column(const Grid *grid, const char *name, bool in_any_case);
Location grid_location(Grid *grid, size_t row, size_t column);
/* Another column whose name differs only in letter case, and that has values only in rows where this one has none: the
 * first of them is `*row`. SIZE_MAX if there is none, or if it was sought before. */
size_t grid_seek_twin(Grid *grid, size_t column, size_t *row);
/* The data rows whose cell in the column is this text in any letter case, as uint32_t; or NULL. */
const GArray *grid_rows_with(Grid *grid, size_t column, const char *text);

#endif

/* The cells of a whole file, sheet, query or layer, which any number of tables share. Row 0 is the heading. */
#ifndef TABLES_GRID_H
#define TABLES_GRID_H

#include <glib.h>

#include "kernel/value.h"

#define GRID_MOST_BYTES ((size_t)900 << 20) /* the store may keep the file, and SQLite takes 1e9 bytes in a row */
#define GRID_AMBIGUOUS (SIZE_MAX - 1)
enum { GRID_MOST_TITLE_LINES = 10000, GRID_MOST_TITLE_BYTES = 1 << 20 };

/* Extracts store the values of GridKind, ColumnUse and the clues, so they never change. */
typedef enum { GRID_TEXT, GRID_SHEET, GRID_QUERY, GRID_LAYER } GridKind;
typedef enum { CLUES_DECIMAL, CLUES_DATE, CLUE_KINDS } ClueKind;

/* Why a row of delimited text may not be what its author meant. */
typedef enum {
    DOUBT_NONE,
    /* These matter only if a table takes the row. */
    DOUBT_HASH, /* it starts with `#`, as a name or a comment may */
    DOUBT_TEXT, /* it is a name with no other cells, or a remark */
    /* These matter to any table, since `where` cannot tell whose rows are misread. */
    DOUBT_TITLE,   /* it may be the heading, and the heading a title */
    DOUBT_HEADING, /* a second heading, with other columns */
    DOUBT_UNITS,   /* other units under a repeated heading */
    DOUBT_WIDE,
    DOUBT_NARROW,
    DOUBT_SEPARATOR,
    DOUBT_SPLIT_NUMBER,
    DOUBT_DITTO,
    DOUBT_OPEN_QUOTE,
} Doubt;

typedef struct {
    uint32_t first_cell, line;
    uint32_t offset; /* in `source` */
    Doubt doubt;
} GridRow;

typedef enum { COLUMN_UNUSED, COLUMN_GLANCED_AT, COLUMN_READ } ColumnUse;

/* What is worked out for a column when it is first needed. */
typedef struct {
    GHashTable *rows_by_text; /* of GArrays of uint32_t */
    unsigned clues[CLUE_KINDS];
    bool has_clues[CLUE_KINDS];
    bool twin_sought;
    ColumnUse kept_for; /* in an extract, which has the cells only of a column that was read */
} GridColumn;

typedef struct {
    GridKind kind;
    const char *origin; /* the file, or the source and its query; it outlives the grid */
    Location where;     /* of a query or a layer */
    const char *source; /* the delimited text, which outlives the grid; or NULL */
    char separator;
    bool is_extract;
    bool has_fixed_names; /* the user cannot name its columns, so `value` finds `value (cm)` too */
    bool lacks_lines;     /* the text has titles, comments or cells that no table can read */

    char *texts;     /* the cells, each with its NUL */
    uint32_t *cells; /* offsets in `texts` */
    size_t text_size, text_room, cell_count, cell_room;
    GArray *rows; /* GridRow, with one more for the row that is being built */
    size_t first_data_row;
    GArray *misread_rows; /* uint32_t: those with a doubt that matters to any table; or NULL */
    size_t column_count;
    GridColumn *columns;
    GHashTable *column_by_name, *column_by_folded_name;
    unsigned decimal_clues; /* of all the columns */
    bool has_decimal_clues;
    size_t located_row;
    GArray *cell_starts; /* uint32_t: where the cells of `located_row` are in its line; or NULL */
} Grid;

Grid *grid_new(GridKind kind, const char *origin);
/* Of an answer as tables/rows.h lays it out. NULL if it is damaged. */
Grid *grid_from_answer(GBytes *answer, const char *origin, Location where);
void grid_free(Grid *grid);

/* The cell loses its padding. */
void grid_add_cell(Grid *grid, const char *text, size_t length);
/* Rows after the heading lose the empty cells at their end. False if the row was empty, and so was left out,
 * as no layer's feature and no row of an extract is. */
bool grid_end_row(Grid *grid, uint32_t line, uint32_t offset);
/* Takes out the rows that are marked in `drop`, which has a flag for each. No index may have been built. */
void grid_drop_rows(Grid *grid, const bool *drop);

static inline bool grid_has_lines(const Grid *grid) { return grid->kind == GRID_TEXT || grid->kind == GRID_SHEET; }
static inline size_t grid_row_count(const Grid *grid) { return grid->rows->len - 1; }
static inline const GridRow *grid_row(const Grid *grid, size_t row) { return &g_array_index(grid->rows, GridRow, row); }
static inline void grid_doubt(Grid *grid, size_t row, Doubt doubt) {
    g_array_index(grid->rows, GridRow, row).doubt = doubt;
}
static inline size_t grid_cell_count(const Grid *grid, size_t row) {
    return grid_row(grid, row + 1)->first_cell - grid_row(grid, row)->first_cell;
}
static inline const char *grid_cell(const Grid *grid, size_t row, size_t column) {
    if (column >= grid_cell_count(grid, row))
        return "";
    return grid->texts + grid->cells[grid_row(grid, row)->first_cell + column];
}

/* The first cell that is not empty. */
size_t grid_first_filled(const Grid *grid, size_t row);
/* Less a leading `#`. */
const char *grid_heading(const Grid *grid, size_t column);
/* SIZE_MAX if there is none, and GRID_AMBIGUOUS if there are several. */
size_t grid_find_column(const Grid *grid, const char *name, bool in_any_case);
Location grid_location(Grid *grid, size_t row, size_t column);
/* Another column whose name differs only in letter case, and that has values only in rows where this one has none: the
 * first of them is `*row`. SIZE_MAX if there is none, or if it was sought before. */
size_t grid_seek_twin(Grid *grid, size_t column, size_t *row);
/* The text without what a slip changes: letter case, spaces, unseen marks, the width of letters, and a final `.` or
 * `.0`. Free it with g_free(). */
char *grid_loose_text(const char *text);
/* The data rows whose cell in the column is loosely this text, as uint32_t; or NULL. */
const GArray *grid_rows_with(Grid *grid, size_t column, const char *text);

/* Whether a cell starts as a number does, perhaps with a unit, or as part of a date or a code. */
static inline bool grid_cell_is_number(const char *cell) {
    while (*cell == '+' || *cell == '-' || *cell == '.' || *cell == ',')
        cell++;
    return g_ascii_isdigit(*cell);
}
bool grid_row_has_number(const Grid *grid, size_t row);
/* The columns up to the last that has a name. */
size_t grid_named_columns(const Grid *grid);

#endif

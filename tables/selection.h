/* The rows of a grid that a model takes, by its keys `where` and `skip`. */
#ifndef TABLES_SELECTION_H
#define TABLES_SELECTION_H

#include "base/diagnostics.h"
#include "tables/grid.h"

/* A text, and the place at which the model gives it. */
typedef struct {
    const char *text;
    Location where;
    size_t column; /* of a filter: each cell of this column must be the text */
} RowTest;

typedef struct {
    const RowTest *filters, *skips;
    size_t filter_count, skip_count;
    size_t key;      /* the column that names a row; where that is empty, the first cell that is not does */
    bool named_rows; /* that column holds names, and not dates or numbers */
    bool has_keys, states_heading, as_written;
} Selection;

/* Sets `*rows` to the grid's rows that are taken, as uint32_t, or to NULL for all its data rows. The time goes with
 * their number. False after reporting a row that may be lost or misread. */
bool selection_apply(Grid *grid, Diagnostics *diagnostics, const Selection *selection, GArray **rows);

#endif

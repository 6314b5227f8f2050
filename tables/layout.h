/* Tells the rows of data under a heading from units, comments, further headings and closing lines of text. */
#ifndef TABLES_LAYOUT_H
#define TABLES_LAYOUT_H

#include "tables/grid.h"

#define HEADING_SOUGHT 0
#define HEADING_NONE UINT32_MAX /* the columns go by number from 1 */

/* What a model says of a file. */
typedef struct {
    const char *const *names; /* of columns; at least one */
    size_t count;
    const char *key;  /* the one of them that tells the rows apart; NULL for the file's first column */
    bool named_rows;  /* that column holds names, and not numbers or dates */
    uint32_t heading; /* its line, or one of the two above */
    bool holds_rules; /* its cells are conditions and formulas, so none can be told from a unit or a name */
} Wanted;

/* Of a whole file or sheet. It sets `first_data_row`, drops what is plainly no row, and marks what may be none. */
void layout_sort_rows(Grid *grid, Wanted wanted);

#endif

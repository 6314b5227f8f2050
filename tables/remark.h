/* Whether a line at the end of a table is a remark, such as `END OF DATA`, or a row. */
#ifndef TABLES_REMARK_H
#define TABLES_REMARK_H

#include "tables/grid.h"

typedef enum {
    REMARK_ROW,
    REMARK_NAME, /* a row that is a name alone */
    REMARK_EITHER,
    REMARK_TEXT,
} Remark;

/* `key` is the column that tells the rows apart: by names if `named_rows`, and otherwise by dates or numbers. */
Remark remark_judge(const Grid *grid, size_t row, size_t key, bool named_rows);

#endif

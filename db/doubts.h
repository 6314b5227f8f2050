/* Signs that delimited text was not split as its author meant. */
#ifndef DB_DOUBTS_H
#define DB_DOUBTS_H

#include "db/delimited.h"

/* Of a whole file or sheet. It warns of what may be misread, and is false after reporting an error. */
bool doubts_check(Grid *grid, Diagnostics *diagnostics, Wanted wanted);
bool doubts_row_has_number(const Grid *grid, size_t row);

#endif

/* Signs that a row of delimited text was not split as its author meant, and the refusals that they lead to. */
#ifndef TABLES_CSV_CHECKS_H
#define TABLES_CSV_CHECKS_H

#include "base/diagnostics.h"
#include "tables/grid.h"

/* Of a whole file or sheet whose rows are sorted. It marks the rows, and lists the grid's `misread_rows`. */
void csv_checks_find(Grid *grid);
/* Whether the row seems parted by another mark than the heading. With `before_number`, one that a number follows. */
bool csv_checks_has_other_separator(const Grid *grid, size_t row, bool before_number);
/* Reports the doubt of a row that is called `name`. Without `has_keys` its advice names none. Always false. */
bool csv_checks_report(Grid *grid, Diagnostics *diagnostics, size_t row, const char *name, bool has_keys);

#endif

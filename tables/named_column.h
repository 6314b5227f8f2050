/* What can be wrong with a column that a model names. */
#ifndef TABLES_NAMED_COLUMN_H
#define TABLES_NAMED_COLUMN_H

#include "base/diagnostics.h"
#include "tables/grid.h"

/* For a model that needs more of a query's answer than the store has. */
#define QUERY_ADVICE "ask the query afresh with resume --model"

/* The one column of this name, in any letter case if none matches exactly. Otherwise SIZE_MAX, after reporting at
 * `where` with the columns that there are. */
size_t named_column_need(const Grid *grid, Diagnostics *diagnostics, const char *name, Location where);
/* False after reporting that some features of a layer spell the column's name in another letter case. */
bool named_column_check_twin(Grid *grid, Diagnostics *diagnostics, size_t column, Location where);
/* Of an extract. Always false. */
bool named_column_report_withheld(const Grid *grid, Diagnostics *diagnostics, size_t column, Location where);

#endif

/* Rows of totals in the table of an `each`, which as objects would count everything twice. */
#ifndef MODEL_TREE_TOTALS_H
#define MODEL_TREE_TOTALS_H

#include "tables/table.h"

/* Reports each such row, by its name in `name_column`. */
void totals_refuse(const Table *table, size_t name_column, Diagnostics *diagnostics);

#endif

/* The columns that complete a table's dates though the model does not name them. Each is TABLE_NO_COLUMN if there is
 * none. */
#ifndef TABLES_TIME_NEIGHBOURS_H
#define TABLES_TIME_NEIGHBOURS_H

#include "tables/table.h"

/* Clock times beside the dates, or anywhere under a heading such as `time`. The column `values` is not such. */
size_t time_neighbours_clock(const Table *table, size_t dates, size_t values);
/* The name of each row's zone. */
size_t time_neighbours_zone(const Table *table, size_t values);

#endif

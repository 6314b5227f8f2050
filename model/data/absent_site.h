/* Tells a site that has no measurements from one whose rows `where` has missed. */
#ifndef MODEL_DATA_ABSENT_SITE_H
#define MODEL_DATA_ABSENT_SITE_H

#include "model/model.h"
#include "tables/table.h"

/* `table` has no rows, and `where` is the map that chose them. False after reporting a sign of a slip. What the store
 * keeps of the table has no other rows, and so gives no such sign. */
bool absent_site_check(Model *model, const Table *table, const Node *where, const char *row_name);

#endif

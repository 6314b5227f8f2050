/* Which column of a table sets which resource of the objects that `each` makes of its rows. */
#ifndef MODEL_TREE_COLUMNS_H
#define MODEL_TREE_COLUMNS_H

#include "model/tree/each_rows.h"
#include "model/tree/tree.h"

typedef struct Columns Columns;

/* The rows must outlive it. */
Columns *columns_new(Model *model, const TreeFormulas *formulas, EachRows *rows);
void columns_free(Columns *columns);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Columns, columns_free)

/* The row's cell for this resource, spelt as in a model; NULL if it has none. Call it for each of a row's resources in
 * turn. */
const Node *columns_setting(Columns *columns, size_t row, Members resources, const Member *resource);

#endif

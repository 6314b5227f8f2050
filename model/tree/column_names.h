/* Which heading of a table names which resource, for `each`. */
#ifndef MODEL_TREE_COLUMN_NAMES_H
#define MODEL_TREE_COLUMN_NAMES_H

#include "model/model.h"
#include "model/tree/tree.h"
#include "tables/table.h"

typedef struct ColumnNames ColumnNames;

/* `spec` is the map under `each`. The table must outlive it. */
ColumnNames *column_names_new(Model *model, const TreeFormulas *formulas, const Node *spec, const Table *table);
void column_names_free(ColumnNames *names);

/* The column that sets one of these resources, or TABLE_NO_COLUMN. It reports a heading that nearly names it. */
size_t column_names_find(ColumnNames *names, Members resources, const Member *resource);
/* Whether the column sets any of them. */
bool column_names_is_taken(ColumnNames *names, Members resources, size_t column);

/* A name made of any text: other characters become `_`, and a leading digit gets an `n`. Free it with g_free(). */
char *column_names_make_name(const char *text);

#endif

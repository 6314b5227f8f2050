/* A roster is the rows that `each` and `geometry` read, alike from a table, a query or a map layer. */
#ifndef MODEL_TREE_EACH_ROWS_H
#define MODEL_TREE_EACH_ROWS_H

#include "model/model.h"
#include "tables/table.h"

typedef struct EachRows EachRows;

/* `spec` has `file`, or `source` and `query`; `row_name` is what `{name}` stands for, or NULL. NULL after reporting. */
EachRows *each_rows_open(Model *model, const Node *spec, const char *row_name);
void each_rows_close(EachRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EachRows, each_rows_close)

/* The map that it was opened with. */
const Node *each_rows_spec(const EachRows *rows);
/* The rows, or the features' attributes. The roster owns it. */
const Table *each_rows_table(const EachRows *rows);
/* '.' or ','; or 0 after reporting. */
char each_rows_decimal_mark(EachRows *rows, size_t column);
/* The column that `name` names. If there is none it reports so, and gives TABLE_NO_COLUMN. */
size_t each_rows_need_column(const EachRows *rows, const Node *name);

/* Whether the row is a feature, or has something in the columns that give its place. */
bool each_rows_has_geometry(const EachRows *rows, size_t row);
/* Reads that for the object, or reports what is wrong with it. */
void each_rows_place(EachRows *rows, size_t row, TreeObject *object);
/* Reports that the map has just refused the geometry of this object. */
void each_rows_report_geometry(Model *model, const TreeObject *object, Location where);

#endif

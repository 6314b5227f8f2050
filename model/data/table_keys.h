/* The keys that say where a table lies in its file, and which of its rows a model takes. */
#ifndef MODEL_DATA_TABLE_KEYS_H
#define MODEL_DATA_TABLE_KEYS_H

#include "model/data/table_file.h"
#include "tables/layout.h"

typedef struct {
    TableRequest request;
    GridKind kind;
    Location where;          /* of the file's name or the query */
    const char *option;      /* `sheet` or `encoding`; or NULL */
    char separator;          /* or 0 */
    Wanted wanted;           /* the request's columns, and then those of `where` */
    GArray *filters, *skips; /* RowTest, without their columns */
    char *identity;          /* the same for keys that choose the same rows. It is stored, so its form never changes. */
} TableKeys;

/* NULL after reporting. */
TableKeys *table_keys_read(Model *model, TableRequest request, GridKind kind);
void table_keys_free(TableKeys *keys);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TableKeys, table_keys_free)

/* As selection_apply(). It reports the columns that the grid lacks. */
bool table_keys_select(Model *model, const TableKeys *keys, Grid *grid, GArray **rows);

#endif

/* What series and tables have in common. */
#ifndef MODEL_DATA_COLUMN_H
#define MODEL_DATA_COLUMN_H

#include "db/table.h"
#include "model/model.h"

typedef struct {
    bool made;
    const void *result; /* NULL after an error */
} DataMemo;

/* Where to keep what these keys give for this `use`, so that the objects of a type share it. It lives as long as the
 * model. */
DataMemo *data_memo(Model *model, const Node *spec, const char *row_name, const char *use);

/* The name in a heading, to g_free(). From `flow (L/s)`, `flow [L/s]` or `flow, L/s` it also takes the unit. */
char *data_column_split_heading(Model *model, const char *heading, const char **unit);
/* The column's cell in the row of units, without its brackets; or "". */
const char *data_column_unit_row(Model *model, const Table *table, size_t column);
typedef enum { UNITS_UNKNOWN, UNITS_EQUAL, UNITS_OF_OTHER_SIZES, UNITS_OF_OTHER_KINDS } UnitMatch;
/* UNITS_UNKNOWN if either text is empty or no unit. */
UnitMatch data_column_match_units(Model *model, const char *first, const char *second);
/* Warns if its heading or a row of units gives the column another scale than `unit`, in which it is read. */
void data_column_check_unit(Model *model, const Table *table, size_t column, const char *unit, Location where);

/* A cell's number in `unit`. It may end in that unit, or be a percentage. */
bool data_column_number(Model *model, const char *cell, char mark, const char *unit, double *number);
/* `true` or `false` for the ways in which people and databases write them; any other cell as it is. */
const char *data_column_flag(const char *cell);
/* The word that the cell is, or else the only one that it is in another letter case; otherwise the cell. */
const char *data_column_word(const char *cell, const char *const *words, size_t count);
/* Whichever of those two suits the type. */
const char *data_column_respell(const char *cell, const ValueType *type);

#endif

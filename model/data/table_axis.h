/* A column of one of the model's `tables`, as `x` or `y` names it. */
#ifndef MODEL_DATA_TABLE_AXIS_H
#define MODEL_DATA_TABLE_AXIS_H

#include "model/data/number_column.h"

typedef struct {
    const Node *name;
    const char *unit_text; /* "" if there is none */
    const Unit *unit;
    size_t column;
    NumberColumn numbers;
    double *values; /* with room for each row */
    bool rising;    /* y only: it may not fall as x grows */
} TableAxis;

/* These are false after reporting. */
/* `COLUMN` or `COLUMN as UNIT`. */
bool table_axis_read(Model *model, const Member *member, const char *key, const char *row_name, TableAxis *axis);
/* With no `as`, the axis takes the unit that the file states, and that of a column of units if `is_free`. */
bool table_axis_open(Model *model, const Node *spec, const Table *table, TableAxis *axis, bool is_free);
/* NaN if the cell has no value. */
bool table_axis_cell(TableAxis *axis, size_t row, double *number);

#endif

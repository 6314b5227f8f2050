/* From the cells of a column to numbers in a known unit, alike for series, tables, `each` and answers. */
#ifndef MODEL_DATA_NUMBER_COLUMN_H
#define MODEL_DATA_NUMBER_COLUMN_H

#include "model/data/no_value.h"
#include "model/data/stated_unit.h"

typedef struct {
    const Node *spec; /* the keys of the file; NULL for an answers file */
    const Table *table;
    size_t column;
    char mark;          /* the decimal mark */
    const char *wanted; /* the unit that the model gives the numbers; NULL if it takes the file's */
    const char *cure;   /* the advice for a unit that cannot be used */
    size_t unit_column; /* from number_column_find_units(), or TABLE_NO_COLUMN */

    size_t
        name_length; /* of an element's name such as `mass[mg]` at the start of the heading, which is no unit; or 0 */

    bool overrules_file; /* the numbers are in `wanted`, whatever the file says */
    bool keeps_unit;     /* leave the numbers in the file's unit if it has only one, and let that be an amount */
    bool shares_units;   /* a row's unit may be meant for another column; see number_column_check_row() */
    bool mixes_rows;     /* other rows are for other resources */
    bool takes_limits;   /* a cell may be `<0.5` */
} NumberRequest;

/* All that it points to lives as long as the model, but for the table. */
typedef struct {
    NumberRequest request;
    NoValue codes;
    StatedUnit stated;     /* by the heading or a row of units */
    const char *unit_text; /* of the numbers that it gives; NULL if neither the model nor the file has a unit */
    const Unit *unit;
    bool is_amount;       /* that unit is `wanted` times a time */
    bool takes_row_units; /* some row of the column of units fits */
    bool has_other_unit;  /* some row of the column of units is not in the unit that an empty cell would mean */
} NumberColumn;

typedef struct {
    double value;   /* in the column's unit; NaN for none */
    double written; /* the number in the cell */
    bool is_below_limit;
    bool is_likely_code; /* the caller takes it if a `range` includes it, and otherwise calls no_value_refuse() */
} NumberCell;

/* The column that gives each row's unit for this one, or TABLE_NO_COLUMN. No column that `spec` names is such. */
size_t number_column_find_units(const Node *spec, const Table *table, size_t column);
/* Whether that is the one column of units for the whole table, and not that of a single column. */
bool number_column_is_shared(const Table *table, size_t units);

/* These are false after reporting. */
bool number_column_open(NumberColumn *column, Model *model, NumberRequest request);
bool number_column_read(NumberColumn *column, size_t row, NumberCell *cell);
/* Of the columns that share a column of units, at least one must be able to take this row's. */
bool number_column_check_row(NumberColumn *const *columns, size_t count, size_t row);

#endif

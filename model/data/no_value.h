/* The codes that stand for no value in a table: those that `missing` lists, and the usual ones that it should. */
#ifndef MODEL_DATA_NO_VALUE_H
#define MODEL_DATA_NO_VALUE_H

#include "model/model.h"
#include "tables/table.h"

/* The codes of one column. All that it points to lives as long as the model, but for the table. */
typedef struct {
    Model *model;
    const Node *spec; /* NULL for an answers file, which has no keys */
    const Table *table;
    size_t column;
    const char **texts;
    double *numbers; /* the same codes, or NaN */
    size_t count;
    bool takes_usual_codes; /* the model says that they are values */
    bool has_extremes;
    double lowest, highest; /* of the column's numbers that are no codes */
} NoValue;

/* `spec` is the map that may have `missing`. False after reporting. */
bool no_value_open(NoValue *codes, Model *model, const Node *spec, const Table *table, size_t column);
/* Whether the cell is empty, `NA` or listed. */
bool no_value_is_text(const NoValue *codes, const char *cell);
bool no_value_is_number(const NoValue *codes, double number);
/* Whether a number that is not listed looks like a code all the same. `mark` is the column's decimal mark. */
bool no_value_is_likely(NoValue *codes, double number, char mark);
/* Reports such a cell. Always false. */
bool no_value_refuse(const NoValue *codes, size_t row);
/* Whether it is one of the usual codes, and not one that is often a true value. */
bool no_value_is_surely_code(double number);

#endif

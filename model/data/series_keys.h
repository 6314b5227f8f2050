/* The keys under a resource's `data`, checked. */
#ifndef MODEL_DATA_SERIES_KEYS_H
#define MODEL_DATA_SERIES_KEYS_H

#include "model/data/resample.h"
#include "tables/samples.h"
#include "tables/times.h"

/* It ends with NULL. */
extern const char *const DATA_KEYS[];

typedef enum { DUPLICATES_REFUSED, DUPLICATES_MEAN, DUPLICATES_LAST } Duplicates;

/* `{name}` is filled in. All that it points to lives as long as the model. */
typedef struct {
    const Node *data;
    const char *row_name;
    const ValueType *type;
    bool is_gridded; /* model/data/gridded.h then judges the columns and the unit */

    const Node *columns[1 + TIMES_MOST_COLUMNS]; /* the value's, which a query may leave NULL, and then the time's */
    size_t time_count;
    const char *format;
    GTimeZone *zone;
    Duration shift;

    const char *unit; /* of the column, or NULL if the key is absent */
    bool total, mean, repeat;
    Resampling resample;
    double below_limit; /* or NaN */
    Duplicates duplicates;
    GapRule gaps;
    const Node *gap_node;
    double gap_value; /* in the column's unit */
} SeriesKeys;

/* Fills in the rest, given `data`, `row_name`, `type`, `is_gridded` and `shift`. False after reporting. */
bool series_keys_read(Model *model, SeriesKeys *keys);
/* Sets `gap_value`, once the column's unit is known. False after reporting. */
bool series_keys_read_gap_value(Model *model, SeriesKeys *keys, const char *unit);

#endif

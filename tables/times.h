/* The times of a table's rows, in the model's zone. */
#ifndef TABLES_TIMES_H
#define TABLES_TIMES_H

#include "tables/table.h"

enum { TIMES_MOST_COLUMNS = 6 };

typedef struct {
    size_t columns[TIMES_MOST_COLUMNS]; /* a stamp; a date and a time of day; or year, month, day, hour and so on */
    size_t column_count;
    const char *format; /* a strptime pattern, or NULL */
    bool takes_format;  /* whether messages may advise that key, and `zone` */
    GTimeZone *zone;    /* of stamps that state none; NULL for that in the heading, or else the model's */
    Time model_zone;
    Time near_from, near_to; /* years of two digits lie as near to this span as they can */

    bool takes_neighbours; /* a column of zones counts, unless it is `value_column` */
    bool takes_clock;      /* so does one of clock times, if the dates have none */
    size_t value_column;

    /* If it is set, a cell for which it holds gives TIME_NONE, and is no error. */
    bool (*is_missing)(const void *context, const char *cell);
    const void *context;

    bool *month_ends; /* if it is set, it is told for each row whether its date is written as the last of a month */
} TimeColumns;

/* A time for each row, to g_free(). NULL after reporting, or if there are no rows. */
Time *times_read(const Table *table, Diagnostics *diagnostics, const TimeColumns *columns);

/* A cell's date as a model spells it, to g_free(). NULL after reporting. */
char *times_respell(const Table *table, Diagnostics *diagnostics, size_t row, size_t column);

#endif

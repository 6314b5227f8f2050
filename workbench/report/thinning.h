/* Picks the rows of a series that a picture of it needs. A value of NaN begins a gap. */
#ifndef WORKBENCH_REPORT_THINNING_H
#define WORKBENCH_REPORT_THINNING_H

#include "db/store/results.h"

typedef enum {
    KEEP_ALL,
    KEEP_CHANGES, /* the first and last row of each stretch of equal values */
    KEEP_EXTREMES /* from one stop up to and with the next: the lowest, the highest and the last row */
} Keeping;

enum { ROWS_PER_STOP = 3 };

/* Give it the first four, and zeros. */
typedef struct {
    Keeping keeping;
    const Time *stops, *stops_end; /* rising */
    GArray *kept;                  /* of StoredSample; it is appended to */
    bool started;
    StoredSample low, high, last;
} Thinner;

void thinner_add(Thinner *thinner, StoredSample row);
void thinner_finish(Thinner *thinner);

/* A tally for the period from each stop to the next. Give it the first three. */
typedef struct {
    const Time *stops;
    Tally *tallies;
    size_t count, current;
} PeriodTallies;

/* Shares a value out among the periods in which it holds. Rows come in the order of time. */
void period_tallies_add(PeriodTallies *periods, StoredSample row, Time until);

/* `from`, `to`, and the ticks between of the finest round period that gives at most `most` in all and is no shorter
 * than `least`. An array of Time. */
GArray *thinning_stops(Time from, Time to, Time least, size_t most, Duration *period);

#endif

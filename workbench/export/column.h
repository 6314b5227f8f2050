/* One resource of an export: its rows as they are, or one for each period. */
#ifndef WORKBENCH_EXPORT_COLUMN_H
#define WORKBENCH_EXPORT_COLUMN_H

#include "db/store/results.h"

typedef enum { BY_MEAN, BY_TOTAL, BY_MIN, BY_MAX, BY_LAST } Statistic;

/* Periods count from the run's `start`. */
typedef struct {
    Duration period;
    Statistic by;
    bool partial; /* gives the total of a period even where data is missing in it */
} Coarsening;

/* The stretch of a run that is exported: `from <= t < to`. TIME_NONE and TIME_NEVER leave an end open. */
typedef struct {
    Time from, to;
} ExportSpan;

typedef struct {
    uint32_t resource;
    const char *path;
    ValueType type;        /* of what it gives: the mean of a flag is a number, and a total has its own unit */
    int64_t gap_periods;   /* so far: those in which the resource had no value for some of the time, or for all */
    bool is_instantaneous; /* its values last for an instant only */

    Time lapse; /* when the value that it last gave ends, unless another comes first */

    /* The rest is its own. */
    ExportSpan span;
    bool has_begun;
    const Results *results;
    const Coarsening *coarsening;
    Cursor *cursor;
    const StoredSample *samples;
    size_t sample_count;
    char *total_unit;
    Time total_time; /* the time that was taken out of the unit */
    int64_t period;  /* the next to give */
    StoredSample held;
    Time held_until;
} Column;

/* Why a resource has no such statistic, or NULL if it has. */
const char *column_refusal(const StoredResource *resource, Statistic by);

/* Whether it skips a period with a gap. A total without the missing data would be too low; what a timed process does
 * not write, before its `from` or after its `to`, is not missing. */
bool column_skips_gaps(const Column *column);

/* `coarsening` is NULL for the rows as they are. A value in force at the span's `from` is given at that time, and a
 * period is cut short at either end of the span. `results->limit` must not lie past the span. It reads about `batch`
 * rows ahead. */
Column column_open(const Results *results, uint32_t resource, const Coarsening *coarsening, ExportSpan span,
                   size_t batch);
/* False at the end, or on a failure. A period with no value at all is skipped. */
bool column_next(Column *column, StoredSample *sample);
/* False if a read failed: see store_error(). */
bool column_close(Column *column);

#endif

/* The rows of a time series on their way to the kernel: their order, spacing, repeats and gaps. */
#ifndef TABLES_SAMPLES_H
#define TABLES_SAMPLES_H

#include <glib.h>

#include "kernel/time.h"

enum { SAMPLES_MOST = 50000000 };
#define SAMPLE_NO_ROW UINT32_MAX

/* Samples are kept in a GArray. */
typedef struct {
    Time time;
    double value; /* NaN if it is missing */
    uint32_t row; /* in the table, or SAMPLE_NO_ROW for one that fills a gap */
} Sample;

static inline Sample *samples_at(const GArray *samples, size_t index) { return &g_array_index(samples, Sample, index); }

/* By time, then by row. */
void samples_sort(GArray *samples);
/* Leaves one of the sorted samples for each time: the mean of those that have a value, or the last of them. */
void samples_merge(GArray *samples, bool mean);
/* Months take the last days of months to last days. */
void samples_shift(GArray *samples, Duration shift);

typedef struct {
    Duration step; /* the commonest interval; zero if there is none */
    bool month_ends;
    size_t stray; /* the first sample that is not a multiple of the step after the one before it; or 0 */
} Spacing;

/* The rest take sorted samples with distinct times. */
Spacing samples_spacing(const GArray *samples);
/* The longest interval that is about one step, such as the day of 25 hours when summer time ends. */
Duration samples_longest_usual_step(const GArray *samples, Spacing spacing);
Time spacing_add(Spacing spacing, Time time, int64_t count);

/* Leaves out the samples with no value that lie between the steps of the others, as a logger's events do. `interval` is
 * the step that the values are known to have, or zero. */
void samples_drop_events(GArray *samples, Duration interval);
/* 29 February is dropped, or copied from the 28th, as in a repeat. */
void samples_shift_years(GArray **samples, int years);
/* Moves samples that lie within days of the ends of periods of this many months to the starts of those periods. */
void samples_move_to_period_starts(GArray *samples, int months);

/* Repeats them by whole years, from well before `start` until `end`. False if they would pass SAMPLES_MOST. */
bool samples_repeat(GArray **samples, Spacing spacing, Time start, Time end);

typedef enum { GAPS_LEFT, GAPS_HOLD, GAPS_LINEAR, GAPS_NUMBER } GapRule;

/* Fills the missing steps between samples that have a value, before `end`. False if they would pass SAMPLES_MOST. */
bool samples_fill(GArray **samples, Spacing spacing, GapRule rule, double number, Time end);

#endif

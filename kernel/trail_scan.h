/* Reading a trail mark by mark: for a percentile, and for a criterion with `per`. */
#ifndef KERNEL_TRAIL_SCAN_H
#define KERNEL_TRAIL_SCAN_H

#include "kernel/trail.h"

typedef struct {
    Time from, until;
    double lead; /* what held from `lead_from` until the first mark, or NaN */
    Time lead_from;
    bool takes_last_instant; /* a mark at `until` counts for the lowest and the highest */
    double share;            /* of a percentile */
    bool moves_on;           /* a later span will share much of this one */
} TrailSpan;

/* A total comes as a steady level, so that folding changes none of its bits. */
Recollection trail_scan(const Trail *trail, TrailState *state, const TrailSpan *span);
/* The last value at or before `time`, lapsed or not; or NaN. */
double trail_last_value(const TrailState *state, Time time);

/* When the period begins that holds `time`, which is not before the first. */
Time trail_period_begin(const Trail *trail, Time time);
/* Leaves a few marks for each period that has ended, if those can say all that is read of it. */
void trail_fold(const Trail *trail, TrailState *state);
/* What `prev` gives if the writes up to `time` count. */
Recollection trail_counted_back(const Trail *trail, const TrailState *state, Time time);

#endif

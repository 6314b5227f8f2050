/* The part of a resource's past that a window, a lag or `history` reads.
 *
 * A mark holds until the next one, and the last until `lapse`. A mark of NaN is a hole. A window of fixed length is two
 * stacks: each of the first `split` marks has the summary from itself to `split`, and `back` sums up the closed marks
 * after that. Nothing is ever subtracted, so nothing drifts, and each mark is summed twice at most. A window with no
 * length keeps only its last mark, and `back` since the last restart. In a trail `by_period`, a row makes a mark at the
 * time of the row before it, and `lapse` is the time of the last row. A percentile needs every mark of its window, and
 * a trail with `per` keeps them from the start: kernel/trail_scan.h reads those. */
#ifndef KERNEL_TRAIL_H
#define KERNEL_TRAIL_H

#include "kernel/plan.h"

typedef struct {
    Time time;
    double value, onward;
} Mark;

typedef struct {
    Mark *ring;
    size_t head, count, capacity, split;
    Time lapse;
    double back;
    double lost;                 /* with no length: what rounding took from `back` */
    Time since;                  /* with no length: where the window begins */
    Time hole;                   /* with no length: its first hole, or TIME_NEVER */
    struct SortedWindow *sorted; /* of a long percentile: kernel/sorted_window.h */
} TrailState;

typedef struct {
    double value; /* a total is in value * microseconds */
    Time from;    /* where the window begins once it is cut, or when the lagged value was written */
    bool empty;   /* there is no past to read */
    bool steady;  /* a window that holds a single value, which is then `level` */
    double level;
    Time hole; /* the first time without a value, or TIME_NEVER */
} Recollection;

void trail_open(const Trail *trail, TrailState *state, Time since);
void trail_close(TrailState *state);
/* Times rise from one call to the next. */
void trail_add(const Trail *trail, TrailState *state, Time time, double value, Time lapse);
void trail_restart(const Trail *trail, TrailState *state, Time now);
Recollection trail_window(const Trail *trail, TrailState *state, Time now);
/* Lengthens a window at its beginning, by a value that held from `from` to `until`. */
void trail_prepend(const Trail *trail, Recollection *past, double value, Time from, Time until);
Recollection trail_lag(const Trail *trail, const TrailState *state, Time now);

static inline Mark *trail_mark(const TrailState *state, size_t index) {
    return &state->ring[(state->head + index) & (state->capacity - 1)];
}
/* The last mark at or before `time`, or else the first. It is nearly always among the oldest. */
static inline size_t trail_find_mark(const TrailState *state, Time time) {
    size_t low = 0, step = 1;
    for (; low + step < state->count && trail_mark(state, low + step)->time <= time; step *= 2)
        low += step;
    while (step /= 2)
        if (low + step < state->count && trail_mark(state, low + step)->time <= time)
            low += step;
    return low;
}
/* For restoring: appends a mark as it is, and afterwards works out the summaries for the saved `split`. */
void trail_append(TrailState *state, Time time, double value);
void trail_summarise(const Trail *trail, TrailState *state);

static inline bool trail_is_window(const Trail *trail) { return trail->kind <= TRAIL_HIGHEST; }
static inline bool trail_has_per(const Trail *trail) { return !duration_is_zero(trail->per); }
static inline bool trail_is_open_ended(const Trail *trail) {
    return trail_is_window(trail) && duration_is_zero(trail->length) && !trail_has_per(trail);
}

#endif

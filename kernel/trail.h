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

#include <math.h>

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
    double lost;    /* with no length: what rounding took from `back` */
    Time since;     /* with no length: where the window begins */
    Time hole;      /* with no length: its first hole, or TIME_NEVER */
    TrailKind kind; /* this and the next are copies from the plan */
    Time length;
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

static inline double trail_nothing(TrailKind kind) {
    return kind == TRAIL_TOTAL ? 0 : kind == TRAIL_LOWEST ? INFINITY : -INFINITY;
}

/* A hole on either side gives NaN. */
static inline double trail_combine(TrailKind kind, double a, double b) {
    if (kind == TRAIL_TOTAL || isunordered(a, b))
        return a + b;
    if (kind == TRAIL_LOWEST)
        return a < b ? a : b;
    return b > a ? b : a;
}

static inline double trail_stretch(TrailKind kind, double value, Time from, Time to) {
    if (to <= from)
        return trail_nothing(kind);
    return kind == TRAIL_TOTAL ? value * (double)(to - from) : value;
}

/* Compensated summation keeps a total over a whole run as exact as one over a day. */
static inline void trail_close_open_ended(TrailKind kind, TrailState *state, const Mark *last, Time time) {
    Time from = last->time > state->since ? last->time : state->since;
    double part = trail_stretch(kind, last->value, from, time), sum = trail_combine(kind, state->back, part);
    if (kind == TRAIL_TOTAL) {
        double taken = sum - state->back;
        state->lost += (state->back - (sum - taken)) + (part - taken);
    }
    if (isnan(part) && state->hole == TIME_NEVER)
        state->hole = from;
    state->back = sum;
}

static inline void trail_drop_oldest(TrailState *state) {
    state->head++;
    state->count--;
    state->split -= state->split > 0;
}

/* Drops the marks that end at or before this time. */
static inline void trail_forget(TrailState *state, Time horizon) {
    while (state->count > 1 && trail_mark(state, 1)->time <= horizon)
        trail_drop_oldest(state);
}

static inline __attribute__((always_inline)) bool trail_add_of_kind(TrailKind kind, TrailState *state, Time time,
                                                                    double value) {
    enum { MARKS_AHEAD = 4 };
    size_t count = state->count;
    Mark *last = trail_mark(state, count - 1);
    if (!state->length) {
        if (last->value != value) {
            trail_close_open_ended(kind, state, last, time);
            *last = (Mark){.time = time, .value = value};
        }
        return true;
    }
    if (count == state->capacity)
        return false;
    TrailState ring = {state->ring, state->head, count, state->capacity, .split = state->split};
    if (last->value != value) {
        state->back = trail_combine(kind, state->back, trail_stretch(kind, last->value, last->time, time));
        *trail_mark(&ring, ring.count++) = (Mark){.time = time, .value = value};
    }
    trail_forget(&ring, time - state->length);
    /* Among many windows, both ends of the ring would have left the cache by the next instant. */
    __builtin_prefetch(trail_mark(&ring, MARKS_AHEAD));
    __builtin_prefetch(trail_mark(&ring, ring.count + 2), 1);
    state->head = ring.head;
    state->count = ring.count;
    state->split = ring.split;
    return true;
}

/* What trail_add() does for a plain window that has room, and no new hole. Otherwise false, with nothing done. */
static inline __attribute__((always_inline)) bool trail_add_plainly(TrailState *state, Time time, double value,
                                                                    Time lapse) {
    if (!state->count || state->lapse < time ||
        !(state->kind == TRAIL_TOTAL     ? trail_add_of_kind(TRAIL_TOTAL, state, time, value)
          : state->kind == TRAIL_HIGHEST ? trail_add_of_kind(TRAIL_HIGHEST, state, time, value)
                                         : trail_add_of_kind(TRAIL_LOWEST, state, time, value)))
        return false;
    state->lapse = lapse;
    return true;
}

/* For restoring: appends a mark as it is, and afterwards works out the summaries for the saved `split`. */
void trail_append(TrailState *state, Time time, double value);
void trail_summarise(const Trail *trail, TrailState *state);

static inline bool trail_is_window(const Trail *trail) { return trail->kind <= TRAIL_HIGHEST; }
static inline bool trail_has_per(const Trail *trail) { return !duration_is_zero(trail->per); }
static inline bool trail_is_open_ended(const Trail *trail) {
    return trail_is_window(trail) && duration_is_zero(trail->length) && !trail_has_per(trail);
}
/* A total or an extreme that has no months, no `per`, no test and no periods. */
static inline bool trail_is_plain(const Trail *trail) {
    return trail_is_window(trail) && trail->kind != TRAIL_PERCENTILE && !trail->length.months &&
           !trail_has_per(trail) && !trail->test.shape && !trail->by_period;
}

#endif

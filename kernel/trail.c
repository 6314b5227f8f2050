#include "kernel/trail.h"

#include <math.h>

#include "kernel/memory.h"
#include "kernel/sorted_window.h"
#include "kernel/trail_scan.h"

static inline double closed_stretch(TrailKind kind, const TrailState *state, size_t index) {
    const Mark *mark = trail_mark(state, index);
    return trail_stretch(kind, mark->value, mark->time, trail_mark(state, index + 1)->time);
}

static Time later(Time a, Time b) { return a > b ? a : b; }

void trail_open(const Trail *trail, TrailState *state, Time since) {
    *state = (TrailState){.lapse = TIME_NEVER, .kind = trail->kind, .length = trail->length.micros};
    trail_restart(trail, state, since);
}

void trail_close(TrailState *state) {
    free(state->ring);
    sorted_window_free(state->sorted);
}

void trail_restart(const Trail *trail, TrailState *state, Time now) {
    state->back = trail_nothing(trail->kind);
    state->lost = 0;
    state->since = now;
    state->hole = TIME_NEVER;
    for (; state->count > 1 && trail_mark(state, 1)->time <= now; state->count--)
        state->head++;
}

static void grow(TrailState *state) {
    size_t capacity = state->capacity ? 2 * state->capacity : 1;
    Mark *ring = memory_new(capacity, sizeof *ring);
    for (size_t i = 0; i < state->count; i++)
        ring[i] = *trail_mark(state, i);
    free(state->ring);
    state->ring = ring;
    state->capacity = capacity;
    state->head = 0;
}

void trail_append(TrailState *state, Time time, double value) {
    if (state->count == state->capacity)
        grow(state);
    *trail_mark(state, state->count++) = (Mark){.time = time, .value = value};
}

static inline __attribute__((always_inline)) void add_mark(const Trail *trail, TrailState *state, Time time,
                                                           double value) {
    if (trail_is_window(trail) && state->count) {
        Mark *last = trail_mark(state, state->count - 1);
        if (last->value == value)
            return;
        if (trail_is_open_ended(trail)) {
            trail_close_open_ended(trail->kind, state, last, time);
            if (trail->kind != TRAIL_PERCENTILE) {
                *last = (Mark){.time = time, .value = value};
                return;
            }
        } else {
            state->back =
                trail_combine(trail->kind, state->back, trail_stretch(trail->kind, last->value, last->time, time));
        }
    } else if (trail_is_window(trail)) {
        state->since = later(state->since, time);
    }
    trail_append(state, time, value);
}

void trail_add(const Trail *trail, TrailState *state, Time time, double value, Time lapse) {
    bool timed = trail->kind <= TRAIL_AGO;
    if (timed && state->lapse < time)
        add_mark(trail, state, state->lapse, NAN);
    add_mark(trail, state, time, value);
    state->lapse = lapse;

    /* One more than `prev` counts, since a criterion passes over the last instant. */
    if (trail->kind == TRAIL_PREV && state->count > trail->depth + 1 && !trail_has_per(trail))
        trail_drop_oldest(state);
    if (!timed || state->count < 2)
        return;
    if (trail_has_per(trail) && state->count + 1 >= state->capacity)
        trail_fold(trail, state);
    if (trail_has_per(trail) || trail_is_open_ended(trail))
        return;
    /* Going back by months clamps to a month's last day, so a later query may reach up to a day further. */
    Time horizon =
        time - (trail->length.months ? (trail->length.months * INT64_C(31) + 1) * TIME_DAY : trail->length.micros);
    trail_forget(state, horizon);
}

void trail_summarise(const Trail *trail, TrailState *state) {
    double onward = trail_nothing(trail->kind);
    for (size_t i = state->split; i-- > 0;)
        trail_mark(state, i)->onward = onward =
            trail_combine(trail->kind, closed_stretch(trail->kind, state, i), onward);
    state->back = trail_nothing(trail->kind);
    for (size_t i = state->split; i + 1 < state->count; i++)
        state->back = trail_combine(trail->kind, state->back, closed_stretch(trail->kind, state, i));
}

/* From `from`, which lies in mark `first`, to the last mark. */
static double closed_part(const Trail *trail, TrailState *state, size_t first, Time from) {
    if (first + 1 > state->split) {
        state->split = state->count - 1;
        trail_summarise(trail, state);
    }
    const Mark *next = trail_mark(state, first + 1);
    double part = trail_stretch(trail->kind, trail_mark(state, first)->value, from, next->time);
    if (first + 1 < state->split)
        part = trail_combine(trail->kind, part, next->onward);
    return trail_combine(trail->kind, part, state->back);
}

static Time first_hole(const TrailState *state, size_t first, Time from) {
    for (size_t i = first; i < state->count; i++)
        if (isnan(trail_mark(state, i)->value))
            return later(trail_mark(state, i)->time, from);
    return later(state->lapse, from);
}

Recollection trail_window(const Trail *trail, TrailState *state, Time now) {
    Recollection past = {.empty = true, .hole = TIME_NEVER};
    if (!state->count)
        return past;
    bool open_ended = trail_is_open_ended(trail);
    past.from = open_ended ? state->since : later(time_add(now, trail->length, -1), trail_mark(state, 0)->time);
    if (past.from >= now)
        return past;

    const Mark *last = trail_mark(state, state->count - 1);
    size_t first = trail_find_mark(state, past.from);
    past.empty = false;
    past.steady = last->time <= past.from;
    past.level = last->value;
    past.value = trail_stretch(trail->kind, last->value, later(last->time, past.from), now);
    if (!past.steady) {
        double closed = open_ended ? state->back + state->lost : closed_part(trail, state, first, past.from);
        past.value = trail_combine(trail->kind, closed, past.value);
    }
    if (open_ended && state->hole != TIME_NEVER)
        past.hole = state->hole;
    else if (isnan(past.value) || state->lapse < now)
        past.hole = first_hole(state, first, past.from);
    return past;
}

void trail_prepend(const Trail *trail, Recollection *past, double value, Time from, Time until) {
    double part = trail_stretch(trail->kind, value, from, until);
    past->steady = past->empty || (past->steady && past->level == value);
    past->value = past->empty ? part : trail_combine(trail->kind, part, past->value);
    past->level = value;
    past->from = from;
    past->empty = false;
}

Recollection trail_lag(const Trail *trail, const TrailState *state, Time now) {
    Recollection past = {.empty = true, .hole = TIME_NEVER};
    Time then = trail->kind == TRAIL_AGO ? time_add(now, trail->length, -1) : now;
    if (!state->count || state->count < trail->depth || trail_mark(state, 0)->time > then)
        return past;
    const Mark *mark =
        trail_mark(state, trail->kind == TRAIL_AGO ? trail_find_mark(state, then) : state->count - trail->depth);
    past = (Recollection){.value = mark->value, .from = mark->time, .hole = TIME_NEVER};
    if (trail->kind == TRAIL_AGO && (isnan(mark->value) || state->lapse <= then))
        past.hole = then;
    return past;
}

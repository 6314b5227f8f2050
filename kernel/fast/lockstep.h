/* Lockstep: a stretch of instants at each of which the same few clocks and series are due, and nothing else. Their
 * entries are taken off the calendar for as long as that lasts, and the instants share one tape. */
#ifndef KERNEL_FAST_LOCKSTEP_H
#define KERNEL_FAST_LOCKSTEP_H

#include "kernel/fast/shortcuts.h"
#include "kernel/schedule/calendar.h"
#include "kernel/stocks.h"

enum { LOCKSTEP_MOST_CLOCKS = 4, LOCKSTEP_MOST_SERIES = 32 };

typedef struct {
    uint32_t id;
    const Clock *clock;
    ClockState *state;
    const PlainStock *stocks;
    Time *step_end;
    Time period;
    Time end; /* of its last step */
} LockstepClock;

typedef struct {
    uint32_t id;
    bool is_heeded; /* the instant lists its rows, or conditions watch it */
    double low, high;
    Cell *cell;
    ResourceState *state;
    Series series;
} LockstepSeries;

typedef struct {
    Time next; /* at which all are due; TIME_NEVER once they are not due together */
    uint32_t clock_count, series_count;
    LockstepClock clocks[LOCKSTEP_MOST_CLOCKS];
    LockstepSeries series[LOCKSTEP_MOST_SERIES];
} Lockstep;

/* Takes all that is next due off the calendar. False, with the calendar as it was, if some of it cannot go in step. */
bool lockstep_begin(Run *run, Lockstep *lockstep);
/* Puts their next entries back. */
void lockstep_end(Run *run, const Lockstep *lockstep);
/* What follows the write of a row: listing it, calling for tests and checking its range. */
bool lockstep_heed_row(Run *run, const LockstepSeries *own);

static inline bool lockstep_tick(Run *run, const LockstepClock *own, Time now, Time *next) {
    bool fine = RARELY(own->clock->rates.count) ? stocks_end_step(run, own->clock)
                                                : plain_stocks_advance(run, own->stocks, own->clock->stocks.count);
    Time tick = now + own->period, step_end = tick;
    if (RARELY(tick >= own->end)) {
        step_end = own->end;
        tick = tick < own->clock->to ? tick : TIME_NEVER;
    }
    *own->state = (ClockState){now, tick, own->state->tick + 1};
    *own->step_end = step_end;
    if (RARELY(tick != *next))
        *next = TIME_NEVER;
    return fine;
}

/* A row is the first write of its instant. */
static inline bool lockstep_take_row(Run *run, const LockstepSeries *own, Time now, Time *next) {
    size_t row = own->state->next_row++;
    double value = own->series.values[row];
    Time lasts = own->series.lasts.micros;
    cell_write_first(own->cell, (CellTimes){now, RARELY(lasts == TIME_NEVER) ? lasts : now + lasts}, value);
    own->state->origin = ORIGIN_DATA;
    if (RARELY(row + 1 == own->series.count || own->series.times[row + 1] != *next))
        *next = TIME_NEVER;
    return !RARELY(own->is_heeded || !(value >= own->low && value <= own->high)) || lockstep_heed_row(run, own);
}

/* Does what calendar_open_instant() would, but for listing the due clocks. */
static inline __attribute__((always_inline)) bool lockstep_open_instant(Run *run, Lockstep *lockstep,
                                                                        uint32_t clock_count) {
    Time now = lockstep->next, next = now + lockstep->clocks->period;
    bool fine = true;
    for (uint32_t i = 0; i < clock_count; i++)
        if (RARELY(!lockstep_tick(run, &lockstep->clocks[i], now, &next)))
            fine = false;
    for (const LockstepSeries *own = lockstep->series, *end = own + lockstep->series_count; own < end; own++)
        if (RARELY(!lockstep_take_row(run, own, now, &next)))
            fine = false;
    lockstep->next = next;
    return fine;
}

/* The fewest instants that repay lockstep. */
enum { LOCKSTEP_WORTH_WHILE = 4 };

/* Runs the instants before `until` that repeat the last one, which had a tape, and counts them. */
Outcome lockstep_run(Run *run, Time until, uint64_t *count);

#endif

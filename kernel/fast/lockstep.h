/* Lockstep: a stretch of instants at each of which the same few clocks and series are due, and nothing else. Their
 * entries are taken off the calendar for as long as that lasts, and the instants share one tape. */
#ifndef KERNEL_FAST_LOCKSTEP_H
#define KERNEL_FAST_LOCKSTEP_H

#include "kernel/schedule/calendar.h"
#include "kernel/stocks.h"

enum { LOCKSTEP_MOST_CLOCKS = 4, LOCKSTEP_MOST_SERIES = 32 };

typedef struct {
    uint32_t id;
    const Clock *clock;
    ClockState *state;
    Time end; /* of its last step */
} LockstepClock;

typedef struct {
    uint32_t id;
    bool is_noted; /* the instant lists its rows */
    const Resource *resource;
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

static inline bool lockstep_tick(Run *run, const LockstepClock *own, Time *next) {
    const Clock *clock = own->clock;
    bool fine = !clock->stocks.count || stocks_end_step(run, clock);
    Time now = run->machine.now, tick = now + clock->period.micros;
    *own->state = (ClockState){now, tick < clock->to ? tick : TIME_NEVER, own->state->tick + 1};
    run->step_ends[own->id] = tick < own->end ? tick : own->end;
    *next = own->state->next == *next ? *next : TIME_NEVER;
    return fine;
}

static inline bool lockstep_take_row(Run *run, const LockstepSeries *own, Time *next) {
    Machine *machine = &run->machine;
    size_t row = own->state->next_row++;
    double value = own->series.values[row];
    Time lasts = own->series.lasts.micros;
    if (cell_write(own->cell, machine->now, value, lasts == TIME_NEVER ? lasts : machine->now + lasts) && own->is_noted)
        machine->written[machine->written_count++] = own->id;
    own->state->origin = ORIGIN_DATA;
    if (RARELY(row + 1 == own->series.count || own->series.times[row + 1] != *next))
        *next = TIME_NEVER;
    conditions_call(run, own->resource->watchers);
    return (value >= own->resource->low && value <= own->resource->high) || resource_check(run, own->id, value);
}

/* Does what calendar_open_instant() would, but for listing the due clocks. */
static inline bool lockstep_open_instant(Run *run, Lockstep *lockstep) {
    Time next = run->machine.now + lockstep->clocks->clock->period.micros;
    bool fine = true;
    for (uint32_t i = 0; i < lockstep->clock_count; i++)
        fine &= lockstep_tick(run, &lockstep->clocks[i], &next);
    for (uint32_t i = 0; i < lockstep->series_count; i++)
        fine &= lockstep_take_row(run, &lockstep->series[i], &next);
    lockstep->next = next;
    return fine;
}

#endif

#include "kernel/fast/lockstep.h"

/* Times and such spans add up without overflow. */
static bool is_plain_span(Duration span) { return !span.months && span.micros < (Time)LONGEST_SPAN; }

static bool add_clock(Run *run, Lockstep *lockstep, uint32_t id) {
    const Clock *clock = &run->plan->clocks[id];
    if (lockstep->clock_count == LOCKSTEP_MOST_CLOCKS || clock->times || !is_plain_span(clock->period) ||
        clock->transits.count)
        return false;
    lockstep->clocks[lockstep->clock_count++] =
        (LockstepClock){id,
                        clock,
                        &run->clocks[id],
                        run->options.shortcuts->stocks[id],
                        &run->step_ends[id],
                        clock->period.micros,
                        clock->to < run->plan->end ? clock->to : run->plan->end};
    return true;
}

static bool add_series(Run *run, Lockstep *lockstep, uint32_t id) {
    const Resource *resource = &run->plan->resources[id];
    Duration lasts = resource->details->series->lasts;
    if (lockstep->series_count == LOCKSTEP_MOST_SERIES || resource->timed_lapse || resource->lapses_on_shared_write ||
        !(is_plain_span(lasts) || (!lasts.months && lasts.micros == TIME_NEVER)))
        return false;
    lockstep->series[lockstep->series_count++] =
        (LockstepSeries){id,
                         resource->recorded || resource->trails.count || resource->watchers.count,
                         resource->low,
                         resource->high,
                         &run->machine.cells[id],
                         &run->resources[id],
                         *resource->details->series};
    return true;
}

bool lockstep_begin(Run *run, Lockstep *lockstep) {
    lockstep->next = calendar_next(run);
    lockstep->clock_count = lockstep->series_count = 0;
    while (calendar_next(run) == lockstep->next) {
        QueueEntry entry = wheel_first(&run->calendar);
        if (!(entry.tag == ENTRY_CLOCK ? add_clock(run, lockstep, entry.id)
                                       : entry.tag == ENTRY_ROW && add_series(run, lockstep, entry.id)))
            break;
        wheel_pop(&run->calendar);
    }
    if (lockstep->clock_count && calendar_next(run) != lockstep->next)
        return true;
    lockstep_end(run, lockstep);
    return false;
}

bool lockstep_heed_row(Run *run, const LockstepSeries *own) {
    const Resource *resource = &run->plan->resources[own->id];
    if (resource->recorded || resource->trails.count)
        run->machine.written[run->machine.written_count++] = own->id;
    conditions_call(run, resource->watchers);
    return resource_check(run, own->id, own->cell->value);
}

void lockstep_end(Run *run, const Lockstep *lockstep) {
    for (const LockstepClock *own = lockstep->clocks; own < lockstep->clocks + lockstep->clock_count; own++)
        calendar_add(run, own->state->next, own->id, ENTRY_CLOCK);
    for (const LockstepSeries *own = lockstep->series; own < lockstep->series + lockstep->series_count; own++)
        calendar_add(run, calendar_next_row(run, own->id), own->id, ENTRY_ROW);
}

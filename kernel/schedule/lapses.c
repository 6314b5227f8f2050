/* The entries that a write adds to the calendar: when its value lapses, and when a lag of it changes. */
#include "kernel/schedule/calendar.h"

void calendar_watch_lapse(Run *run, uint32_t resource, Time from) {
    const Resource *of = &run->plan->resources[resource];
    Time lapse = run->machine.cells[resource].until;
    if (lapse < from) {
        /* What nothing could fill is tried again as often as its values last. */
        if (of->upkeep != UPKEEP_IF_POSSIBLE || of->supply != SUPPLY_LASTING || !of->producers.count ||
            of->details->lasts.micros == TIME_NEVER)
            return;
        Time first = lapse == TIME_NONE ? run->plan->start : lapse;
        lapse = time_add(first, of->details->lasts, time_first_tick(first, of->details->lasts, from));
    }
    run->resources[resource].lapse_due = lapse;
    if (lapse < calendar_next_row(run, resource))
        calendar_add(run, lapse, resource, ENTRY_LAPSE);
}

static Time next_lag_change(const Run *run, uint32_t id, Time from) {
    const Trail *trail = &run->plan->trails[id];
    const TrailState *state = &run->trails[id];
    Time then = time_add(from, trail->length, -1);
    size_t low = 0;
    for (size_t high = state->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (trail_mark(state, middle)->time < then)
            low = middle + 1;
        else
            high = middle;
    }
    /* Months clamp to their last day, so a later mark may come round sooner. The lapse begins a hole. */
    for (; state->count && low <= state->count; low++) {
        Time change = time_add(low < state->count ? trail_mark(state, low)->time : state->lapse, trail->length, 1);
        if (change >= from)
            return change;
    }
    return TIME_NEVER;
}

void calendar_watch_lag(Run *run, uint32_t trail, Time from) {
    Time change = next_lag_change(run, trail, from);
    if (change != run->lag_changes[trail])
        calendar_add(run, change, trail, ENTRY_LAG);
    run->lag_changes[trail] = change;
}

void calendar_watch_lags(Run *run, uint32_t resource, Time from) {
    Ids trails = run->plan->resources[resource].trails;
    for (uint32_t i = 0; i < trails.count; i++)
        if (run->plan->trails[trails.items[i]].calls.count)
            calendar_watch_lag(run, trails.items[i], from);
}

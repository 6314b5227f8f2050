#include "kernel/schedule/calendar.h"

#include "kernel/overrides.h"
#include "kernel/stocks.h"
#include "kernel/transit.h"

static bool is_stale(const void *run, QueueEntry entry) {
    return entry.tag % 2 && ((const Run *)run)->initiators.items[entry.id]->ticket != entry.tag;
}

/* A wait that was cut short leaves its entry behind. They are swept out before they outnumber the others. */
void calendar_forget(Run *run) {
    enum { FEW = 4096 };
    if (2 * ++run->stale_entries < wheel_count(&run->calendar) + FEW)
        return;
    run->stale_entries = 0;
    wheel_sweep(&run->calendar, is_stale, run);
}

void calendar_wait(Run *run, uint32_t process, double delay) {
    calendar_set_delay(run, process, delay);
    calendar_add(run, run->processes[process].due, process, ENTRY_WAIT);
}

static Time tick_time(const Clock *clock, int64_t tick) {
    if (clock->times)
        return tick < clock->time_count ? clock->times[tick] : TIME_NEVER;
    Time time = time_add(clock->from, clock->period, tick);
    return time < clock->to ? time : TIME_NEVER;
}

static ClockState clock_from(const Clock *clock, Time from) {
    int64_t tick = clock->times ? 0 : time_first_tick(clock->from, clock->period, from);
    while (tick_time(clock, tick) < from)
        tick++;
    return (ClockState){TIME_NONE, tick_time(clock, tick), tick};
}

static void schedule_clock(Run *run, uint32_t id) {
    Time next = run->clocks[id].next,
         end = run->plan->clocks[id].to < run->plan->end ? run->plan->clocks[id].to : run->plan->end;
    run->step_ends[id] = next < end ? next : end;
    calendar_add(run, next, id, ENTRY_CLOCK);
}

size_t calendar_first_row(const Series *series, Time from) {
    size_t low = 0, high = series->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (series->times[middle] < from)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void schedule_answer(Run *run) {
    if (run->next_answer < run->options.answer_count)
        calendar_add(run, run->options.answers[run->next_answer].time, 0, ENTRY_ANSWER);
}

void calendar_fill(Run *run) {
    const Plan *plan = run->plan;
    for (uint32_t i = 0; i < plan->clock_count; i++) {
        run->clocks[i] = clock_from(&plan->clocks[i], run->time);
        schedule_clock(run, i);
    }
    for (uint32_t i = 0; i < plan->process_count; i++)
        if (run->processes[i].due != TIME_NONE)
            calendar_add(run, run->processes[i].due, i, ENTRY_WAIT);
    for (uint32_t i = 0; i < run->initiators.count; i++)
        if (run->initiators.items[i]->ticket % 2)
            calendar_add(run, run->initiators.items[i]->due, i, run->initiators.items[i]->ticket);
    for (uint32_t i = 0; i < plan->trail_count; i++)
        run->lag_changes[i] = TIME_NEVER;
    for (const Transit *transit = plan->transits; transit < plan->transits + plan->transit_count; transit++)
        if (!transit->stages && plan->trails[transit->trail].calls.count)
            calendar_watch_lag(run, transit->trail, run->time);
    for (uint32_t i = 0; i < plan->named_count; i++) {
        if (plan->resources[i].lag_calls)
            calendar_watch_lags(run, i, run->time);
        if (plan->resources[i].details->series) {
            run->resources[i].next_row = (uint32_t)calendar_first_row(plan->resources[i].details->series, run->time);
            calendar_add(run, calendar_next_row(run, i), i, ENTRY_ROW);
        }
        if (plan->resources[i].timed_lapse)
            calendar_watch_lapse(run, i, run->time);
    }
    while (run->next_answer < run->options.answer_count && run->options.answers[run->next_answer].time < run->time)
        run->next_answer++;
    schedule_answer(run);
    if (run->overrides)
        overrides_schedule(run);
}

static bool tick(Run *run, uint32_t id) {
    const Clock *clock = &run->plan->clocks[id];
    ClockState *state = &run->clocks[id];
    bool fine = !clock->stocks.count || stocks_end_step(run, clock);
    state->last = run->machine.now;
    state->next = tick_time(clock, ++state->tick);
    schedule_clock(run, id);
    if (RARELY(clock->transits.count))
        transits_tick(run, clock);
    LIST_ADD(run->due_clocks) = id;
    return fine;
}

static bool take_row(Run *run, uint32_t id) {
    const Resource *resource = &run->plan->resources[id];
    double value = resource->details->series->values[run->resources[id].next_row++];
    resource_put(run, id, value, series_lapse(resource->details->series, run->machine.now), ORIGIN_DATA);
    calendar_add(run, calendar_next_row(run, id), id, ENTRY_ROW);
    conditions_call(run, resource->watchers);
    return resource_check(run, id, value);
}

Time answer_lapse(const Run *run, const Answer *answer) {
    const Resource *resource = &run->plan->resources[answer->resource];
    if (answer->lasts.micros || answer->lasts.months)
        return time_add(answer->time, answer->lasts, 1);
    if (resource->answers_last)
        return TIME_NEVER;
    return resource->details->series ? series_lapse(resource->details->series, answer->time)
                                     : time_add(answer->time, resource->details->lasts, 1);
}

/* False after failing the run. */
static bool is_seen_in_time(Run *run, const Answer *answer) {
    const Resource *resource = &run->plan->resources[answer->resource];
    bool is_new = answer->value != run->machine.cells[answer->resource].value;
    for (uint32_t i = 0; is_new && i < resource->details->sampled_on.count; i++) {
        const Clock *clock = &run->plan->clocks[resource->details->sampled_on.items[i]];
        if (run->clocks[resource->details->sampled_on.items[i]].last == answer->time ||
            answer->time == run->plan->start || answer->time < clock->from || answer->time >= clock->to)
            continue;
        char when[TIME_TEXT_SIZE], period[TIME_TEXT_SIZE];
        run_fail(run,
                 "the answer for '%s' at %s comes between the steps of %s in which it is added up, so it would be "
                 "missed\n  Give such rows as its 'data', or state 'every' on the process that reads it.",
                 resource->path, time_format(answer->time, when), duration_format(clock->period, period));
        return false;
    }
    return true;
}

static bool take_answers(Run *run) {
    for (; run->next_answer < run->options.answer_count; run->next_answer++) {
        const Answer *answer = &run->options.answers[run->next_answer];
        if (answer->time != run->machine.now)
            break;
        const Resource *resource = &run->plan->resources[answer->resource];
        if (!is_seen_in_time(run, answer))
            return false;
        resource_put(run, answer->resource, answer->value, answer_lapse(run, answer), ORIGIN_ANSWER);
        conditions_call(run, resource->watchers);
        conditions_call(run, resource->details->rates);
        /* A tape would run the producer of a value that is good for an instant only. */
        if (resource->producers.count && resource->details->lasts.micros == 1 && !resource->details->ask &&
            answer_lapse(run, answer) > run->answered_until)
            run->answered_until = answer_lapse(run, answer);
    }
    run->last_answer = run->machine.now;
    schedule_answer(run);
    return true;
}

static void note_lapse(Run *run, uint32_t id) {
    if (run->resources[id].lapse_due != run->machine.now)
        return;
    const Resource *resource = &run->plan->resources[id];
    if (resource->lapse_calls && run->machine.cells[id].until == run->machine.now)
        conditions_call(run, resource->watchers);
    if (resource->upkeep)
        LIST_ADD(run->lapsed) = id;
}

static void note_lag(Run *run, uint32_t trail) {
    if (run->lag_changes[trail] != run->machine.now)
        return;
    conditions_call(run, run->plan->trails[trail].calls);
    calendar_watch_lag(run, trail, run->machine.now + 1);
}

static void wake(Run *run, QueueEntry entry) {
    const Initiator *initiator = run->initiators.items[entry.id];
    if (initiator->ticket != entry.tag)
        return;
    if (initiator->condition != NO_ID) /* its wait is over, so `unless` can no longer cut it short */
        condition_leave(run, entry.id);
    LIST_ADD(run->agenda) = (Turn){initiator->process, entry.id, entry.tag, initiator->serial};
}

bool calendar_open_instant(Run *run) {
    bool answers = false, fine = true;
    while (calendar_next(run) == run->machine.now) {
        QueueEntry entry = calendar_take(run);
        if (entry.tag % 2) {
            wake(run, entry);
        } else if (entry.tag == ENTRY_WAIT) {
            LIST_ADD(run->agenda) = (Turn){.process = entry.id, .initiator = NO_ID};
            if (run->processes[entry.id].watched)
                conditions_call(run, run->plan->processes[entry.id].calls);
        } else if (entry.tag == ENTRY_CLOCK) {
            fine &= tick(run, entry.id);
        } else if (entry.tag == ENTRY_ROW) {
            fine &= take_row(run, entry.id);
        } else if (entry.tag == ENTRY_LAPSE) {
            note_lapse(run, entry.id);
        } else if (entry.tag == ENTRY_LAG) {
            note_lag(run, entry.id);
        } else {
            answers |= entry.tag == ENTRY_ANSWER;
        }
    }
    if (answers) /* after the rows, which they replace */
        fine &= take_answers(run);
    return fine;
}

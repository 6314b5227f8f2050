#include "kernel/transit.h"

#include "kernel/schedule/activation.h"

void transits_open(Run *run) {
    const Plan *plan = run->plan;
    run->transits = memory_new(plan->transit_count, sizeof *run->transits);
    for (uint32_t id = 0; id < plan->transit_count; id++) {
        const Transit *transit = &plan->transits[id];
        TransitState *state = &run->transits[id];
        *state = (TransitState){TIME_NONE, .step_from = TIME_NONE, .step_to = TIME_NONE, .sent = plan->start,
                                .moved = plan->start};
        if (transit->stages) {
            state->stages = stages_new(transit->stages, transit->residence);
            state->recent = memory_new(2 * (size_t)transit->stages, sizeof(double));
            state->earlier = state->recent + transit->stages;
        }
    }
}

void transits_close(Run *run) {
    for (uint32_t id = 0; id < run->plan->transit_count; id++) {
        stages_free(&run->transits[id].stages);
        free(run->transits[id].recent);
    }
    free(run->transits);
    free(run->called_transits.items);
}

void transit_call(Run *run, uint32_t transit) {
    if (!run->transits[transit].called)
        LIST_ADD(run->called_transits) = transit;
    run->transits[transit].called = true;
}

/* How many marks lie at or before this time. Few do, since a trail drops those that it has no more use for. */
static size_t marks_until(const TrailState *marks, Time time) {
    size_t count = 0;
    while (count < marks->count && trail_mark(marks, count)->time <= time)
        count++;
    return count;
}

/* What entered between these times, as a mean over `whole`. A value that lasts for just so long comes out as it is. */
static double plug_mean(const TrailState *marks, Time from, Time to, Time whole) {
    double mean = 0;
    for (size_t i = 0; i < marks->count && trail_mark(marks, i)->time < to; i++) {
        const Mark *mark = trail_mark(marks, i);
        Time next = i + 1 < marks->count ? trail_mark(marks, i + 1)->time : to;
        Time part = (next < to ? next : to) - (mark->time > from ? mark->time : from);
        if (part > 0)
            mean += part == whole ? mark->value : mark->value * (double)part / (double)whole;
    }
    return mean;
}

static void move_recent(TransitState *state, Time now) {
    state->owed += stages_advance(&state->stages, state->recent, state->input, now - state->moved);
    state->moved = now;
}

static double step_mean(const TransitState *state, double present) {
    return state->known + present * state->share / (double)(state->step_to - state->step_from);
}

/* What the last step gave out beyond its `known` part: for the present input, or because it has lasted longer than
 * was planned, as it may when a changed model has another clock. */
static double given_ahead(const TransitState *state, Time now) {
    if (state->step_to == TIME_NONE)
        return 0;
    return state->guess * state->share + step_mean(state, state->guess) * (double)(now - state->step_to);
}

static void begin_step(Run *run, const Transit *transit, TransitState *state) {
    Time now = run->machine.now, end = run->step_ends[transit->clock], whole = end - now;
    bool reader_is_new = now == run->plan->clocks[transit->clock].from; /* what came sooner was for nobody */
    double ahead = given_ahead(state, now);
    if (transit->stages) {
        move_recent(state, now);
        for (uint32_t i = 0; i < transit->stages; i++) {
            state->earlier[i] += state->recent[i];
            state->recent[i] = 0;
        }
        double late = reader_is_new ? 0 : state->owed - ahead;
        state->known = (late + stages_advance(&state->stages, state->earlier, 0, whole)) / (double)whole;
        state->share = transit->reads_present ? stages_through(&state->stages, whole) : 0;
        state->owed = 0;
    } else {
        Time from = reader_is_new ? now - transit->length : state->sent, last = end - transit->length;
        Time to = last < now ? last : now;
        state->known = plug_mean(&run->trails[transit->trail], from, to, whole) - ahead / (double)whole;
        state->share = transit->reads_present ? (double)(last - to) : 0;
        state->sent = to > from ? to : from;
    }
    state->step_from = now;
    state->step_to = end;
    state->guess = state->share > 0 ? NAN : 0;
}

void transits_tick(Run *run, const Clock *clock) {
    for (uint32_t i = 0; i < clock->transits.count; i++) {
        uint32_t id = clock->transits.items[i];
        const Transit *transit = &run->plan->transits[id];
        if (transit->clock != NO_ID)
            begin_step(run, transit, &run->transits[id]);
        if (transit->reads_time || transit->reads_present)
            transit_call(run, id);
    }
}

static void feed(Run *run, const Transit *transit, TransitState *state, double input) {
    Time now = run->machine.now;
    state->guess = isnan(state->guess) ? input : state->guess;
    if (state->changed != TIME_NONE && input == state->input)
        return;
    if (transit->stages) {
        move_recent(state, now);
    } else {
        const Trail *trail = &run->plan->trails[transit->trail];
        trail_add(trail, &run->trails[transit->trail], now, input, TIME_NEVER);
        if (trail->calls.count)
            calendar_watch_lag(run, transit->trail, now + 1);
    }
    state->changed = now;
    state->input = input;
}

void transits_feed(Run *run) {
    for (size_t i = 0; i < run->called_transits.count; i++) {
        uint32_t id = run->called_transits.items[i];
        const Transit *transit = &run->plan->transits[id];
        run->transits[id].called = false;
        /* What closes a stock comes before no instant, and a run that is given a later end takes that step again. */
        if (run->machine.now == run->plan->end || run->failure)
            continue;
        activation_enter(run, transit->process, 0, NULL);
        if (program_run(run, transit->input))
            feed(run, transit, &run->transits[id], run->machine.result);
        else
            program_outcome(run, transit->input, &transit->part);
    }
    run->called_transits.count = 0;
}

static double value_of_instant(Run *run, const Transit *transit, TransitState *state) {
    Time now = run->machine.now;
    if (transit->stages)
        return stages_outflow(&state->stages, state->recent, state->input, now - state->moved);
    size_t count = marks_until(&run->trails[transit->trail], now - transit->length);
    return count ? trail_mark(&run->trails[transit->trail], count - 1)->value : 0;
}

/* `staged` is the present input if the reader has only just worked it out, and otherwise NaN. */
static double value_of_step(Run *run, const Transit *transit, TransitState *state, double staged) {
    if (state->share > 0 && state->step_from == run->machine.now && state->called) {
        if (isnan(staged) && !program_run(run, transit->input)) {
            run_set_cause(run, program_fault(run, transit->input));
            return NAN;
        }
        state->guess = isnan(staged) ? run->machine.result : staged;
    }
    return step_mean(state, state->guess);
}

/* The tracer hears when the input took the values that count: the first and the last for a plug, and the latest for
 * stages. */
static void tell(Run *run, uint32_t id, double value) {
    const Transit *transit = &run->plan->transits[id];
    const TransitState *state = &run->transits[id];
    bool has_step = state->step_to != TIME_NONE;
    Time entered[] = {has_step ? state->step_from : run->machine.now, has_step ? state->step_to - 1 : run->machine.now};
    for (int i = 0; i < 2; i++) {
        Time since = state->changed;
        if (!transit->stages) {
            const TrailState *marks = &run->trails[transit->trail];
            size_t count = marks_until(marks, entered[i] - transit->length);
            since = count ? trail_mark(marks, count - 1)->time : TIME_NONE;
        }
        run_tell(run, (Event){EVENT_READ_DELAYED, .resource = id, .value = value, .time = since});
    }
}

double service_transit(Machine *machine, Operand operand, const double *arguments) {
    Run *run = machine_run(machine);
    const Transit *transit = &run->plan->transits[operand.index];
    TransitState *state = &run->transits[operand.index];
    double value = state->step_to == TIME_NONE ? value_of_instant(run, transit, state)
                                               : value_of_step(run, transit, state, arguments[0]);
    if (RARELY(run->tracer) && !isnan(value))
        tell(run, operand.index, value);
    return value;
}

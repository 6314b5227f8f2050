/* Keeping the past: adding each new value to the trails of its resource. */
#include "kernel/transit.h"

double past_apply_test(Run *run, Program test, double value) {
    Machine *machine = &run->machine;
    double *locals = machine->locals;
    machine->locals = &value;
    bool done = program_run(run, test);
    machine->locals = locals;
    if (!done && !run->failure)
        run_fail(run, "the condition of a 'share' has no finite result for the value %g", value);
    return done ? machine->result : NAN;
}

static inline void add(Run *run, const Resource *of, uint32_t id, Time time, double value, Time lapse) {
    const Trail *trail = &run->plan->trails[id];
    if (RARELY(trail->kind == TRAIL_FEED)) {
        transit_call(run, trail->depth);
        return;
    }
    /* What closes a stock comes before no instant, and a run that is given a later end takes that step again. */
    if (trail->kind == TRAIL_PREV && time == run->plan->end)
        return;
    TrailState *state = &run->trails[id];
    value = trail->test.shape ? past_apply_test(run, trail->test, value) : value;
    if (!RARELY(trail->by_period)) {
        trail_add(trail, state, time, value, past_lapse(of, lapse));
        return;
    }
    Time began = state->count ? state->lapse : state->since;
    if (began < time)
        trail_add(trail, state, began, value, time);
}

void past_add(Run *run, uint32_t id, Time time, double value, Time lapse) {
    add(run, &run->plan->resources[run->plan->trails[id].resource], id, time, value, lapse);
}

void past_remember(Run *run, uint32_t resource, Time time, double value, Time lapse) {
    const Resource *of = &run->plan->resources[resource];
    for (uint32_t i = 0; i < of->trails.count; i++)
        add(run, of, of->trails.items[i], time, value, lapse);
}

size_t run_history_count(const Run *run, uint32_t trail) { return run->trails[trail].count; }

void run_history_row(const Run *run, uint32_t trail, size_t index, Time *time, double *value) {
    const Mark *mark = trail_mark(&run->trails[trail], index);
    *time = mark->time;
    *value = mark->value;
}

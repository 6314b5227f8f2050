/* What formulas and queries read of the past: the trails, with `initial` and the present to fall back on. */
#include "kernel/state.h"

static double apply_test(Run *run, Program test, double value) {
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
    /* What closes a stock comes before no instant, and a run that is given a later end takes that step again. */
    if (trail->kind == TRAIL_PREV && time == run->plan->end)
        return;
    trail_add(trail, &run->trails[id], time, trail->test.shape ? apply_test(run, trail->test, value) : value,
              past_lapse(of, lapse));
}

void past_add(Run *run, uint32_t id, Time time, double value, Time lapse) {
    add(run, &run->plan->resources[run->plan->trails[id].resource], id, time, value, lapse);
}

void past_remember(Run *run, uint32_t resource, Time time, double value, Time lapse) {
    const Resource *of = &run->plan->resources[resource];
    for (uint32_t i = 0; i < of->trails.count; i++)
        add(run, of, of->trails.items[i], time, value, lapse);
}

static double told(Run *run, const Trail *trail, const char *function, Time time, double value) {
    if (run->witness && !isnan(value))
        run_tell(run, (Event){function ? EVENT_READ_WINDOW : EVENT_READ_PAST, .resource = trail->resource,
                              .value = value, .time = time, .text = function});
    return value;
}

double service_lag(Machine *machine, Operand operand, const double *arguments) {
    (void)arguments;
    Run *run = machine_run(machine);
    const Trail *trail = &run->plan->trails[operand.index];
    Recollection past = trail_lag(trail, &run->trails[operand.index], machine->now);
    if (past.hole != TIME_NEVER)
        return service_need(run, trail->resource, past.hole);
    return told(run, trail, NULL, past.empty ? TIME_NONE : past.from,
                past.empty ? run->initials[trail->resource] : past.value);
}

/* The witness hears the mean in either case, since the unit of a total is the formula's affair. */
static inline double integrate(Run *run, uint32_t id, const char *function, bool gives_mean) {
    const Trail *trail = &run->plan->trails[id];
    Time now = run->machine.now;
    Recollection past = trail_window(trail, &run->trails[id], now);
    if (past.hole != TIME_NEVER)
        return service_need(run, trail->resource, past.hole);
    double mean = past.empty ? 0 : past.value / (double)(now - past.from);
    told(run, trail, function, past.empty ? now : past.from, mean);
    return gives_mean ? mean : past.value;
}

double service_total(Machine *machine, Operand operand, const double *arguments) {
    (void)arguments;
    return integrate(machine_run(machine), operand.index, "total", false);
}

double service_share(Machine *machine, Operand operand, const double *arguments) {
    (void)arguments;
    return integrate(machine_run(machine), operand.index, "share", true);
}

static double without_past(Run *run, uint32_t resource, double staged) {
    if (!isnan(run->initials[resource]))
        return run->initials[resource];
    if (!isnan(staged))
        return staged;
    const Cell *cell = &run->machine.cells[resource];
    if (run->finished ? isnan(cell->value) : !readiness_is_ready(run, resource))
        return service_need(run, resource, TIME_NEVER);
    return cell->value;
}

/* A window with no length has kept only its last mark, so it may have none to name. */
static void tell_extreme(Run *run, uint32_t id, Recollection past) {
    const TrailState *state = &run->trails[id];
    for (size_t i = state->count; i-- > 0;) {
        const Mark *mark = trail_mark(state, i);
        if (mark->time < run->machine.now && mark->value == past.value) {
            run_tell(run, (Event){EVENT_EXTREME, .resource = run->plan->trails[id].resource, .value = mark->value,
                                  .time = mark->time});
            return;
        }
    }
}

/* The instant at which `stop_when` ends a run is part of it, and often holds the very extreme that ended it. */
static void add_last_instant(const Run *run, const Trail *trail, const TrailState *state, Recollection *past) {
    const Mark *last = state->count ? trail_mark(state, state->count - 1) : NULL;
    if (!last || last->time != run->machine.now)
        return;
    past->value = past->empty ? last->value : (trail->kind == TRAIL_LOWEST ? fmin : fmax)(past->value, last->value);
    past->empty = false;
}

double service_summary(Machine *machine, Operand operand, const double *arguments) {
    Run *run = machine_run(machine);
    const Trail *trail = &run->plan->trails[operand.index];
    const char *function = trail->kind == TRAIL_TOTAL ? "mean" : trail->kind == TRAIL_LOWEST ? "lowest" : "highest";
    Recollection past = trail_window(trail, &run->trails[operand.index], machine->now);
    if (past.hole != TIME_NEVER)
        return service_need(run, trail->resource, past.hole);
    if (run->finished && run->stopping && trail->kind != TRAIL_TOTAL && trail_is_open_ended(trail))
        add_last_instant(run, trail, &run->trails[operand.index], &past);
    if (past.empty)
        return told(run, trail, function, machine->now, without_past(run, trail->resource, arguments[0]));
    if (trail->kind == TRAIL_TOTAL)
        past.value = past.steady ? past.level : past.value / (double)(machine->now - past.from);
    told(run, trail, function, past.from, past.value);
    if (run->witness && trail->kind != TRAIL_TOTAL)
        tell_extreme(run, operand.index, past);
    return past.value;
}

double service_restart(Machine *machine, Operand operand, const double *arguments) {
    (void)arguments;
    Run *run = machine_run(machine);
    trail_restart(&run->plan->trails[operand.index], &run->trails[operand.index], machine->now);
    return 0;
}

size_t run_history_count(const Run *run, uint32_t trail) { return run->trails[trail].count; }

void run_history_row(const Run *run, uint32_t trail, size_t index, Time *time, double *value) {
    const Mark *mark = trail_mark(&run->trails[trail], index);
    *time = mark->time;
    *value = mark->value;
}

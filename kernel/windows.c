/* What formulas read of the past: the trails, with `initial` and the present to fall back on. */
#include "kernel/state.h"
#include "kernel/trail_scan.h"

static double service_need(Run *run, uint32_t resource, Time hole) {
    run->stopped = OUTCOME_NEED;
    run->blocker = (Blocker){run->machine.process, resource, hole};
    return NAN;
}

/* What was in force before the first write, which a criterion's window takes in; or NaN. */
static double initial_in_window(Run *run, const Trail *trail) {
    Supply supply = run->plan->resources[trail->resource].supply;
    double value = run->initials[trail->resource];
    if ((supply != SUPPLY_TIMED && supply != SUPPLY_WHEN) || isnan(value))
        return NAN;
    return trail->test.shape ? past_apply_test(run, trail->test, value) : value;
}

static void add_initial(Run *run, const Trail *trail, Recollection *past) {
    Time now = run->machine.now, until = past->empty ? now : past->from,
         from = trail_is_open_ended(trail) ? run->plan->start : time_add(now, trail->length, -1);
    from = from > run->plan->start ? from : run->plan->start;
    double value = from < until ? initial_in_window(run, trail) : NAN;
    if (!isnan(value))
        trail_prepend(trail, past, value, from, until);
}

static inline bool serves_criterion(const Run *run) { return RARELY(run->finished) && run->machine.process == NO_ID; }

/* A criterion with `per` is worked out with the clock set back to the end of each period. */
static bool is_set_back(const Run *run) { return run->machine.now < run->time; }

static bool is_scanned(const Trail *trail) { return trail->kind == TRAIL_PERCENTILE || trail_has_per(trail); }

static Recollection scan_window(Run *run, uint32_t id, double share) {
    const Trail *trail = &run->plan->trails[id];
    Time now = run->machine.now, start = run->plan->start;
    TrailSpan span = {.until = now,
                      .lead = serves_criterion(run) ? initial_in_window(run, trail) : NAN,
                      .lead_from = start,
                      .takes_last_instant = trail->closes || !is_set_back(run),
                      .share = share,
                      .moves_on = !serves_criterion(run) || (trail_has_per(trail) && !duration_is_zero(trail->length))};
    if (!duration_is_zero(trail->length))
        span.from = time_add(now, trail->length, -1);
    else if (trail_has_per(trail))
        span.from = now > start ? trail_period_begin(trail, now - 1) : start;
    else
        span.from = serves_criterion(run) ? start : run->trails[id].since;
    return trail_scan(trail, &run->trails[id], &span);
}

static inline Recollection read_window(Run *run, uint32_t id, double share) {
    if (RARELY(is_scanned(&run->plan->trails[id])))
        return scan_window(run, id, share);
    Recollection past = trail_window(&run->plan->trails[id], &run->trails[id], run->machine.now);
    if (serves_criterion(run))
        add_initial(run, &run->plan->trails[id], &past);
    return past;
}

static double told(Run *run, const Trail *trail, const char *function, Time time, double value) {
    if (run->tracer && !isnan(value))
        run_tell(run, (Event){function ? EVENT_READ_WINDOW : EVENT_READ_PAST, .resource = trail->resource,
                              .value = value, .time = time, .text = function, .length = trail->length});
    return value;
}

/* As at the end of a run, the last value holds whether or not it has lapsed. */
static double value_at_period_end(Run *run, uint32_t id) {
    const Trail *trail = &run->plan->trails[id];
    double value = trail_last_value(&run->trails[id], run->machine.now - !trail->closes);
    value = isnan(value) ? run->initials[trail->resource] : value;
    return isnan(value) ? service_need(run, trail->resource, run->machine.now) : value;
}

double service_lag(Machine *machine, Operand operand, const double *arguments) {
    Run *run = machine_run(machine);
    const Trail *trail = &run->plan->trails[operand.index];
    if (RARELY(trail_has_per(trail)) && trail->kind == TRAIL_AGO && duration_is_zero(trail->length))
        return is_set_back(run) ? value_at_period_end(run, operand.index) : arguments[0];
    /* By then the trail has what was written at this instant too, if a period ends here or `stop_when` held. */
    Recollection past = serves_criterion(run) && trail->kind == TRAIL_PREV
                            ? trail_counted_back(trail, &run->trails[operand.index], machine->now - 1)
                            : trail_lag(trail, &run->trails[operand.index], machine->now);
    if (past.hole != TIME_NEVER)
        return service_need(run, trail->resource, past.hole);
    return told(run, trail, NULL, past.empty ? TIME_NONE : past.from,
                past.empty ? run->initials[trail->resource] : past.value);
}

/* The tracer hears the mean in either case, since the unit of a total is the formula's affair. */
static inline double integrate(Run *run, uint32_t id, const char *function, bool gives_mean) {
    const Trail *trail = &run->plan->trails[id];
    Time now = run->machine.now;
    Recollection past = read_window(run, id, NAN);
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
    if (serves_criterion(run) && is_set_back(run))
        return service_need(run, resource, run->machine.now);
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

/* A stock's amount at `end`, or the instant at which `stop_when` ends a run, often holds the very extreme. */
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
    static const char *const names[] = {[TRAIL_TOTAL] = "mean",
                                        [TRAIL_PERCENTILE] = "percentile",
                                        [TRAIL_LOWEST] = "lowest",
                                        [TRAIL_HIGHEST] = "highest"};
    const char *function = names[trail->kind];
    Recollection past = read_window(run, operand.index, trail->kind == TRAIL_PERCENTILE ? arguments[1] : NAN);
    if (past.hole != TIME_NEVER)
        return service_need(run, trail->resource, past.hole);
    if (serves_criterion(run) && trail->kind != TRAIL_TOTAL && !is_scanned(trail))
        add_last_instant(run, trail, &run->trails[operand.index], &past);
    if (past.empty)
        return told(run, trail, function, machine->now, without_past(run, trail->resource, arguments[0]));
    if (trail->kind == TRAIL_TOTAL)
        past.value = past.steady ? past.level : past.value / (double)(machine->now - past.from);
    told(run, trail, function, past.from, past.value);
    if (run->tracer && trail->kind >= TRAIL_LOWEST)
        tell_extreme(run, operand.index, past);
    return past.value;
}

double service_restart(Machine *machine, Operand operand, const double *arguments) {
    (void)arguments;
    Run *run = machine_run(machine);
    trail_restart(&run->plan->trails[operand.index], &run->trails[operand.index], machine->now);
    return 0;
}

/* Evaluating a formula outside any step: for a rule's call, or for a criterion once the run has closed its last
 * periods. */
#include "kernel/compare.h"
#include "kernel/percentile.h"
#include "kernel/schedule/activation.h"

enum { MOST_NESTING = 16 };

static Outcome need_first(Run *run, Ids needs) {
    uint32_t i = 0;
    while (readiness_is_ready(run, needs.items[i]))
        i++;
    run->blocker = (Blocker){run->machine.process, needs.items[i], TIME_NEVER};
    return OUTCOME_NEED;
}

/* Makes `needs` ready from inside an executor, and comes back to it. */
static Outcome gather_inside(Run *run, Ids needs, bool in_place) {
    if (readiness_all_ready(run, needs))
        return OUTCOME_DONE;
    if (!in_place || run->nesting == MOST_NESTING)
        return need_first(run, needs);
    uint32_t process = run->machine.process, step = run->step;
    Initiator *initiator = run->initiator;
    run->nesting++;
    Outcome outcome = readiness_gather(run, needs, process);
    run->nesting--;
    run->monitor->process = process;
    activation_enter(run, process, step, initiator);
    return outcome;
}

Outcome activation_evaluate(Activation *activation, const Probe *probe, bool in_place, double *value) {
    Run *run = activation->run;
    Outcome outcome = gather_inside(run, probe->needs, in_place);
    while (outcome == OUTCOME_DONE && !program_run(run, probe->program)) {
        outcome = program_outcome(run, probe->program, &probe->part);
        uint32_t input = run->blocker.input;
        if (outcome == OUTCOME_NEED && run->blocker.hole == TIME_NEVER)
            outcome = gather_inside(run, (Ids){&input, 1}, in_place);
    }
    *value = run->machine.result;
    return outcome;
}

/* Runs the process at the end as if it were due, and keeps only those outputs that the criteria await. */
static Outcome close_period(Run *run, uint32_t process) {
    Ids outputs = run->plan->processes[process].steps->outputs;
    Cell *before = memory_new(outputs.count, sizeof *before);
    for (uint32_t i = 0; i < outputs.count; i++)
        before[i] = run->machine.cells[outputs.items[i]];
    activation_limits_reset(run);
    Outcome outcome = readiness_activate(run, process, 0, NO_ID, CAUSE_CLOCK);
    for (uint32_t i = 0; i < outputs.count; i++) {
        Ids trails = run->plan->resources[outputs.items[i]].trails;
        bool awaited = false;
        for (uint32_t t = 0; t < trails.count; t++)
            awaited |= run->plan->trails[trails.items[t]].by_period || run->plan->trails[trails.items[t]].to_end;
        if (!awaited)
            run->machine.cells[outputs.items[i]] = before[i];
    }
    run->machine.written_count = 0; /* what is made after the end is no row */
    free(before);
    return outcome;
}

static void fail_to_close(Run *run, const Resource *summary) {
    char when[TIME_TEXT_SIZE];
    run_note_pause(run);
    run_fail(run, "the last period of '%s' needs '%s', which has no value at %s", summary->path,
             run->plan->resources[run->chain.items[0].resource].path, time_format(run->missing_at, when));
}

/* Runs the producer, unless it has run at this instant. Data that covers the run exactly must serve it. */
static Outcome produce_at_end(Run *run, const Resource *of, bool *prolonged) {
    Machine *machine = &run->machine;
    if (machine->last_run[of->producers.items[0]] == machine->now)
        return OUTCOME_DONE;
    for (uint32_t i = 0; !*prolonged && i < run->plan->named_count; i++)
        machine->cells[i].until += machine->cells[i].until == machine->now;
    *prolonged = true;
    run->renewals++;
    return close_period(run, of->producers.items[0]);
}

/* A formula that also reads data has no value at the end if the data has none. */
static void follow_stocks_to_end(Run *run, uint32_t resource, bool *prolonged) {
    const Resource *of = &run->plan->resources[resource];
    if (produce_at_end(run, of, prolonged) != OUTCOME_DONE)
        return;
    for (uint32_t i = 0; i < of->trails.count; i++)
        if (trail_is_window(&run->plan->trails[of->trails.items[i]]))
            past_add(run, of->trails.items[i], run->machine.now, run->machine.cells[resource].value, TIME_NEVER);
}

bool run_close_periods(Run *run) {
    const Plan *plan = run->plan;
    Machine *machine = &run->machine;
    bool prolonged = false;
    for (uint32_t id = 0; id < plan->trail_count && !run->failure; id++) {
        const Trail *trail = &plan->trails[id];
        const Resource *of = &plan->resources[trail->resource];
        if (trail->to_end)
            follow_stocks_to_end(run, trail->resource, &prolonged);
        if (!trail->by_period)
            continue;
        if (of->supply == SUPPLY_TIMED && produce_at_end(run, of, &prolonged) == OUTCOME_NEED)
            fail_to_close(run, of);
        if (!run->failure)
            past_add(run, id, machine->now, machine->cells[trail->resource].value, TIME_NEVER);
    }
    return !run->failure;
}

/* At the end a value holds whether or not it has lapsed, but an on-demand one that nobody has needed is made now. */
static Outcome supply_at_end(Run *run, uint32_t resource) {
    const Resource *of = &run->plan->resources[resource];
    const Cell *cell = &run->machine.cells[resource];
    if (of->supply == SUPPLY_LASTING ? cell->stamp != TIME_NONE : !isnan(cell->value))
        return OUTCOME_DONE;
    run->blocker = (Blocker){NO_ID, resource, TIME_NEVER};
    run->resources[resource].blocker = (Blocker){NO_ID, NO_ID, TIME_NEVER};
    if (of->supply != SUPPLY_LASTING)
        return OUTCOME_NEED;
    /* Data that covers the run exactly must serve its producer. */
    for (Cell *other = run->machine.cells; other < run->machine.cells + run->plan->named_count; other++)
        other->until += other->until == run->machine.now;
    run->renewals++;
    return readiness_gather(run, (Ids){&resource, 1}, NO_ID);
}

static Outcome evaluate_once(Run *run, const Probe *probe) {
    activation_begin(run, NO_ID, NO_ID, NO_ID);
    return program_run(run, probe->program) ? OUTCOME_DONE : program_outcome(run, probe->program, &probe->part);
}

/* The mean is taken about the median, so that equal values have exactly that mean. */
static double join_periods(double *values, size_t count, double percent) {
    qsort(values, count, sizeof *values, compare_doubles);
    if (!isnan(percent)) {
        PercentilePlace place = percentile_place(percent, count);
        return percentile_between(place, values[place.below], values[place.above]);
    }
    long double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (long double)values[i] - values[count / 2];
    return (double)(values[count / 2] + sum / count);
}

/* The probe's trails have kept what each period needs, so it is enough to set the clock back. */
static Outcome evaluate_periods(Run *run, const Probe *probe) {
    Time end = run->machine.now;
    LIST(double) values = {0};
    Outcome outcome = OUTCOME_DONE;
    do {
        Time until = time_add(run->plan->start, probe->per, (int64_t)values.count + 1);
        run->machine.now = until < end ? until : end;
        outcome = evaluate_once(run, probe);
        LIST_ADD(values) = run->machine.result;
    } while (outcome == OUTCOME_DONE && run->machine.now < end);
    run->machine.now = end;
    if (outcome == OUTCOME_DONE)
        run->machine.result = join_periods(values.items, values.count, probe->across);
    free(values.items);
    return outcome;
}

bool run_evaluate(Run *run, const Probe *probe, double *value) {
    Outcome outcome = OUTCOME_DONE;
    activation_limits_reset(run);
    for (uint32_t i = 0; outcome == OUTCOME_DONE && i < probe->needs.count; i++)
        outcome = supply_at_end(run, probe->needs.items[i]);
    if (outcome == OUTCOME_DONE)
        outcome = duration_is_zero(probe->per) ? evaluate_once(run, probe) : evaluate_periods(run, probe);
    if (outcome == OUTCOME_NEED) {
        char when[TIME_TEXT_SIZE];
        run_note_pause(run);
        run_fail(run, "'%s' needs '%s', which has no value at %s", probe->part.name,
                 run->plan->resources[run->chain.items[0].resource].path, time_format(run->missing_at, when));
    }
    *value = run->machine.result;
    return outcome == OUTCOME_DONE;
}

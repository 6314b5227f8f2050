/* The initial values that read data, formulas or other stocks, and so are worked out at an instant. */
#include "kernel/schedule/activation.h"

static Outcome work_out(Run *run, const LateInitial *late) {
    for (Outcome outcome = readiness_gather(run, late->needs, NO_ID);; outcome = readiness_supply(run)) {
        if (outcome != OUTCOME_DONE)
            return outcome;
        run->drawing = late->resource;
        activation_begin(run, NO_ID, 0, NO_ID);
        if (vm_run(run, late->program))
            break;
        outcome = program_outcome(run, late->program, &late->part);
        if (run->tracer)
            run_tell(run, (Event){.kind = EVENT_ABANDONED});
        if (outcome != OUTCOME_NEED)
            return outcome;
    }
    double value = run->initials[late->resource] = run->machine.result;
    if (run->tracer)
        run_tell(run, (Event){EVENT_INITIAL, .resource = late->resource, .value = value});
    Cell *cell = &run->machine.cells[late->resource];
    const Series *series = run->plan->resources[late->resource].details->series;
    bool has_earlier_row = series && series->count && series->times[0] < run->machine.now;
    if (cell->stamp == TIME_NONE)
        cell->value = cell->before = value;
    else if (run->machine.now == run->plan->start && !has_earlier_row)
        cell->before = value;
    return resource_check(run, late->resource, value) ? OUTCOME_DONE : OUTCOME_FAIL;
}

Outcome initials_work_out(Run *run) {
    Outcome outcome = OUTCOME_DONE;
    for (uint32_t i = 0; outcome == OUTCOME_DONE && i < run->plan->late_initial_count; i++)
        if (isnan(run->initials[run->plan->late_initials[i].resource]))
            outcome = work_out(run, &run->plan->late_initials[i]);
    return outcome;
}

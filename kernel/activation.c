/* One attempt at an activation or a test, once its inputs are ready; and the limit on how many an instant may have. */
#include "kernel/activation.h"

enum { MOST_LOOPERS_NAMED = 10, MOST_NESTING = 16 };

static void fail_loop(Run *run) {
    Text names;
    text_open(&names);
    for (size_t i = 0; i < run->looping.count; i++)
        text_printf(&names, "%s'%s'", i ? ", " : "", run->plan->processes[run->looping.items[i]].path);
    char *list = text_close(&names), when[TIME_TEXT_SIZE];
    run_fail(
        run,
        "no time passes at %s, because of a loop in %s\n  The limit for one instant is %d activations and steps (%d "
        "of rule sets and queries), and %d more for each process and initiator. Give the loop a 'wait'.",
        time_format(run->machine.now, when), list, STEPS_PER_INSTANT, EXECUTIONS_PER_INSTANT, ALLOWANCE);
    free(list);
}

/* Notes who runs as the limit draws near. False once it is passed. */
static bool watch_for_loop(Run *run, uint32_t process) {
    size_t known = 0;
    while (known < run->looping.count && run->looping.items[known] != process)
        known++;
    if (known == run->looping.count && known < MOST_LOOPERS_NAMED)
        LIST_ADD(run->looping) = process;
    if (run->steps_left >= 0 && run->executions_left >= 0)
        return true;
    fail_loop(run);
    return false;
}

static void enter(Run *run, uint32_t process, uint32_t step, uint32_t initiator) {
    activation_enter(run, process, step, initiator == NO_ID ? NULL : run->initiators.items[initiator]);
    if (run->witness)
        run_tell_beginning(run);
}

static Outcome abandon(Run *run, Program program, const Part *parts) {
    Outcome outcome = program_outcome(run, program, parts);
    if (run->witness)
        run_tell(run, (Event){.kind = EVENT_ABANDONED});
    return outcome;
}

Outcome activation_attempt(Run *run, uint32_t process, uint32_t step, uint32_t initiator, Cause cause,
                           uint32_t resource) {
    Machine *machine = &run->machine;
    ProcessState *state = &run->processes[process];
    if ((--run->steps_left < STEPS_TO_SEE_A_LOOP || run->executions_left < STEPS_TO_SEE_A_LOOP) &&
        !watch_for_loop(run, process))
        return OUTCOME_FAIL;
    state->repeat = machine->last_run[process] == machine->now ? state->repeat : 0;
    enter(run, process, step, initiator);
    Program program = state->direct.shape ? state->direct : run->plan->processes[process].steps[step].program;
    if (!program_run(run, program))
        return abandon(run, program, run->plan->processes[process].steps[step].parts);

    if (state->due == TIME_NONE) {
        state->repeat += state->repeats;
    } else {
        state->count++;
        if (state->due == machine->now) /* and not started early */
            calendar_wait(run, process, machine->delay);
    }
    if (run->witness)
        run_tell(run, (Event){.kind = EVENT_DONE, .cause = cause, .resource = resource});
    return OUTCOME_DONE;
}

Outcome condition_attempt(Run *run, uint32_t condition, uint32_t initiator, bool *holds) {
    const Condition *test = &run->plan->conditions[condition];
    if (test->kind == CONDITION_WHEN && run->machine.last_run[test->process] != run->machine.now)
        run->processes[test->process].repeat = 0;
    enter(run, test->process, test->step, initiator);
    if (!program_run(run, test->program))
        return abandon(run, test->program, &test->part);
    *holds = run->machine.result != 0;
    if (run->witness)
        run_tell(run, (Event){.kind = EVENT_TESTED, .value = *holds, .text = test->part.text});
    return OUTCOME_DONE;
}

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
    run->beacon->process = process;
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

bool run_evaluate(Run *run, const Probe *probe, double *value) {
    Outcome outcome = OUTCOME_DONE;
    activation_limits_reset(run);
    for (uint32_t i = 0; outcome == OUTCOME_DONE && i < probe->needs.count; i++)
        outcome = supply_at_end(run, probe->needs.items[i]);
    if (outcome == OUTCOME_DONE) {
        enter(run, NO_ID, NO_ID, NO_ID);
        outcome = program_run(run, probe->program) ? OUTCOME_DONE : program_outcome(run, probe->program, &probe->part);
    }
    if (outcome == OUTCOME_NEED) {
        char when[TIME_TEXT_SIZE];
        run_note_pause(run);
        run_fail(run, "'%s' needs '%s', which has no value at %s", probe->part.name,
                 run->plan->resources[run->chain.items[0].resource].path, time_format(run->missing_at, when));
    }
    *value = run->machine.result;
    return outcome == OUTCOME_DONE;
}

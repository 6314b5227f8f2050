/* One attempt at an activation or a test, once its inputs are ready; and the limit on how many an instant may have. */
#include "kernel/schedule/activation.h"

#include "kernel/overrides.h"

enum { MOST_LOOPERS_NAMED = 10 };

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

static Outcome abandon(Run *run, Program program, const Part *parts) {
    Outcome outcome = program_outcome(run, program, parts);
    if (run->tracer)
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
    activation_begin(run, process, step, initiator);
    Program program = state->direct.shape ? state->direct : run->plan->processes[process].steps[step].program;
    bool done = program_run(run, program);
    if (RARELY(run->overrides))
        done = overrides_end_step(run, done);
    if (!done)
        return abandon(run, program, run->plan->processes[process].steps[step].parts);

    if (state->due == TIME_NONE) {
        state->repeat += state->repeats;
    } else {
        state->count++;
        if (state->due == machine->now) /* and not started early */
            calendar_wait(run, process, machine->delay);
    }
    if (run->tracer)
        run_tell(run, (Event){.kind = EVENT_DONE, .cause = cause, .resource = resource});
    return OUTCOME_DONE;
}

Outcome condition_attempt(Run *run, uint32_t condition, uint32_t initiator, bool *holds) {
    const Condition *test = &run->plan->conditions[condition];
    if (test->kind == CONDITION_WHEN && run->machine.last_run[test->process] != run->machine.now)
        run->processes[test->process].repeat = 0;
    activation_begin(run, test->process, test->step, initiator);
    if (!program_run(run, test->program))
        return abandon(run, test->program, &test->part);
    *holds = run->machine.result != 0;
    if (run->tracer)
        run_tell(run, (Event){.kind = EVENT_TESTED, .value = *holds, .text = test->part.text});
    return OUTCOME_DONE;
}

Outcome rate_attempt(Run *run, const Condition *condition) {
    run->rate = condition->rate;
    activation_begin(run, condition->process, 0, NO_ID);
    if (!program_run(run, condition->program))
        return abandon(run, condition->program, &condition->part);
    if (run->tracer)
        run_tell(run, (Event){.kind = EVENT_DONE, .cause = CAUSE_CHANGE, .resource = NO_ID});
    return OUTCOME_DONE;
}

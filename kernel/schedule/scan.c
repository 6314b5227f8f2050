/* The scan: testing the conditions that have been called for, in their turns, and running what they release. */
#include "kernel/schedule/conditions.h"

static inline Outcome evaluate(Run *run, uint32_t condition, uint32_t initiator, bool *holds) {
    const Condition *test = &run->plan->conditions[condition];
    for (;;) {
        Outcome outcome = test->needs.count ? readiness_gather(run, test->needs, test->process) : OUTCOME_DONE;
        if (outcome != OUTCOME_DONE)
            return outcome;
        outcome = condition_attempt(run, condition, initiator, holds);
        if (outcome != OUTCOME_NEED)
            return outcome;
        outcome = readiness_supply(run);
        if (outcome != OUTCOME_DONE)
            return outcome;
    }
}

static Outcome test_stop(Run *run, uint32_t condition) {
    bool holds = false;
    Outcome outcome = evaluate(run, condition, NO_ID, &holds);
    run->conditions[condition].turn = NOT_CALLED;
    run->stopping |= holds;
    return outcome;
}

static Outcome test_waiter(Run *run, uint32_t condition) {
    const Condition *test = &run->plan->conditions[condition];
    ConditionState *state = &run->conditions[condition];
    uint32_t initiator = state->cursor;
    uint64_t epoch = run->epoch;
    bool holds = false;
    Outcome outcome = evaluate(run, condition, initiator, &holds);
    Ids needs = run->plan->processes[test->process].steps[test->step].needs;
    if (outcome == OUTCOME_DONE && holds && test->kind == CONDITION_UNTIL && needs.count)
        outcome = readiness_gather(run, needs, test->process);
    if (outcome != OUTCOME_DONE)
        return outcome;

    if (run->epoch != epoch) { /* a producer wrote a shared resource, so the scan starts again */
        queue_push(&run->tests, (QueueEntry){state->turn, condition, 0});
        return OUTCOME_DONE;
    }
    if (!holds) {
        condition_set_cursor(run, condition, test->per_initiator ? run->initiators.items[initiator]->behind : NO_ID);
        return OUTCOME_DONE;
    }
    if (test->kind == CONDITION_UNLESS)
        return track_cut_short(run, initiator);
    condition_leave(run, initiator);
    return track_walk(run, initiator, true);
}

Outcome condition_test_standing(Run *run, uint32_t condition) {
    const Condition *test = &run->plan->conditions[condition];
    Outcome outcome = run->tape ? tape_prepare_test(run, condition) : OUTCOME_DONE;
    if (outcome != OUTCOME_DONE)
        return outcome;
    return test->kind == CONDITION_STOP ? test_stop(run, condition) : readiness_test_when(run, condition);
}

Outcome conditions_scan(Run *run) {
    Outcome outcome = OUTCOME_DONE;
    while (outcome == OUTCOME_DONE && run->tests.count) {
        QueueEntry entry = queue_pop(&run->tests);
        if (entry.id == NO_ID)
            outcome = tape_scan(run);
        else if (run->conditions[entry.id].turn == entry.key)
            outcome = (run->conditions[entry.id].standing ? condition_test_standing : test_waiter)(run, entry.id);
    }
    return outcome;
}

/* The waiting conditions and the scan.
 *
 * A condition is tested only when something calls for it. Initiators that wait on one condition form a line, and a call
 * puts a cursor on its first. A condition that is the same for all of them is tested for that one alone, so a release
 * costs the same in a line of any length. */
#include "kernel/state.h"

/* By priority; then `when` processes in path order; then initiators as they began to wait. */
int64_t condition_fixed_turn(const Plan *plan, uint32_t condition) {
    return (int64_t)plan->conditions[condition].level << TURN_LEVEL_SHIFT | plan->conditions[condition].process;
}

static inline void set_turn(Run *run, uint32_t condition, int64_t turn) {
    ConditionState *state = &run->conditions[condition];
    if (state->turn != turn && turn != NOT_CALLED)
        queue_push(&run->tests, (QueueEntry){turn, condition, 0});
    state->turn = turn;
}

static inline void set_cursor(Run *run, uint32_t condition, uint32_t initiator) {
    int64_t level = (int64_t)run->plan->conditions[condition].level << TURN_LEVEL_SHIFT;
    run->conditions[condition].cursor = initiator;
    set_turn(run, condition,
             initiator == NO_ID ? NOT_CALLED : level + UINT32_MAX + (int64_t)run->initiators.items[initiator]->joined);
}

void condition_call(Run *run, uint32_t condition) {
    if (run->conditions[condition].standing)
        set_turn(run, condition, condition_fixed_turn(run->plan, condition));
    else if (run->conditions[condition].first != NO_ID)
        set_cursor(run, condition, run->conditions[condition].first);
}

static void hear_call(void *run, uint32_t condition) { condition_call(run, condition); }

/* All of an epoch's events come before its first test, so one call serves for them all. */
void conditions_call_through(Run *run, uint32_t relay) {
    relays_pass(&run->relays, run->plan, (Ids){&relay, 1}, run->epoch, hear_call, run);
}

void condition_join(Run *run, uint32_t condition, uint32_t initiator, bool test) {
    ConditionState *state = &run->conditions[condition];
    Initiator *waiter = run->initiators.items[initiator];
    waiter->condition = condition;
    waiter->joined = ++run->joins;
    waiter->ahead = state->last;
    waiter->behind = NO_ID;
    *(state->last == NO_ID ? &state->first : &run->initiators.items[state->last]->behind) = initiator;
    state->last = initiator;
    if (test && state->cursor == NO_ID)
        set_cursor(run, condition, initiator);
}

void condition_leave(Run *run, uint32_t initiator) {
    Initiator *waiter = run->initiators.items[initiator];
    ConditionState *state = &run->conditions[waiter->condition];
    *(waiter->ahead == NO_ID ? &state->first : &run->initiators.items[waiter->ahead]->behind) = waiter->behind;
    *(waiter->behind == NO_ID ? &state->last : &run->initiators.items[waiter->behind]->ahead) = waiter->ahead;
    if (state->cursor == initiator)
        set_cursor(run, waiter->condition, waiter->behind);
    waiter->condition = NO_ID;
}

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
        set_cursor(run, condition, test->personal ? run->initiators.items[initiator]->behind : NO_ID);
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

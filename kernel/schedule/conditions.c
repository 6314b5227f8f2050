/* The waiting conditions, and the calls for their tests.
 *
 * A condition is tested only when something calls for it. Initiators that wait on one condition form a line, and a call
 * puts a cursor on its first. A condition that is the same for all of them is tested for that one alone, so a release
 * costs the same in a line of any length. */
#include "kernel/schedule/conditions.h"

/* By priority; then `when` processes in path order; then initiators as they began to wait. */
int64_t condition_fixed_turn(const Plan *plan, uint32_t condition) {
    return (int64_t)plan->conditions[condition].level << TURN_LEVEL_SHIFT | plan->conditions[condition].process;
}

void condition_call(Run *run, uint32_t condition) {
    if (run->conditions[condition].is_rate)
        condition_call_rate(run, condition);
    else if (run->conditions[condition].standing)
        condition_set_turn(run, condition, condition_fixed_turn(run->plan, condition));
    else if (run->conditions[condition].first != NO_ID)
        condition_set_cursor(run, condition, run->conditions[condition].first);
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
        condition_set_cursor(run, condition, initiator);
}

void condition_leave(Run *run, uint32_t initiator) {
    Initiator *waiter = run->initiators.items[initiator];
    ConditionState *state = &run->conditions[waiter->condition];
    *(waiter->ahead == NO_ID ? &state->first : &run->initiators.items[waiter->ahead]->behind) = waiter->behind;
    *(waiter->behind == NO_ID ? &state->last : &run->initiators.items[waiter->behind]->ahead) = waiter->ahead;
    if (state->cursor == initiator)
        condition_set_cursor(run, waiter->condition, waiter->behind);
    waiter->condition = NO_ID;
}

/* A condition's place among those that are to be tested. */
#ifndef KERNEL_SCHEDULE_CONDITIONS_H
#define KERNEL_SCHEDULE_CONDITIONS_H

#include "kernel/state.h"

static inline void condition_set_turn(Run *run, uint32_t condition, int64_t turn) {
    ConditionState *state = &run->conditions[condition];
    if (state->turn != turn && turn != NOT_CALLED)
        queue_push(&run->tests, (QueueEntry){turn, condition, 0});
    state->turn = turn;
}

static inline void condition_set_cursor(Run *run, uint32_t condition, uint32_t initiator) {
    int64_t level = (int64_t)run->plan->conditions[condition].level << TURN_LEVEL_SHIFT;
    run->conditions[condition].cursor = initiator;
    condition_set_turn(run, condition,
                       initiator == NO_ID ? NOT_CALLED
                                          : level + UINT32_MAX + (int64_t)run->initiators.items[initiator]->joined);
}

static inline void condition_call_rate(Run *run, uint32_t condition) {
    if (run->conditions[condition].turn == NOT_CALLED)
        LIST_ADD(run->rates) = condition;
    run->conditions[condition].turn = 0;
}

#endif

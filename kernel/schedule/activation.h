/* The parts of an activation that the busiest loops take in line. */
#ifndef KERNEL_SCHEDULE_ACTIVATION_H
#define KERNEL_SCHEDULE_ACTIVATION_H

#include "kernel/schedule/calendar.h"

#ifndef STEPS_PER_INSTANT /* the fuzzers lower it, or they would spend their time in endless loops */
#define STEPS_PER_INSTANT 5000000
#endif

enum {
    EXECUTIONS_PER_INSTANT = 200000, /* of rule sets and queries, which take far longer */
    ALLOWANCE = 20,                  /* more of each, for every process and initiator */
    STEPS_TO_SEE_A_LOOP = 1000,
};

static inline void activation_limits_reset(Run *run) {
    int64_t allowance = ALLOWANCE * (int64_t)(run->plan->process_count + run->live_initiators);
    run->steps_left = STEPS_PER_INSTANT + allowance;
    run->executions_left = EXECUTIONS_PER_INSTANT + allowance;
    run->looping.count = 0;
}

static inline void activation_enter(Run *run, uint32_t process, uint32_t step, Initiator *initiator) {
    run->machine.process = process;
    run->step = step;
    run->initiator = initiator;
    run->machine.locals = initiator ? initiator->locals : NULL;
}

/* The same by the initiator's number, which may be NO_ID. The tracer hears of it. */
static inline void activation_begin(Run *run, uint32_t process, uint32_t step, uint32_t initiator) {
    activation_enter(run, process, step, initiator == NO_ID ? NULL : run->initiators.items[initiator]);
    if (run->tracer)
        run_tell_beginning(run);
}

static inline bool activation_is_within_limits(const Run *run) {
    return run->steps_left > STEPS_TO_SEE_A_LOOP && run->executions_left > STEPS_TO_SEE_A_LOOP;
}

/* Whether a program with no inputs to make ready may simply be run: nobody listens or overrides, and no loop is being
 * watched. */
static inline bool activation_is_plain(const Run *run) {
    return !run->tracer && !run->overrides && activation_is_within_limits(run);
}

#endif

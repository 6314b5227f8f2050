/* The parts of an instant, which the general scheduler and the shortcuts share. */
#ifndef KERNEL_INSTANT_H
#define KERNEL_INSTANT_H

#include "kernel/fast/shortcuts.h"
#include "kernel/invariants.h"
#include "kernel/overrides.h"
#include "kernel/schedule/activation.h"
#include "kernel/solver/solver.h"
#include "kernel/stocks.h"

/* The whole of any instant. */
Outcome instant_run(Run *run, Time now);
Outcome instant_serve_list(Run *run);
Outcome instant_begin_transits(Run *run);
Outcome instant_keep_up(Run *run);
Outcome instant_follow_changes(Run *run);

static inline void instant_begin(Run *run, Time now) {
    if (CHECKS_INVARIANTS)
        invariants_before_instant(run, now);
    run->monitor->now = run->machine.now = run->time = now;
    run->epoch++;
    run->due_clocks.count = run->agenda.count = run->next_turn = run->late_count = 0;
    run->tape = NULL;
    run->instant_pending = run->is_open = false;
    activation_limits_reset(run);
}

static inline Outcome instant_serve(Run *run) {
    Outcome outcome = run->tests.count ? conditions_scan(run) : OUTCOME_DONE;
    if (run->tape)
        tape_end_tests(run);
    return outcome == OUTCOME_DONE ? instant_serve_list(run) : outcome;
}

/* After the activation list, which gave `outcome`. */
static inline Outcome instant_close(Run *run, Outcome outcome, bool begins_transits) {
    if (outcome == OUTCOME_DONE && begins_transits)
        outcome = instant_begin_transits(run);
    if (outcome == OUTCOME_DONE && (run->lapsed.count || begins_transits))
        outcome = instant_keep_up(run);
    if (RARELY(run->overrides) && outcome == OUTCOME_DONE)
        outcome = overrides_follow(run);
    if (outcome == OUTCOME_DONE && run->plan->rate_count && run->tape)
        tape_call_rates(run);
    if (outcome == OUTCOME_DONE && run->plan->rate_count && (outcome = instant_follow_changes(run)) == OUTCOME_DONE)
        stocks_begin_steps(run);
    if (outcome == OUTCOME_DONE && run->solver)
        outcome = solver_close_instant(run);
    if (outcome == OUTCOME_DONE)
        instant_settle(run);
    return run->failure ? OUTCOME_FAIL : outcome;
}

static inline bool run_has_broken_guard(const Run *run) {
    for (uint32_t i = 0; RARELY(i < run->guard_count); i++)
        if (run->machine.cells[run->guards[i].resource].value != run->guards[i].value)
            return true;
    return false;
}

#endif

/* Running a stretch of instants in lockstep. */
#include "kernel/fast/lockstep.h"
#include "kernel/instant.h"

/* What instant_serve() does, after the tape has been played as far as it goes. */
static Outcome serve_after_tape(Run *run, const Tape *tape, Outcome outcome) {
    if (outcome == OUTCOME_DONE && run->tests.count)
        outcome = conditions_scan(run);
    bool has_more = run->tape_at < tape->tasks.count || run->late.count;
    return outcome == OUTCOME_DONE && has_more ? instant_serve_list(run) : outcome;
}

static bool has_clocks_of(const Lockstep *lockstep, const Tape *tape) {
    size_t found = 0;
    for (size_t i = 0; i < tape->clocks.count; i++)
        for (uint32_t k = 0; k < lockstep->clock_count; k++)
            found += lockstep->clocks[k].id == tape->clocks.items[i];
    return found == lockstep->clock_count && found == tape->clocks.count;
}

static inline bool may_stay_in_step(Run *run, const Lockstep *lockstep, Time until) {
    return lockstep->next < until && lockstep->next < calendar_next(run) &&
           !atomic_load_explicit(&run->monitor->attention, memory_order_relaxed);
}

static Outcome step_together(Run *run, Lockstep *lockstep, const Tape *tape) {
    instant_begin(run, lockstep->next);
    run->due_clocks.count = tape->clocks.count; /* the list is still that of the last instant */
    if (!lockstep_open_instant(run, lockstep, lockstep->clock_count))
        return OUTCOME_FAIL;
    run->first_epoch = run->epoch;
    if (run->plan->held_count)
        stocks_hold(run);
    tape_begin(run, tape);
    run->is_open = true;
    if (run->tests.count)
        return instant_close(run, instant_serve(run), false);
    run->initiator = NULL;
    run->step = 0;
    if (tape->native)
        run->tape_at = tape->native(&run->machine, tape->tasks.items, tape->tasks.count);
    Outcome outcome = run->tape_at == tape->tasks.count ? OUTCOME_DONE : tape_play_rest(run);
    return instant_close(run, serve_after_tape(run, tape, outcome), false);
}

/* Whether an instant is no more than one clock's tick, the rows, the compiled tape, and the rows for the host. */
static bool is_bare(const Run *run, const Lockstep *lockstep, const Tape *tape) {
    const Plan *plan = run->plan;
    return tape->native && lockstep->clock_count == 1 && !plan->condition_count && !plan->trail_count &&
           !plan->transit_count && !run->guard_count && !run->overrides;
}

/* Does what step_together() would for such instants, which need little of what the last one left to be set again. */
static __attribute__((noinline)) Outcome step_barely(Run *run, Lockstep *lockstep, Time until, uint64_t *count) {
    Machine *machine = &run->machine;
    const Tape *tape = run->tape;
    Native *play = tape->native;
    run->initiator = NULL;
    for (; may_stay_in_step(run, lockstep, until); ++*count) {
        if (CHECKS_INVARIANTS)
            invariants_before_instant(run, lockstep->next);
        run->monitor->now = machine->now = run->time = lockstep->next;
        run->first_epoch = ++run->epoch;
        if (!lockstep_open_instant(run, lockstep, 1))
            return OUTCOME_FAIL;
        run->tape_at = play(machine, tape->tasks.items, tape->tasks.count);
        if (RARELY(run->tape_at != tape->tasks.count)) {
            activation_limits_reset(run);
            run->off_tape = false;
            return instant_close(run, serve_after_tape(run, tape, tape_play_rest(run)), false);
        }
        if (CHECKS_INVARIANTS)
            invariants_after_instant(run);
        size_t rows = machine->written_count; /* with no trails, all that is listed is recorded */
        for (size_t i = 0; i < rows; i++)
            run->rows[i] = (Row){machine->written[i], machine->cells[machine->written[i]].value};
        machine->written_count = 0;
        instant_hand_over(run, rows);
    }
    return OUTCOME_DONE;
}

/* The most instants after which compiling their tape is weighed. */
enum { INSTANTS_BEFORE_COMPILING = 256 };

Outcome lockstep_run(Run *run, Time until, uint64_t *count) {
    const Tape *tape = run->tape;
    Lockstep lockstep;
    Outcome outcome = OUTCOME_DONE;
    if (calendar_next(run) >= until || !lockstep_begin(run, &lockstep))
        return outcome;
    if (!has_clocks_of(&lockstep, tape))
        until = TIME_NONE;
    Time period = lockstep.clocks->period;
    if (tape->size && until > lockstep.next && (until - lockstep.next) / period > INSTANTS_BEFORE_COMPILING)
        until = lockstep.next + INSTANTS_BEFORE_COMPILING * period;
    bool bare = is_bare(run, &lockstep, tape);
    while (outcome == OUTCOME_DONE && may_stay_in_step(run, &lockstep, until) && !run->stopping &&
           !run_has_broken_guard(run) && run->work < run->work_checkpoint) {
        outcome = step_together(run, &lockstep, tape);
        ++*count;
        if (bare && outcome == OUTCOME_DONE)
            outcome = step_barely(run, &lockstep, until, count);
    }
    lockstep_end(run, &lockstep);
    if (tape->size && *count >= LOCKSTEP_WORTH_WHILE && outcome == OUTCOME_DONE)
        native_consider_tape(run, (Tape *)tape, *count, period);
    return outcome;
}

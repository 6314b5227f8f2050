/* The main loop: time jumps to the next instant at which something is due, and that instant is run. */
#include "kernel/compare.h"
#include "kernel/fast/lockstep.h"
#include "kernel/fast/shortcuts.h"
#include "kernel/invariants.h"
#include "kernel/overrides.h"
#include "kernel/schedule/activation.h"
#include "kernel/solver/solver.h"
#include "kernel/stocks.h"
#include "kernel/transit.h"

static int compare_turns(const void *a, const void *b) {
    const Turn *left = a, *right = b;
    if (left->process != right->process)
        return left->process < right->process ? -1 : 1;
    return (left->serial > right->serial) - (left->serial < right->serial);
}

/* The processes and initiators that are due, by priority and path, and the tests that clocks call for. What is on
 * clocks goes on a tape if there is one. */
static void form_activation_list(Run *run, bool may_use_tape) {
    if (run->due_clocks.count && may_use_tape)
        tape_choose(run);
    for (size_t i = 0; !run->tape && i < run->due_clocks.count; i++) {
        const Clock *clock = &run->plan->clocks[run->due_clocks.items[i]];
        conditions_call(run, clock->calls);
        for (uint32_t m = 0; m < clock->members.count; m++)
            LIST_ADD(run->agenda) = (Turn){.process = clock->members.items[m], .initiator = NO_ID};
    }
    for (size_t i = 1; i < run->agenda.count; i++) {
        if (compare_turns(&run->agenda.items[i - 1], &run->agenda.items[i]) > 0) {
            qsort(run->agenda.items, run->agenda.count, sizeof(Turn), compare_turns);
            break;
        }
    }
}

static Outcome take_turn(Run *run, Turn turn) {
    if (turn.initiator != NO_ID)
        return run->initiators.items[turn.initiator]->ticket == turn.ticket ? track_walk(run, turn.initiator, false)
                                                                            : OUTCOME_DONE;
    if (run->machine.last_run[turn.process] == run->machine.now) /* another process has started it */
        return OUTCOME_DONE;
    return readiness_activate(run, turn.process, 0, NO_ID, CAUSE_CLOCK);
}

/* Takes the first from the activation list, runs it with the producers that it starts, and scans; until none is left.
 */
static Outcome serve_activation_list(Run *run) {
    for (;;) {
        uint32_t listed = run->next_turn < run->agenda.count ? run->agenda.items[run->next_turn].process : NO_ID;
        uint32_t taped = run->tape ? tape_next_root(run) : NO_ID, first = taped < listed ? taped : listed;
        Outcome outcome = OUTCOME_DONE;
        if (run->late.count &&
            (first == NO_ID || queue_first_key(&run->late) >> TURN_LEVEL_SHIFT < run->plan->processes[first].level)) {
            QueueEntry late = queue_pop(&run->late);
            outcome = take_turn(run, (Turn){.initiator = late.id, .ticket = late.tag});
        } else if (taped < listed) {
            outcome = tape_play(run, run->late.count ? taped + 1 : listed);
        } else if (listed != NO_ID) {
            outcome = take_turn(run, run->agenda.items[run->next_turn++]);
        } else {
            return OUTCOME_DONE;
        }
        if (outcome == OUTCOME_DONE && run->tests.count)
            outcome = conditions_scan(run);
        if (outcome != OUTCOME_DONE)
            return outcome;
    }
}

static bool first_value_lies_ahead(const Run *run, uint32_t id) {
    const Resource *resource = &run->plan->resources[id];
    if (run->machine.cells[id].stamp != TIME_NONE)
        return false;
    if (resource->supply == SUPPLY_LASTING)
        return resource->series && resource->series->count;
    return resource->supply != SUPPLY_TIMED || readiness_timed_producer(run, resource, id) == NO_ID;
}

/* Makes the inputs of the delays ready, and has them all fed. */
static Outcome begin_transits(Run *run) {
    Outcome outcome = OUTCOME_DONE;
    for (uint32_t id = 0; outcome == OUTCOME_DONE && id < run->plan->transit_count; id++) {
        if (!run->plan->transits[id].is_idle)
            transit_call(run, id);
        outcome = readiness_gather(run, run->plan->transits[id].needs, run->plan->transits[id].process);
    }
    return outcome;
}

/* Renews the values under windows and lags that have lapsed, so that their past has no holes. */
static Outcome keep_up(Run *run) {
    if (run->lapsed.count)
        qsort(run->lapsed.items, run->lapsed.count, sizeof(uint32_t), compare_ids);
    for (size_t i = 0; i < run->lapsed.count; i++) {
        uint32_t id = run->lapsed.items[i];
        Outcome outcome = first_value_lies_ahead(run, id) ? OUTCOME_DONE : readiness_gather(run, (Ids){&id, 1}, NO_ID);
        if (outcome == OUTCOME_NEED && run->plan->resources[id].upkeep == UPKEEP_IF_POSSIBLE)
            calendar_watch_lapse(run, id, run->machine.now + 1);
        else if (outcome != OUTCOME_DONE)
            return outcome;
    }
    run->lapsed.count = 0;
    /* A producer that was started early may have written a shared resource. */
    Outcome outcome = conditions_scan(run);
    return outcome == OUTCOME_DONE ? serve_activation_list(run) : outcome;
}

/* Works out again the rates whose inputs have changed. */
static Outcome follow_changes(Run *run) {
    Outcome outcome = OUTCOME_DONE;
    while (outcome == OUTCOME_DONE && run->rates.count) {
        if (run->solver)
            solver_note_rates(run);
        outcome = stocks_follow_changes(run);
        /* As in keep_up(). */
        if (outcome == OUTCOME_DONE && run->tests.count)
            outcome = conditions_scan(run);
        if (outcome == OUTCOME_DONE && run->late.count)
            outcome = serve_activation_list(run);
    }
    return outcome;
}

static inline void begin_instant(Run *run, Time now) {
    if (CHECKS_INVARIANTS)
        invariants_before_instant(run, now);
    run->monitor->now = run->machine.now = run->time = now;
    run->epoch++;
    run->due_clocks.count = run->agenda.count = run->next_turn = run->late_count = 0;
    run->tape = NULL;
    run->instant_pending = run->is_open = false;
    activation_limits_reset(run);
}

static inline Outcome serve_instant(Run *run) {
    Outcome outcome = run->tests.count ? conditions_scan(run) : OUTCOME_DONE;
    if (run->tape)
        tape_end_tests(run);
    return outcome == OUTCOME_DONE ? serve_activation_list(run) : outcome;
}

/* After the activation list, which gave `outcome`. */
static inline Outcome close_instant(Run *run, Outcome outcome, bool begins_transits) {
    if (outcome == OUTCOME_DONE && begins_transits)
        outcome = begin_transits(run);
    if (outcome == OUTCOME_DONE && (run->lapsed.count || begins_transits))
        outcome = keep_up(run);
    if (RARELY(run->overrides) && outcome == OUTCOME_DONE)
        outcome = overrides_follow(run);
    if (outcome == OUTCOME_DONE && run->plan->rate_count && run->tape)
        tape_call_rates(run);
    if (outcome == OUTCOME_DONE && run->plan->rate_count && (outcome = follow_changes(run)) == OUTCOME_DONE)
        stocks_begin_steps(run);
    if (outcome == OUTCOME_DONE && run->solver)
        outcome = solver_close_instant(run);
    if (outcome == OUTCOME_DONE)
        instant_settle(run);
    return run->failure ? OUTCOME_FAIL : outcome;
}

static Outcome run_instant(Run *run, Time now) {
    bool is_first = run->instant_pending; /* of the run, or of a changed model */
    begin_instant(run, now);
    if (run->solver && !solver_open_instant(run))
        return OUTCOME_FAIL;
    if (!calendar_open_instant(run)) /* data rows, answers and stocks take effect */
        return OUTCOME_FAIL;
    if (RARELY(run->overrides) && !overrides_take(run, false))
        return OUTCOME_FAIL;
    run->first_epoch = run->epoch;
    Outcome outcome = is_first ? initials_work_out(run) : OUTCOME_DONE;
    if (outcome != OUTCOME_DONE)
        return run->failure ? OUTCOME_FAIL : outcome;
    if (RARELY(run->overrides) && is_first && !overrides_take(run, true))
        return OUTCOME_FAIL;
    if (run->plan->held_count)
        stocks_hold(run);
    form_activation_list(run, !is_first || !run->plan->late_initial_count);
    run->is_open = true;
    if (RARELY(run->overrides))
        outcome = overrides_pass_on(run);
    return close_instant(run, outcome == OUTCOME_DONE ? serve_instant(run) : outcome,
                         is_first && run->plan->transit_count);
}

/* What serve_instant() does, after the tape has been played as far as it goes. */
static Outcome serve_after_tape(Run *run, const Tape *tape, Outcome outcome) {
    if (outcome == OUTCOME_DONE && run->tests.count)
        outcome = conditions_scan(run);
    bool has_more = run->tape_at < tape->tasks.count || run->late.count;
    return outcome == OUTCOME_DONE && has_more ? serve_activation_list(run) : outcome;
}

static bool has_clocks_of(const Lockstep *lockstep, const Tape *tape) {
    size_t found = 0;
    for (size_t i = 0; i < tape->clocks.count; i++)
        for (uint32_t k = 0; k < lockstep->clock_count; k++)
            found += lockstep->clocks[k].id == tape->clocks.items[i];
    return found == lockstep->clock_count && found == tape->clocks.count;
}

static inline bool has_broken_guard(const Run *run) {
    for (uint32_t i = 0; RARELY(i < run->guard_count); i++)
        if (run->machine.cells[run->guards[i].resource].value != run->guards[i].value)
            return true;
    return false;
}

static inline bool may_stay_in_step(Run *run, const Lockstep *lockstep, Time until) {
    return lockstep->next < until && lockstep->next < calendar_next(run) &&
           !atomic_load_explicit(&run->monitor->attention, memory_order_relaxed);
}

static Outcome step_together(Run *run, Lockstep *lockstep, const Tape *tape) {
    begin_instant(run, lockstep->next);
    run->due_clocks.count = tape->clocks.count; /* the list is still that of the last instant */
    if (!lockstep_open_instant(run, lockstep, lockstep->clock_count))
        return OUTCOME_FAIL;
    run->first_epoch = run->epoch;
    if (run->plan->held_count)
        stocks_hold(run);
    tape_begin(run, tape);
    run->is_open = true;
    if (run->tests.count)
        return close_instant(run, serve_instant(run), false);
    run->initiator = NULL;
    run->step = 0;
    if (tape->native)
        run->tape_at = tape->native(&run->machine, tape->tasks.items, tape->tasks.count);
    Outcome outcome = run->tape_at == tape->tasks.count ? OUTCOME_DONE : tape_play_rest(run);
    return close_instant(run, serve_after_tape(run, tape, outcome), false);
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
            return close_instant(run, serve_after_tape(run, tape, tape_play_rest(run)), false);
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

/* The fewest instants that repay lockstep, and the most after which compiling their tape is weighed. */
enum { WORTH_WHILE = 4, INSTANTS_BEFORE_COMPILING = 256 };

/* Runs the instants before `until` that repeat the last one, which had a tape, and counts them. */
static __attribute__((noinline)) Outcome run_in_lockstep(Run *run, Time until, uint64_t *count) {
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
           !has_broken_guard(run) && run->work < run->work_checkpoint) {
        outcome = step_together(run, &lockstep, tape);
        ++*count;
        if (bare && outcome == OUTCOME_DONE)
            outcome = step_barely(run, &lockstep, until, count);
    }
    lockstep_end(run, &lockstep);
    if (tape->size && *count >= WORTH_WHILE && outcome == OUTCOME_DONE)
        native_consider_tape(run, (Tape *)tape, *count, period);
    return outcome;
}

/* The instants between attempts at lockstep. They grow while attempts gain nothing. */
typedef struct {
    uint64_t left, length;
} LockstepWait;

static inline Outcome try_lockstep(Run *run, Time until, LockstepWait *wait) {
    enum { LONGEST_WAIT = 256 };
    if (!run->tape || run->solver || (wait->left && wait->left--))
        return OUTCOME_DONE;
    uint64_t count = 0;
    Outcome outcome = run_in_lockstep(run, until, &count);
    wait->left = wait->length = count >= WORTH_WHILE ? 0 : wait->length + (wait->length < LONGEST_WAIT);
    return outcome;
}

/* In a queueing model nearly every instant is one initiator's or one timer's, and needs no list. */
static inline bool take_lone_event(Run *run, QueueEntry *event) {
    Queue *near = &run->calendar.near;
    if (run->instant_pending || run->solver || run->overrides || !calendar_is_private(run, near->items[0]))
        return false;
    *event = queue_pop(near);
    if (queue_first_key(near) != event->key)
        return true;
    queue_push(near, *event);
    return false;
}

/* A timer that needs no input is run in line. If it turns out to need one, it is started again. */
static inline Outcome run_timer(Run *run, uint32_t process) {
    ProcessState *state = &run->processes[process];
    if (state->direct.shape && !run->tracer) {
        activation_enter(run, process, 0, NULL);
        if (program_run(run, state->direct)) {
            state->count++;
            calendar_wait(run, process, run->machine.delay);
            return OUTCOME_DONE;
        }
        if (program_outcome(run, state->direct, run->plan->processes[process].steps->parts) == OUTCOME_FAIL)
            return OUTCOME_FAIL;
    }
    return readiness_activate(run, process, 0, NO_ID, CAUSE_CLOCK);
}

static inline Outcome run_lone_event(Run *run, QueueEntry entry) {
    begin_instant(run, entry.key);
    run->is_open = true;
    Outcome outcome = entry.tag == ENTRY_WAIT ? run_timer(run, entry.id) : track_walk(run, entry.id, false);
    if (outcome == OUTCOME_DONE && run->tests.count)
        outcome = conditions_scan(run);
    if (outcome == OUTCOME_DONE && run->late.count)
        outcome = serve_activation_list(run);
    if (RARELY(run->rates.count) && outcome == OUTCOME_DONE)
        outcome = follow_changes(run);
    if (outcome == OUTCOME_DONE && (run->machine.written_count || run->noted))
        instant_settle(run);
    return run->failure ? OUTCOME_FAIL : outcome;
}

/* The stocks take their last step. */
static RunStatus finish(Run *run) {
    const Plan *plan = run->plan;
    begin_instant(run, plan->end);
    if (run->solver && !solver_open_instant(run))
        return RUN_FAILED;
    for (uint32_t c = 0; c < plan->clock_count; c++)
        if (!stocks_end_step(run, &plan->clocks[c]))
            return RUN_FAILED;
    instant_settle(run);
    run->finished = true;
    return run->failure ? RUN_FAILED : RUN_FINISHED;
}

void run_set_guards(Run *run, const Row *guards, uint32_t count) {
    run->guards = guards;
    run->guard_count = count;
}

bool run_breaks_guard(const Run *run) {
    return run->time > run->plan->start && !run->finished && !run->failure && run->status != RUN_PAUSED &&
           has_broken_guard(run);
}

static RunStatus advance(Run *run, Time until) {
    if (!run->prepared && !start_afresh(run))
        return RUN_FAILED;
    run->horizon = until = until < run->plan->end ? until : run->plan->end;
    for (LockstepWait wait = {0}; !run->finished;) {
        Time next = run->instant_pending ? run->time : calendar_next(run);
        if (RARELY(run->solver) && !solver_advance(run, &next, until))
            return RUN_FAILED;
        if (next >= until && until == run->plan->end)
            return finish(run);
        if (next >= until) {
            run->time = until > run->time ? until : run->time;
            return RUN_REACHED;
        }
        if (atomic_load_explicit(&run->monitor->attention, memory_order_relaxed)) {
            run->monitor->attention = 0;
            run->time = next;
            return RUN_YIELDED;
        }
        if (run->work >= run->work_checkpoint)
            native_consider(run);
        QueueEntry event;
        Outcome outcome = take_lone_event(run, &event) ? run_lone_event(run, event) : run_instant(run, next);
        if (outcome == OUTCOME_DONE)
            outcome = try_lockstep(run, until, &wait);
        if (outcome == OUTCOME_NEED)
            run_note_pause(run);
        if (outcome != OUTCOME_DONE)
            return outcome == OUTCOME_NEED ? RUN_PAUSED : RUN_FAILED;
        run->finished = run->stopping;
        if (has_broken_guard(run))
            until = run->time + 1;
    }
    return RUN_FINISHED;
}

RunStatus run_advance(Run *run, Time until) {
    if (run->failure)
        return RUN_FAILED;
    if (run->status != RUN_PAUSED)
        run->status = advance(run, until);
    if (run->solver && (run->status == RUN_REACHED || run->status == RUN_YIELDED))
        solver_pause(run);
    return run->status;
}

Time run_time(const Run *run) { return run->time; }

RunMonitor *run_monitor(const Run *run) { return run->monitor; }

double run_initial(const Run *run, uint32_t resource) { return run->initials[resource]; }

Reading run_read(const Run *run, uint32_t resource) {
    if (!run->prepared)
        return (Reading){.value = NAN, .written = TIME_NONE, .lapses = TIME_NONE};
    const Cell *cell = &run->machine.cells[resource];
    Reading reading = {cell->value, cell->stamp, cell->until, run->resources[resource].origin, 0};
    if (cell->stamp == TIME_NONE && isnan(run->initials[resource]) && !isnan(run->plan->resources[resource].initial))
        reading =
            (Reading){.value = NAN, .written = TIME_NONE, .lapses = TIME_NONE}; /* a late `initial` is still to come */
    else if (cell->stamp == TIME_NONE)
        reading.origin = isnan(cell->value) ? ORIGIN_NONE : ORIGIN_INITIAL;
    else if (!run->plan->resources[resource].answerable || reading.origin == ORIGIN_NONE)
        reading.origin = ORIGIN_PROCESS;
    const Series *series = run->plan->resources[resource].series;
    if (reading.origin == ORIGIN_DATA && series)
        reading.row = calendar_first_row(series, cell->stamp);
    /* After a change of model, the value may have come from data that is gone. */
    if (reading.origin == ORIGIN_DATA && (!series || reading.row == series->count))
        reading.origin = ORIGIN_INITIAL;
    return reading;
}

/* One instant, as the general scheduler runs it. */
#include "kernel/instant.h"

#include "kernel/compare.h"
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
Outcome instant_serve_list(Run *run) {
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
        return resource->details->series && resource->details->series->count;
    return resource->supply != SUPPLY_TIMED || readiness_timed_producer(run, resource, id) == NO_ID;
}

/* Makes the inputs of the delays ready, and has them all fed. */
Outcome instant_begin_transits(Run *run) {
    Outcome outcome = OUTCOME_DONE;
    for (uint32_t id = 0; outcome == OUTCOME_DONE && id < run->plan->transit_count; id++) {
        if (!run->plan->transits[id].is_idle)
            transit_call(run, id);
        outcome = readiness_gather(run, run->plan->transits[id].needs, run->plan->transits[id].process);
    }
    return outcome;
}

/* Renews the values under windows and lags that have lapsed, so that their past has no holes. */
Outcome instant_keep_up(Run *run) {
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
    return outcome == OUTCOME_DONE ? instant_serve_list(run) : outcome;
}

/* Works out again the rates whose inputs have changed. */
Outcome instant_follow_changes(Run *run) {
    Outcome outcome = OUTCOME_DONE;
    while (outcome == OUTCOME_DONE && run->rates.count) {
        if (run->solver)
            solver_note_rates(run);
        outcome = stocks_follow_changes(run);
        /* As in instant_keep_up(). */
        if (outcome == OUTCOME_DONE && run->tests.count)
            outcome = conditions_scan(run);
        if (outcome == OUTCOME_DONE && run->late.count)
            outcome = instant_serve_list(run);
    }
    return outcome;
}

Outcome instant_run(Run *run, Time now) {
    bool is_first = run->instant_pending; /* of the run, or of a changed model */
    instant_begin(run, now);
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
    return instant_close(run, outcome == OUTCOME_DONE ? instant_serve(run) : outcome,
                         is_first && run->plan->transit_count);
}

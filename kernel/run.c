/* The main loop: time jumps to the next instant at which something is due, and that instant is run. */
#include "kernel/activation.h"
#include "kernel/compare.h"

static int compare_turns(const void *a, const void *b) {
    const Turn *left = a, *right = b;
    if (left->process != right->process)
        return left->process < right->process ? -1 : 1;
    return (left->serial > right->serial) - (left->serial < right->serial);
}

/* The processes and initiators that are due, by priority and path, and the tests that clocks call for. What is on
 * clocks goes on a tape if there is one. */
static void form_activation_list(Run *run) {
    if (run->due_clocks.count)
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

/* Renews the values under windows and lags that have lapsed, so that their past has no holes. */
static Outcome keep_up(Run *run) {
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

static inline void begin_instant(Run *run, Time now) {
    run->beacon->now = run->machine.now = run->time = now;
    run->epoch++;
    run->due_clocks.count = run->agenda.count = run->next_turn = run->late_count = 0;
    run->tape = NULL;
    run->instant_pending = false;
    activation_limits_reset(run);
}

static Outcome run_instant(Run *run, Time now) {
    begin_instant(run, now);
    if (!calendar_open_instant(run)) /* data rows, answers and stocks take effect */
        return OUTCOME_FAIL;
    form_activation_list(run);
    Outcome outcome = run->tests.count ? conditions_scan(run) : OUTCOME_DONE;
    if (run->tape)
        tape_end_tests(run);
    if (outcome == OUTCOME_DONE)
        outcome = serve_activation_list(run);
    if (outcome == OUTCOME_DONE && run->lapsed.count)
        outcome = keep_up(run);
    if (outcome == OUTCOME_DONE)
        instant_settle(run);
    return run->failure ? OUTCOME_FAIL : outcome;
}

/* In a queueing model nearly every instant is one initiator's or one timer's, and needs no list. */
static inline bool take_lone_event(Run *run, QueueEntry *event) {
    Queue *near = &run->calendar.near;
    if (run->instant_pending || !calendar_is_private(run, near->items[0]))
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
    if (state->direct.shape && !run->witness) {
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
    Outcome outcome = entry.tag == ENTRY_WAIT ? run_timer(run, entry.id) : track_walk(run, entry.id, false);
    if (outcome == OUTCOME_DONE && run->tests.count)
        outcome = conditions_scan(run);
    if (outcome == OUTCOME_DONE && run->late.count)
        outcome = serve_activation_list(run);
    if (outcome == OUTCOME_DONE && (run->machine.written_count || run->noted))
        instant_settle(run);
    return run->failure ? OUTCOME_FAIL : outcome;
}

/* The stocks take their last step. */
static RunStatus finish(Run *run) {
    const Plan *plan = run->plan;
    begin_instant(run, plan->end);
    for (uint32_t c = 0; c < plan->clock_count; c++)
        for (uint32_t i = 0; i < plan->clocks[c].stocks.count; i++)
            if (!stock_advance(run, plan->clocks[c].stocks.items[i]))
                return RUN_FAILED;
    instant_settle(run);
    run->finished = true;
    return run->failure ? RUN_FAILED : RUN_FINISHED;
}

static RunStatus advance(Run *run, Time until) {
    if (!run->prepared && !start_afresh(run))
        return RUN_FAILED;
    run->horizon = until = until < run->plan->end ? until : run->plan->end;
    while (!run->finished) {
        Time next = run->instant_pending ? run->time : calendar_next(run);
        if (next >= until && until == run->plan->end)
            return finish(run);
        if (next >= until) {
            run->time = until > run->time ? until : run->time;
            return RUN_REACHED;
        }
        if (run->beacon->attention) {
            run->beacon->attention = 0;
            run->time = next;
            return RUN_YIELDED;
        }
        if (run->work >= run->work_checkpoint)
            native_consider(run);
        QueueEntry event;
        Outcome outcome = take_lone_event(run, &event) ? run_lone_event(run, event) : run_instant(run, next);
        if (outcome == OUTCOME_NEED)
            run_note_pause(run);
        if (outcome != OUTCOME_DONE)
            return outcome == OUTCOME_NEED ? RUN_PAUSED : RUN_FAILED;
        run->finished = run->stopping;
    }
    return RUN_FINISHED;
}

RunStatus run_advance(Run *run, Time until) {
    if (run->failure)
        return RUN_FAILED;
    if (run->status != RUN_PAUSED)
        run->status = advance(run, until);
    return run->status;
}

Time run_time(const Run *run) { return run->time; }

Reading run_read(const Run *run, uint32_t resource) {
    if (!run->prepared)
        return (Reading){.value = NAN, .written = TIME_NONE, .lapses = TIME_NONE};
    const Cell *cell = &run->machine.cells[resource];
    Reading reading = {cell->value, cell->stamp, cell->until, run->resources[resource].origin, 0};
    if (cell->stamp == TIME_NONE)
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

Time run_step_end(const Run *run, uint32_t process) { return run->step_ends[run->plan->processes[process].clock]; }

Time run_stock_step_end(const Run *run, uint32_t stock) {
    return run_step_end(run, run->plan->resources[run->plan->resources[stock].flow].producers.items[0]);
}

/* A loop over lone events. An event that ends in a plain wait leaves its next entry with the loop, since that entry is
 * often the next event, or can take the next event's place in the calendar. */
#include "kernel/fast/lone_events.h"

#include "kernel/fast/plain_steps.h"
#include "kernel/instant.h"

/* `wake` is the time of that entry. It stays at this if there is none, or if the calendar has it already. */
#define NO_WAKE TIME_NEVER

/* A timer that needs no input is run in line. If it turns out to need one, it is started again. */
static inline Outcome run_timer(Run *run, uint32_t process, Time *wake) {
    ProcessState *state = &run->processes[process];
    if (state->direct.shape && !run->tracer) {
        activation_enter(run, process, 0, NULL);
        if (program_run(run, state->direct)) {
            state->count++;
            calendar_set_delay(run, process, run->machine.delay);
            *wake = state->due;
            return OUTCOME_DONE;
        }
        if (program_outcome(run, state->direct, run->plan->processes[process].steps->parts) == OUTCOME_FAIL)
            return OUTCOME_FAIL;
    }
    return readiness_activate(run, process, 0, NO_ID, CAUSE_CLOCK);
}

static const Step *step_of(const Run *run, const Initiator *initiator) {
    return &run->plan->processes[initiator->process].steps[initiator->step];
}

/* After the test of a plain step's `until`, which was false or has stopped. The scan will say why it stopped. */
static Outcome wait_until(Run *run, uint32_t id, bool tested) {
    Initiator *initiator = run->initiators.items[id];
    run->stopped = OUTCOME_DONE;
    initiator->due = TIME_NEVER;
    condition_join(run, step_of(run, initiator)->until, id, !tested);
    return OUTCOME_DONE;
}

/* After a plain step has stopped. If it needs an input, it is started again. */
static Outcome walk_after_stop(Run *run, uint32_t id) {
    const Step *step = step_of(run, run->initiators.items[id]);
    if (program_outcome(run, step->program, step->parts) == OUTCOME_FAIL)
        return OUTCOME_FAIL;
    run->steps_left++;
    return track_walk(run, id, false);
}

/* Does what track_walk() would, and leaves the rest to it from the first step that is not plain. */
static inline Outcome walk(Run *run, PlainStep *const *tracks, uint32_t id, Time *wake) {
    Machine *machine = &run->machine;
    Initiator *initiator = run->initiators.items[id];
    if (RARELY(!tracks || initiator->condition != NO_ID))
        return track_walk(run, id, false);
    PlainStep *steps = tracks[initiator->process];
    uint32_t at = initiator->step;
    activation_enter(run, initiator->process, at, initiator);
    while (at != NO_ID && steps[at].code && activation_is_within_limits(run)) {
        PlainStep *step = &steps[at];
        run->step = at;
        if (step->test) {
            if (RARELY(run->tests.count))
                break;
            bool tested = step->test(machine, &step->test_task, 1);
            if (!tested || machine->result == 0)
                return wait_until(run, id, tested);
        }
        run->steps_left--;
        if (RARELY(!step->code(machine, &step->task, 1)))
            return walk_after_stop(run, id);
        if (RARELY(machine->result != step->result)) {
            step->result = machine->result;
            step->next = (uint32_t)(int32_t)machine->result;
        }
        initiator->rests_in = at;
        initiator->steps++;
        initiator->last_run = machine->now;
        initiator->step = at = step->next;
        double delay = machine->delay;
        if (delay < 0)
            continue;
        if (RARELY(!(delay > 0 && delay < INFINITY) || at == NO_ID))
            track_begin_wait(run, id, delay);
        else
            *wake = initiator->due = machine->now + (Time)delay;
        return OUTCOME_DONE;
    }
    return track_walk(run, id, false);
}

static inline bool has_consequences(const Run *run) {
    return run->tests.count | run->late.count | run->rates.count | run->machine.written_count | run->noted |
           (uintptr_t)run->failure;
}

/* The rest of the event's instant. */
static Outcome follow_event(Run *run, Outcome outcome) {
    if (outcome == OUTCOME_DONE && run->tests.count)
        outcome = conditions_scan(run);
    if (outcome == OUTCOME_DONE && run->late.count)
        outcome = instant_serve_list(run);
    if (RARELY(run->rates.count) && outcome == OUTCOME_DONE)
        outcome = instant_follow_changes(run);
    if (outcome == OUTCOME_DONE && (run->machine.written_count || run->noted))
        instant_settle(run);
    run->late_count = 0;
    return run->failure ? OUTCOME_FAIL : outcome;
}

/* `event` is the next entry of the last one's owner, and is not in the calendar. Gives the next lone event in its
 * place, or else false with all entries in the calendar. */
static inline bool take_next(Run *run, QueueEntry *event, Time until) {
    Queue *near = &run->calendar.near;
    QueueEntry own = *event;
    Time first = calendar_next(run);
    if (own.key < first && own.key < until)
        return true;
    if (wheel_is_all_heap(&run->calendar) && own.key < until && near->count <= 1 + QUEUE_WAYS &&
        calendar_is_private(run, near->items[0])) {
        *event = near->items[0];
        queue_replace_first(near, own);
        if (!RARELY(near->items[0].key == first))
            return true;
        own = *event;
        until = first;
    }
    calendar_add(run, own.key, own.id, own.tag);
    return calendar_next(run) < until && lone_event_take(run, event);
}

Outcome lone_events_run(Run *run, QueueEntry event, Time until) {
    PlainStep *const *tracks = run->native && !run->tracer ? run->options.shortcuts->plain_steps : NULL;
    RunMonitor *monitor = run->monitor;
    if (run->guard_count)
        until = TIME_NONE;
    instant_begin(run, event.key);
    run->is_open = true;
    for (;;) {
        Time wake = NO_WAKE;
        Outcome outcome =
            event.tag == ENTRY_WAIT ? run_timer(run, event.id, &wake) : walk(run, tracks, event.id, &wake);
        if (RARELY(outcome != OUTCOME_DONE || has_consequences(run))) {
            calendar_add(run, wake, event.id, event.tag);
            wake = NO_WAKE;
            outcome = follow_event(run, outcome);
            if (outcome != OUTCOME_DONE)
                return outcome;
        }
        if (RARELY(run->stopping || run->work >= run->work_checkpoint ||
                   atomic_load_explicit(&monitor->attention, memory_order_relaxed)))
            until = TIME_NONE;
        event.key = wake;
        if (!take_next(run, &event, until))
            return OUTCOME_DONE;
        /* The rest of what instant_begin() sets is as the last event left it. */
        if (CHECKS_INVARIANTS)
            invariants_before_instant(run, event.key);
        monitor->now = run->machine.now = run->time = event.key;
        run->epoch++;
        activation_limits_reset(run);
    }
}

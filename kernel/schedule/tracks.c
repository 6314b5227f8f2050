/* Initiators, and their walk along a track. */
#include "kernel/schedule/activation.h"

enum { MOST_INITIATORS = 10000000 };

uint32_t initiator_new(Run *run, uint32_t process) {
    ProcessState *track = &run->processes[process];
    uint32_t id = track->spare;
    if (id == NO_ID) {
        id = (uint32_t)run->initiators.count;
        LIST_ADD(run->initiators) =
            memory_new(1, sizeof(Initiator) + run->plan->processes[process].local_count * sizeof(double));
    } else {
        track->spare = run->initiators.items[id]->behind;
    }
    Initiator *initiator = run->initiators.items[id];
    *initiator = (Initiator){.serial = track->count++,
                             .due = run->machine.now,
                             .last_run = TIME_NONE,
                             .process = process,
                             .rests_in = NO_ID,
                             .condition = NO_ID,
                             .ticket = initiator->ticket + 1};
    run->live_initiators++;
    return id;
}

static void retire(Run *run, uint32_t id) {
    Initiator *initiator = run->initiators.items[id];
    ProcessState *track = &run->processes[initiator->process];
    initiator->ticket++;
    initiator->behind = track->spare;
    track->spare = id;
    run->live_initiators--;
}

bool initiator_set_locals(Run *run, uint32_t id) {
    Initiator *initiator = run->initiators.items[id];
    const Process *track = &run->plan->processes[initiator->process];
    if (!track->local_count)
        return true;
    run->machine.process = initiator->process;
    run->machine.locals = initiator->locals;
    run->initiator = initiator;
    run->step = NO_ID;
    if (program_run(run, track->first_locals))
        return true;
    program_outcome(run, track->first_locals, NULL);
    return false;
}

/* NO_ID if the run failed. */
static uint32_t create(Run *run, uint32_t process, uint64_t key) {
    if (run->live_initiators == MOST_INITIATORS) {
        char when[TIME_TEXT_SIZE];
        run_fail(run, "at %s, track '%s' passes the limit of %d live initiators: does it spawn without end?",
                 time_format(run->machine.now, when), run->plan->processes[process].path, MOST_INITIATORS);
        return NO_ID;
    }
    uint32_t id = initiator_new(run, process);
    run->initiators.items[id]->key = key;
    return initiator_set_locals(run, id) ? id : NO_ID;
}

bool tracks_begin(Run *run, uint32_t process) {
    const Process *track = &run->plan->processes[process];
    uint64_t key = random_key(run->options.seed, run->options.replicate, track->path);
    for (uint32_t i = run->processes[process].begun; i < track->initiators; i++)
        if (create(run, process, random_child_key(key, i)) == NO_ID)
            return false;
    run->processes[process].begun = track->initiators;
    return true;
}

/* Behind those of its priority. */
static void join_late(Run *run, uint32_t id) {
    const Initiator *initiator = run->initiators.items[id];
    int64_t level = run->plan->processes[initiator->process].level;
    queue_push(&run->late, (QueueEntry){level << TURN_LEVEL_SHIFT | (int64_t)run->late_count++, id, initiator->ticket});
}

static bool spawn(Run *run, Initiator *parent, uint32_t process) {
    uint32_t id = create(run, process, random_child_key(parent->key, parent->spawns++));
    if (id != NO_ID)
        join_late(run, id);
    return id != NO_ID;
}

void track_begin_wait(Run *run, uint32_t id, double delay) {
    Initiator *initiator = run->initiators.items[id];
    const Step *step = &run->plan->processes[initiator->process].steps[initiator->rests_in];
    initiator->due = isinf(delay) ? TIME_NEVER : run->machine.now + (Time)delay;
    if (step->unless != NO_ID)
        condition_join(run, step->unless, id, true);
    else if (initiator->step == NO_ID || initiator->due == TIME_NEVER) {
        retire(run, id);
        return;
    }
    if (delay == 0)
        join_late(run, id);
    else
        calendar_add(run, initiator->due, id, initiator->ticket);
}

/* An `until` joins the waiting conditions, and the scan follows. If that scan would test it first and alone, the test
 * is made here, and a true one saves the joining. */
static inline bool passes_at_once(Run *run, uint32_t id, Initiator *initiator, const Step *step) {
    const Condition *until = &run->plan->conditions[step->until];
    bool alone = !run->tests.count && !until->needs.count && !step->needs.count && activation_is_plain(run);
    bool tested = alone && program_run(run, until->program);
    if (tested && run->machine.result != 0)
        return true;
    run->stopped = OUTCOME_DONE; /* if the test stopped, the scan's will too, and say why */
    initiator->due = TIME_NEVER;
    condition_join(run, step->until, id, !tested);
    return false;
}

static inline Outcome take_step(Run *run, uint32_t id, Initiator *initiator, const Step *step, bool released) {
    if (!step->needs.count && !step->type && activation_is_plain(run)) {
        run->steps_left--;
        if (program_run(run, step->program))
            return OUTCOME_DONE;
        if (program_outcome(run, step->program, step->parts) == OUTCOME_FAIL)
            return OUTCOME_FAIL;
    }
    return readiness_activate(run, initiator->process, initiator->step, id, released ? CAUSE_CONDITION : CAUSE_CLOCK);
}

Outcome track_walk(Run *run, uint32_t id, bool released) {
    Initiator *initiator = run->initiators.items[id];
    const Step *steps = run->plan->processes[initiator->process].steps;
    if (initiator->condition != NO_ID)
        condition_leave(run, id);
    for (; initiator->step != NO_ID; released = false) {
        const Step *step = &steps[initiator->step];
        activation_enter(run, initiator->process, initiator->step, initiator);
        if (step->until != NO_ID && !released && !passes_at_once(run, id, initiator, step))
            return OUTCOME_DONE;
        Outcome outcome = take_step(run, id, initiator, step, released);
        if (outcome != OUTCOME_DONE)
            return outcome;
        double delay = run->machine.delay;
        initiator->rests_in = initiator->step;
        initiator->steps++;
        initiator->last_run = run->machine.now;
        initiator->step = (uint32_t)(int32_t)run->machine.result; /* PROGRAM_STOP gives NO_ID */
        if (step->spawn != NO_ID && !spawn(run, initiator, step->spawn))
            return OUTCOME_FAIL;
        if (delay >= 0) {
            track_begin_wait(run, id, delay);
            return OUTCOME_DONE;
        }
    }
    retire(run, id);
    return OUTCOME_DONE;
}

Outcome track_cut_short(Run *run, uint32_t id) {
    Initiator *initiator = run->initiators.items[id];
    const Process *track = &run->plan->processes[initiator->process];
    initiator->locals[track->local_count - 1] =
        initiator->due == TIME_NEVER ? INFINITY : (double)(initiator->due - run->machine.now);
    initiator->step = track->steps[run->plan->conditions[initiator->condition].step].otherwise;
    initiator->ticket += 2;
    calendar_forget(run);
    return track_walk(run, id, false);
}

/* Making inputs ready: an input that is not ready starts its producer, and so on upstream.
 *
 * The processes that wait for inputs stand on an explicit stack of frames, so a chain of any length uses no C stack. A
 * process is `active` exactly while it has a frame that runs or tests it; starting it again then is a cycle. What could
 * not be made ready is remembered, with its blocker, until the epoch changes: that keeps the search linear, and the
 * blockers are the chain that a pause shows. */
#include "kernel/state.h"

static Time next_activation(const Run *run, uint32_t id) {
    const Process *process = &run->plan->processes[id];
    return process->trigger == TRIGGER_WAIT ? run->processes[id].due : run->clocks[process->clock].next;
}

static inline bool is_due(const Run *run, uint32_t id) {
    const Process *process = &run->plan->processes[id];
    Time now = run->machine.now;
    return (process->trigger == TRIGGER_WAIT ? run->processes[id].due : run->clocks[process->clock].last) == now;
}

static bool may_start_early(const Run *run, uint32_t id) {
    const Process *process = &run->plan->processes[id];
    if (process->trigger == TRIGGER_AT || next_activation(run, id) == TIME_NEVER)
        return false;
    const Step *step = process->steps;
    for (uint32_t i = 0; i + step->also_count < step->outputs.count; i++)
        if (isnan(run->machine.cells[step->outputs.items[i]].value))
            return true;
    return false;
}

uint32_t readiness_timed_producer(const Run *run, const Resource *resource, uint32_t id) {
    uint32_t early = NO_ID;
    for (uint32_t i = 0; i < resource->producers.count; i++) {
        uint32_t producer = resource->producers.items[i];
        Time last_run = run->machine.last_run[producer];
        if (last_run != run->machine.now && is_due(run, producer))
            return producer;
        /* One that has run may have been given this output by a change of model. */
        if ((last_run == TIME_NONE || isnan(run->machine.cells[id].value)) && may_start_early(run, producer) &&
            (early == NO_ID || next_activation(run, producer) < next_activation(run, early)))
            early = producer;
    }
    /* A later phase does not cut in while an earlier one serves. */
    return resource->producers.count > 1 && !isnan(run->machine.cells[id].value) ? NO_ID : early;
}

static bool awaits_test(const Run *run, uint32_t process) {
    return run->processes[process].active ||
           run->conditions[run->plan->processes[process].condition].turn != NOT_CALLED;
}

bool readiness_is_ready(const Run *run, uint32_t resource) {
    const Resource *of = &run->plan->resources[resource];
    if (run->machine.now >= run->machine.cells[resource].until)
        return false;
    if (of->supply == SUPPLY_TIMED)
        return readiness_timed_producer(run, of, resource) == NO_ID;
    return of->supply != SUPPLY_WHEN || !awaits_test(run, of->producers.items[0]);
}

static inline bool is_known_ready(Run *run, Ids needs) {
    return needs.count >= LONG_LIST && run_is_steady(run) && recent_list_has_mark(&run->ready_lists, needs, run->epoch);
}

bool readiness_all_ready(Run *run, Ids needs) {
    if (is_known_ready(run, needs))
        return true;
    for (uint32_t i = 0; i < needs.count; i++)
        if (!readiness_is_ready(run, needs.items[i]))
            return false;
    if (needs.count >= LONG_LIST && run_is_steady(run))
        recent_list_set_mark(&run->ready_lists, needs, run->epoch);
    return true;
}

static Frame *top_frame(const Run *run) { return &run->frames.items[run->frames.count - 1]; }

static void begin_phase(Run *run, Frame *frame, Phase phase) {
    const Process *process = &run->plan->processes[frame->process];
    frame->phase = phase;
    frame->needs =
        phase == PHASE_TEST ? run->plan->conditions[process->condition].needs : process->steps[frame->step].needs;
    frame->next = 0;
    frame->extra = frame->forgone = NO_ID;
    frame->epoch = run->epoch;
}

static void push_process(Run *run, Frame frame, Phase phase) {
    begin_phase(run, &frame, phase);
    run->processes[frame.process].active = true;
    LIST_ADD(run->frames) = frame;
}

static Frame pop_frame(Run *run) {
    Frame frame = run->frames.items[--run->frames.count];
    if (frame.phase != PHASE_GATHER)
        run->processes[frame.process].active = false;
    return frame;
}

/* The producer to start as the resource's n-th alternative, or NO_ID. */
static uint32_t choose_producer(const Run *run, uint32_t resource, uint32_t alternative) {
    const Resource *of = &run->plan->resources[resource];
    if (of->supply == SUPPLY_TIMED)
        return alternative ? NO_ID : readiness_timed_producer(run, of, resource);
    if (alternative >= of->producers.count)
        return NO_ID;
    uint32_t producer = of->producers.items[alternative];
    return of->supply != SUPPLY_WHEN || awaits_test(run, producer) ? producer : NO_ID;
}

/* OUTCOME_NEED if there is none left: the frame on top is then blocked. */
static Outcome start_producer(Run *run, uint32_t resource, uint32_t alternative) {
    ResourceState *state = &run->resources[resource];
    if (state->missing_in != run->epoch) {
        uint32_t producer = choose_producer(run, resource, alternative);
        if (alternative == 0)
            state->blocker = (Blocker){NO_ID, NO_ID, TIME_NEVER};
        if (producer != NO_ID && run->processes[producer].active)
            return run_fail_cycle(run, producer, resource);
        if (producer != NO_ID) {
            bool tested = run->plan->resources[resource].supply == SUPPLY_WHEN;
            push_process(run,
                         (Frame){.process = producer,
                                 .initiator = NO_ID,
                                 .cause = tested ? CAUSE_CONDITION : CAUSE_NEED,
                                 .resource = resource,
                                 .alternative = alternative},
                         tested ? PHASE_TEST : PHASE_RUN);
            run->off_tape = true;
            return OUTCOME_DONE;
        }
        state->missing_in = run->epoch;
    }
    if (top_frame(run)->extra == resource && top_frame(run)->forgone == resource) {
        top_frame(run)->extra = top_frame(run)->forgone = NO_ID;
        return OUTCOME_DONE;
    }
    run->blocker = (Blocker){top_frame(run)->process, resource, TIME_NEVER};
    return OUTCOME_NEED;
}

/* A write to a shared resource may undo what was ready, so the inputs are gone through again after one. */
static uint32_t next_unready(Run *run, Frame *frame) {
    for (;;) {
        if (!frame->next && frame->needs.count >= LONG_LIST && readiness_all_ready(run, frame->needs))
            frame->next = frame->needs.count;
        for (; frame->next < frame->needs.count; frame->next++)
            if (!readiness_is_ready(run, frame->needs.items[frame->next]))
                return frame->needs.items[frame->next];
        if (frame->extra != NO_ID && !readiness_is_ready(run, frame->extra))
            return frame->extra;
        if (frame->epoch == run->epoch)
            return NO_ID;
        frame->epoch = run->epoch;
        frame->next = 0;
    }
}

/* Tests a `when` whose inputs are ready. One that does not fire is done with. */
static inline Outcome test_when(Run *run, uint32_t condition, bool *fires) {
    ConditionState *state = &run->conditions[condition];
    bool holds = false;
    Outcome outcome = condition_attempt(run, condition, NO_ID, &holds);
    *fires = outcome == OUTCOME_DONE && holds && (!state->held || run->plan->conditions[condition].always);
    if (outcome == OUTCOME_DONE && !*fires) {
        state->held = holds;
        state->turn = NOT_CALLED;
    }
    return outcome;
}

static Outcome test_frame(Run *run) {
    bool fires = false;
    Outcome outcome = test_when(run, run->plan->processes[top_frame(run)->process].condition, &fires);
    if (fires)
        begin_phase(run, top_frame(run), PHASE_RUN);
    else if (outcome == OUTCOME_DONE)
        pop_frame(run);
    return outcome;
}

/* A `when` stays called for until it has run, and its own writes may call for it again. */
static Outcome fire(Run *run, const Frame *frame) {
    const Process *process = &run->plan->processes[frame->process];
    run->conditions[process->condition].turn = NOT_CALLED;
    Cause cause = run->plan->conditions[process->condition].always ? CAUSE_CHANGE : CAUSE_CONDITION;
    Outcome outcome = activation_attempt(run, frame->process, 0, NO_ID, cause, NO_ID);
    if (outcome != OUTCOME_DONE) {
        condition_call(run, process->condition);
        return outcome;
    }
    run->conditions[process->condition].held = true;
    conditions_call(run, process->calls);
    return OUTCOME_DONE;
}

static Outcome run_frame(Run *run) {
    Frame frame = *top_frame(run);
    Outcome outcome =
        run->plan->processes[frame.process].trigger == TRIGGER_WHEN
            ? fire(run, &frame)
            : activation_attempt(run, frame.process, frame.step, frame.initiator, frame.cause, frame.resource);
    if (outcome != OUTCOME_DONE)
        return outcome;
    /* One that was started early may have replaced a value that was ready. */
    if (frame.resource != NO_ID && run->plan->resources[frame.resource].supply == SUPPLY_TIMED &&
        !is_due(run, frame.process))
        run->sums = (RecentLists){0};
    if (frame.resource != NO_ID && run->plan->resources[frame.resource].supply == SUPPLY_LASTING &&
        !readiness_is_ready(run, frame.resource))
        return OUTCOME_DECLINE; /* a side result that was not derived */
    pop_frame(run);
    return OUTCOME_DONE;
}

/* Does the work of the frame on top, whose inputs are ready. */
static Outcome perform(Run *run) {
    Phase phase = top_frame(run)->phase;
    if (phase == PHASE_GATHER) {
        pop_frame(run);
        return OUTCOME_DONE;
    }
    Outcome outcome = phase == PHASE_TEST ? test_frame(run) : run_frame(run);
    if (outcome == OUTCOME_NEED && run->blocker.hole == TIME_NEVER) {
        top_frame(run)->extra = run->blocker.input;
        return OUTCOME_DONE;
    }
    if (outcome == OUTCOME_DECLINE)
        run->blocker = (Blocker){NO_ID, NO_ID, TIME_NEVER};
    return outcome == OUTCOME_DECLINE ? OUTCOME_NEED : outcome;
}

/* Drops blocked frames until one of them was for a resource that has another producer to try. */
static Outcome give_way(Run *run, size_t base) {
    Outcome outcome = OUTCOME_NEED;
    while (outcome == OUTCOME_NEED) {
        Frame frame = pop_frame(run);
        if (run->frames.count == base)
            break;
        Blocker *first = &run->resources[frame.resource].blocker;
        if (first->input == NO_ID)
            *first = run->blocker;
        outcome = start_producer(run, frame.resource, frame.alternative + 1);
    }
    return outcome;
}

/* Serves the frame on top, and all that it starts. */
static Outcome serve(Run *run) {
    size_t base = run->frames.count - 1;
    while (run->frames.count > base) {
        uint32_t input = next_unready(run, top_frame(run));
        Outcome outcome = input == NO_ID ? perform(run) : start_producer(run, input, 0);
        if (outcome == OUTCOME_NEED)
            outcome = give_way(run, base);
        if (outcome != OUTCOME_DONE)
            return outcome;
    }
    return OUTCOME_DONE;
}

Outcome readiness_gather(Run *run, Ids needs, uint32_t process) {
    if (readiness_all_ready(run, needs))
        return OUTCOME_DONE;
    LIST_ADD(run->frames) = (Frame){PHASE_GATHER,   .process = process, .resource = NO_ID,  .needs = needs,
                                    .extra = NO_ID, .forgone = NO_ID,   .epoch = run->epoch};
    return serve(run);
}

bool activation_forgo(Activation *activation) {
    Run *run = activation->run;
    if (run->blocker.hole != TIME_NEVER || run->resources[run->blocker.input].missing_in == run->epoch)
        return true;
    top_frame(run)->forgone = run->blocker.input;
    return false;
}

Outcome readiness_supply(Run *run) {
    uint32_t input = run->blocker.input;
    if (run->blocker.hole != TIME_NEVER)
        return OUTCOME_NEED;
    return readiness_gather(run, (Ids){&input, 1}, run->blocker.process);
}

static bool starts_nothing(Run *run, const Step *step) {
    return !step_may_pull(step) && readiness_all_ready(run, step->needs);
}

Outcome readiness_activate(Run *run, uint32_t process, uint32_t step, uint32_t initiator, Cause cause) {
    /* Most activations start nothing, and need no frame. */
    if (run->processes[process].direct.shape || starts_nothing(run, &run->plan->processes[process].steps[step])) {
        Outcome outcome = activation_attempt(run, process, step, initiator, cause, NO_ID);
        if (outcome != OUTCOME_NEED || run->blocker.hole != TIME_NEVER)
            return outcome;
    }
    push_process(run,
                 (Frame){.process = process, .step = step, .initiator = initiator, .cause = cause, .resource = NO_ID},
                 PHASE_RUN);
    return serve(run);
}

Outcome readiness_test_when(Run *run, uint32_t condition) {
    const Condition *test = &run->plan->conditions[condition];
    bool fires = false;
    /* Most tests start nothing and do not fire, and need no frame. */
    if (readiness_all_ready(run, test->needs)) {
        Outcome outcome = test_when(run, condition, &fires);
        if (!fires && outcome != OUTCOME_NEED)
            return outcome;
    }
    push_process(run,
                 (Frame){.process = test->process, .initiator = NO_ID, .cause = CAUSE_CONDITION, .resource = NO_ID},
                 fires ? PHASE_RUN : PHASE_TEST);
    return serve(run);
}

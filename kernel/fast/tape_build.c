/* Writing a tape: the general scheduler's walk from each due process upstream, done without running anything. */
#include "kernel/fast/shortcuts.h"

typedef struct {
    uint32_t process; /* NO_ID for a condition */
    uint32_t output;
    Ids needs;
    uint32_t next;
    bool lapses_on_shared_write;
} Visit;

typedef struct {
    Shortcuts *shortcuts;
    const Run *run;
    Tape *tape;
    uint32_t root;
    LIST(Visit) stack;
    Queue tests;
    RecentLists visited; /* the lists of needs in which every resource is marked */
} Builder;

static void add_cue(Builder *builder, CueKind kind, uint32_t id) {
    Program program = kind == CUE_RUN ? builder->run->plan->processes[id].steps->program : (Program){0};
    LIST_ADD(builder->tape->tasks) = (Task){program.operands, id, builder->root};
    static Native *const none = NULL;
    LIST_ADD(builder->tape->cues) =
        (Cue){program.shape, program.shape ? &builder->shortcuts->native[program.shape->index] : &none, kind, 1,
              .user = NO_ID};
}

static void add_need(Builder *builder, uint32_t resource, uint32_t user) {
    add_cue(builder, CUE_NEED, resource);
    Cue *cue = &builder->tape->cues.items[builder->tape->cues.count - 1];
    Supply supply = builder->run->plan->resources[resource].supply;
    cue->user = user;
    cue->is_ready_if_valid = supply != SUPPLY_TIMED && supply != SUPPLY_WHEN;
}

static bool is_on_due_clock(const Run *run, const Process *process) {
    return (process->trigger == TRIGGER_EVERY || process->trigger == TRIGGER_AT) &&
           run->clocks[process->clock].last == run->machine.now;
}

/* The producer that is sure to be started for this resource and to give it, or NO_ID. */
static uint32_t sure_producer(const Run *run, const Resource *resource) {
    for (uint32_t i = 0; resource->supply == SUPPLY_TIMED && i < resource->producers.count; i++)
        if (is_on_due_clock(run, &run->plan->processes[resource->producers.items[i]]))
            return resource->producers.items[i];
    if (resource->supply != SUPPLY_LASTING || resource->producers.count != 1 || resource->details->series ||
        resource->lapses_on_shared_write || resource->details->ask || resource->details->lasts.micros != 1)
        return NO_ID;
    const Step *step = run->plan->processes[resource->producers.items[0]].steps;
    return !step_may_pull(step) && step->outputs.count == 1 ? resource->producers.items[0] : NO_ID;
}

static bool stays_ready(const Plan *plan, const Resource *resource) {
    if (resource->supply != SUPPLY_TIMED || resource->answerable || resource->producers.count != 1)
        return false;
    return plan->processes[resource->producers.items[0]].trigger != TRIGGER_WAIT;
}

static void visit_process(Builder *builder, uint32_t process, uint32_t output) {
    builder->shortcuts->process_marks[process] = builder->shortcuts->builds;
    LIST_ADD(builder->stack) = (Visit){process, output, builder->run->plan->processes[process].steps->needs, 0, false};
}

static void visit_input(Builder *builder, Visit *visit, uint32_t id) {
    Shortcuts *shortcuts = builder->shortcuts;
    const Resource *resource = &shortcuts->plan->resources[id];
    visit->lapses_on_shared_write |= resource->lapses_on_shared_write;
    if (shortcuts->resource_marks[id] == shortcuts->builds)
        return;
    uint32_t producer = sure_producer(builder->run, resource);
    if (producer != NO_ID && shortcuts->process_marks[producer] != shortcuts->builds) {
        visit_process(builder, producer, id);
        return;
    }
    /* A producer that is marked, though its output is not, waits on the stack: the cue will find the cycle. */
    if (producer == NO_ID && stays_ready(shortcuts->plan, resource))
        LIST_ADD(builder->tape->assumed) = id;
    else
        add_need(builder, id, visit->process);
    if (!resource->lapses_on_shared_write)
        shortcuts->resource_marks[id] = shortcuts->builds;
}

static void finish_visit(Builder *builder, Visit visit) {
    const Step *step = builder->run->plan->processes[visit.process].steps;
    add_cue(builder, visit.lapses_on_shared_write || step_may_pull(step) ? CUE_ACTIVATE : CUE_RUN, visit.process);
    for (uint32_t i = 0; i < step->outputs.count; i++) {
        uint32_t output = step->outputs.items[i];
        if (i + step->also_count < step->outputs.count)
            builder->shortcuts->resource_marks[output] = builder->shortcuts->builds;
        else if (output == visit.output)
            add_need(builder, output, NO_ID);
    }
}

static bool is_all_marked(const Shortcuts *shortcuts, Ids needs) {
    for (uint32_t i = 0; i < needs.count; i++)
        if (shortcuts->resource_marks[needs.items[i]] != shortcuts->builds ||
            shortcuts->plan->resources[needs.items[i]].lapses_on_shared_write)
            return false;
    return true;
}

static void walk(Builder *builder) {
    while (builder->stack.count) {
        Visit *visit = &builder->stack.items[builder->stack.count - 1];
        if (!visit->next && recent_list_has_mark(&builder->visited, visit->needs, 1))
            visit->next = visit->needs.count;
        else if (visit->next == visit->needs.count && is_all_marked(builder->shortcuts, visit->needs))
            recent_list_set_mark(&builder->visited, visit->needs, 1);
        if (visit->next < visit->needs.count) {
            visit_input(builder, visit, visit->needs.items[visit->next++]);
            continue;
        }
        builder->stack.count--;
        if (visit->process != NO_ID)
            finish_visit(builder, *visit);
    }
}

static void hear_call(void *context, uint32_t condition) {
    Builder *builder = context;
    const Rate *rate = builder->run->plan->conditions[condition].rate;
    if (rate && rate->changing.count && !builder->run->plan->solving)
        for (uint32_t i = 0; i < rate->changing.count; i++)
            LIST_ADD(builder->tape->rate_inputs) = (RateInput){rate->changing.items[i], condition};
    else if (builder->run->conditions[condition].standing && !rate)
        queue_push(&builder->tests, (QueueEntry){condition_fixed_turn(builder->run->plan, condition), condition, 0});
    else
        LIST_ADD(builder->tape->awaited) = condition;
}

/* The scan's order is that of `when` conditions' turns, and the activation list's that of the processes' ranks. */
static void add_tests(Builder *builder) {
    const Plan *plan = builder->run->plan;
    Tape *tape = builder->tape;
    for (size_t c = 0; c < tape->clocks.count; c++)
        relays_pass(&builder->shortcuts->relays, plan, plan->clocks[tape->clocks.items[c]].calls,
                    builder->shortcuts->builds, hear_call, builder);
    builder->root = NO_ID;
    for (uint32_t last = NO_ID; builder->tests.count;) {
        uint32_t condition = queue_pop(&builder->tests).id;
        if (condition == last)
            continue;
        last = condition;
        LIST_ADD(builder->stack) = (Visit){NO_ID, NO_ID, plan->conditions[condition].needs, 0, false};
        walk(builder);
        LIST_ADD(tape->tests) = (TapeTest){condition, condition_fixed_turn(plan, condition), .end = tape->tasks.count};
    }
    free(builder->tests.items);
}

static void add_roots(Builder *builder) {
    Queue order = {0};
    for (size_t c = 0; c < builder->tape->clocks.count; c++) {
        Ids members = builder->run->plan->clocks[builder->tape->clocks.items[c]].members;
        for (uint32_t i = 0; i < members.count; i++)
            queue_push(&order, (QueueEntry){.key = members.items[i]});
    }
    while (order.count) {
        builder->root = (uint32_t)queue_pop(&order).key;
        if (builder->shortcuts->process_marks[builder->root] != builder->shortcuts->builds)
            visit_process(builder, builder->root, NO_ID);
        walk(builder);
    }
    free(order.items);
}

/* One that writes a shared resource runs alone, since a scan may have to follow it. */
static void form_batches(const Shortcuts *shortcuts, Tape *tape) {
    const Plan *plan = shortcuts->plan;
    for (size_t i = tape->cues.count; i-- > 1;) {
        Cue *cue = &tape->cues.items[i - 1];
        if (cue->shape && cue->shape == cue[1].shape && shortcuts->uses[cue->shape->index] != USE_ALONE &&
            !plan->processes[tape->tasks.items[i - 1].process].steps->writes_shared)
            cue->batch = cue[1].batch + 1;
    }
}

void tape_build(Shortcuts *shortcuts, const Run *run, Tape *tape) {
    Builder builder = {.shortcuts = shortcuts, .run = run, .tape = tape};
    shortcuts->builds++;
    add_tests(&builder);
    add_roots(&builder);
    form_batches(shortcuts, tape);
    free(builder.stack.items);
    tape->size = shortcuts->compiler.load ? codegen_tape_size(tape) : 0;
    tape->built = true;
}

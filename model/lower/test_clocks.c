#include "model/lower/test_clocks.h"

#include "model/formula/drafts.h"
#include "model/lower/influence.h"

/* What a condition reads, or what lies upstream of it. */
enum {
    READS_HOUR = 1,
    READS_CLOCK = 2,
    DRAWS = 4,
    TICKS = 8,         /* something changes at regular times */
    WITHIN_A_DAY = 16, /* those times are not whole days apart */
    HAPPENS = 32,      /* something changes at events */
};

static bool program_draws(Program program) {
    for (uint32_t i = 0; program.shape && i < program.shape->count; i++)
        if (program.shape->instructions[i].operation == OP_SERVICE && program.shape->instructions[i].c == SERVICE_DRAW)
            return true;
    return false;
}

static bool is_whole_days(Duration period) { return period.micros % TIME_DAY == 0; }

static uint8_t marks_of_period(Duration period) { return is_whole_days(period) ? TICKS : TICKS | WITHIN_A_DAY; }

static uint8_t marks_of_resource(const Model *model, const Resource *resource) {
    if (resource->supply == SUPPLY_SHARED || resource->supply == SUPPLY_WHEN)
        return HAPPENS;
    if (resource->supply == SUPPLY_LASTING && resource->details->lasts.micros == TIME_NEVER)
        return resource->details->series ? TICKS : 0;
    if (resource->supply == SUPPLY_LASTING)
        return resource->details->lasts.micros == 1 ? 0 : marks_of_period(resource->details->lasts);
    Ids producers =
        resource->supply == SUPPLY_STOCK ? resource_at(model, resource->flow)->producers : resource->producers;
    uint8_t marks = 0;
    for (uint32_t i = 0; resource->supply != SUPPLY_CONSTANT && i < producers.count; i++) {
        const Process *process = job_at(model, producers.items[i])->process;
        marks |= process->trigger == TRIGGER_EVERY ? marks_of_period(clock_at(model, process->clock)->period) : HAPPENS;
    }
    return marks;
}

static uint8_t marks_of_process(const Model *model, const ProcessDraft *job) {
    if (job->process->trigger != TRIGGER_ON_DEMAND)
        return 0;
    const Step *step = job->process->steps;
    bool is_renewed = step->outputs.count && resource_at(model, step->outputs.items[0])->details->lasts.micros == 1;
    return job->drafts->reads_hour * READS_HOUR | job->drafts->reads_clock * READS_CLOCK |
           (is_renewed && program_draws(step->program)) * DRAWS;
}

static ConditionDraft *draft_at(const Model *model, uint32_t condition) {
    return &g_array_index(model->lowering->condition_drafts, ConditionDraft, condition);
}

static uint8_t marks_of_condition(const Model *model, uint32_t id) {
    return draft_at(model, id)->reads_hour * READS_HOUR | draft_at(model, id)->reads_clock * READS_CLOCK |
           program_draws(condition_at(model, id)->program) * DRAWS;
}

static void choose(Model *model, uint32_t id, uint8_t marks) {
    const Condition *condition = condition_at(model, id);
    ConditionDraft *draft = draft_at(model, id);
    const ProcessDraft *job = condition->process == NO_ID ? NULL : job_at(model, condition->process);
    const Node *spec = job ? job->spec : node_get(model->tree.root, "time"),
               *step = job ? job->drafts[condition->step].spec : spec;
    bool stated = node_get(spec, "test_every") || node_get(step, "test_every");
    if (condition->always || node_as_written(spec) || node_as_written(step))
        return;
    if (marks & READS_HOUR && !stated && duration_mean_micros(draft->test_every) > TIME_HOUR) {
        draft->test_every = (Duration){.micros = TIME_HOUR};
    } else if ((marks & (READS_HOUR | WITHIN_A_DAY)) == READS_HOUR && is_whole_days(draft->test_every)) {
        diagnostics_error(model->diagnostics, condition->part.where,
                          "this condition reads hour(), but would be tested only daily, always at the same hour");
        diagnostics_hint(model->diagnostics, "give it 'test_every: 1h', or say 'as_written: true'");
    }
    if (!(marks & DRAWS) || marks & READS_CLOCK)
        return;
    /* In a track one draw for each initiator is as likely to be meant as one a day. */
    bool stands = condition->kind == CONDITION_WHEN || condition->kind == CONDITION_STOP;
    if (stated || (stands && !(marks & (TICKS | HAPPENS)))) {
        draft->reads_clock = true;
    } else if (!(marks & TICKS)) {
        diagnostics_error(model->diagnostics, condition->part.where,
                          "this condition draws by chance, but nothing says how often it is to draw");
        diagnostics_hint(model->diagnostics,
                         "give it 'test_every'; or say 'as_written: true' to draw only when what it watches changes");
    }
}

void test_clocks_choose(Model *model) {
    const Lowering *lowering = model->lowering;
    uint8_t found = 0;
    for (uint32_t id = 0; id < lowering->conditions->len; id++)
        found |= marks_of_condition(model, id);
    for (uint32_t id = 0; lowering->conditions->len && id < lowering->jobs->len; id++)
        found |= marks_of_process(model, job_at(model, id));
    if (!(found & (READS_HOUR | DRAWS)))
        return;
    Influence graph = influence_new(model);
    for (uint32_t id = 0; id < model->plan.named_count; id++)
        graph.marks[id] = marks_of_resource(model, resource_at(model, id));
    for (uint32_t id = 0; id < lowering->jobs->len; id++)
        graph.marks[graph.first_process + id] = marks_of_process(model, job_at(model, id));
    for (uint32_t id = 0; id < lowering->conditions->len; id++)
        graph.marks[graph.first_condition + id] = marks_of_condition(model, id);
    for (unsigned mark = READS_HOUR; mark <= HAPPENS; mark *= 2)
        influence_spread(&graph, (uint8_t)mark, DOWNSTREAM);
    for (uint32_t id = 0; id < lowering->conditions->len; id++)
        choose(model, id, graph.marks[graph.first_condition + id]);
    influence_free(&graph);
}

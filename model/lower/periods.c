#include "model/lower/periods.h"

#include "model/formula/past.h"
#include "model/formula/trails.h"
#include "model/lower/reads.h"

enum { LONGEST_CHAIN = 5000 }; /* which the stack can hold */

typedef enum {
    SUMMARY_UNSEEN,
    SUMMARY_NOT,
    SUMMARY_CLOSES,
    SUMMARY_STAYS_OPEN, /* it comes of periods, but no tick of its own could close the last */
    SUMMARY_LAGS,       /* it comes of a window over another summary, whose rows come a period late */
} Summary;

typedef struct {
    Model *model;
    uint8_t *known; /* a Summary for each named resource */
    int depth;
} Survey;

/* To within a tenth, since `30d` is written for a month and `365d` for a year. */
static bool same_period(Duration length, Duration period) {
    return llabs(duration_mean_micros(length) - duration_mean_micros(period)) <= duration_mean_micros(period) / 10;
}

/* An `at` process has periods only if it lists several times. */
static bool has_periods(const Model *model, const ProcessDraft *job) {
    Trigger trigger = job->process->trigger;
    return trigger == TRIGGER_EVERY || trigger == TRIGGER_WAIT ||
           (trigger == TRIGGER_AT && clock_at(model, job->process->clock)->time_count > 1);
}

static bool lists_time_within(const Clock *clock, Time from, Time to) {
    for (uint32_t i = 0; i < clock->time_count; i++)
        if (clock->times[i] >= from && clock->times[i] <= to)
            return true;
    return false;
}

/* A shorter window stands for its period too, unless the clock picks out a season that the end is not in. */
static bool stands_for_period(const Model *model, const ProcessDraft *job, Duration length) {
    Duration period = job_period(model, job);
    if (same_period(length, period))
        return true;
    if (job->process->trigger == TRIGGER_WAIT || !job_has_own_trigger(job))
        return false;
    const Clock *clock = clock_at(model, job->process->clock);
    Time end = model->plan.end;
    if (job->process->trigger == TRIGGER_AT)
        return lists_time_within(clock, end, end);
    int64_t ticks = llround((double)(end - clock->from) / (double)duration_mean_micros(period));
    return duration_mean_micros(length) < duration_mean_micros(period) &&
           (clock->from == model->plan.start || time_add(clock->from, period, ticks) == end);
}

/* Whether it has a window over just the time since the last tick, or names an output that has one. */
static bool covers_period(const Scope *scope, const Syntax *syntax, GHashTable *outputs) {
    if (syntax->kind == SYNTAX_NAME)
        return g_hash_table_contains(outputs, syntax->text);
    if (syntax_is_window(syntax)) {
        Duration length = {0};
        return !window_length_argument(syntax) || (formula_window_length(scope, syntax, &length) &&
                                                   stands_for_period(scope_model(scope), scope->work->job, length));
    }
    bool covers = false;
    for (uint32_t i = 0; !covers && i < syntax->count; i++)
        covers = covers_period(scope, syntax->arguments[i], outputs);
    return covers;
}

static bool formula_covers_period(FormulaContext *work, const Node *node, GHashTable *outputs) {
    const Syntax *syntax = syntax_of(work->model, node);
    return syntax && covers_period(&(Scope){work, node, work->job->object, .self = work->job->object}, syntax, outputs);
}

static bool restarts_a_window(Program program) {
    for (uint32_t i = 0; i < program.shape->count; i++)
        if (program.shape->instructions[i].operation == OP_SERVICE &&
            program.shape->instructions[i].c == SERVICE_RESTART)
            return true;
    return false;
}

static bool sums_up_period(Model *model, const ProcessDraft *job, const Variable *variable) {
    const StepDraft *draft = job->drafts;
    g_autoptr(GHashTable) outputs = g_hash_table_new(g_str_hash, g_str_equal);
    FormulaContext work;
    work_open(&work, model, job);
    model->lowering->quiet = true;
    bool sums_up = !draft->has_formulas && restarts_a_window(job->process->steps->program);
    const Node *inputs = node_get(draft->spec, "inputs");
    for (uint32_t i = 0; inputs && inputs->kind == NODE_MAP && i < inputs->count; i++)
        sums_up |= formula_covers_period(&work, inputs->items[i], outputs);
    for (uint32_t i = 0; draft->has_formulas && i < draft->target_count; i++) {
        const Target *target = &draft->targets[i];
        if (!formula_covers_period(&work, target->node, outputs))
            continue;
        g_hash_table_add(outputs, (void *)(target->element ? target->element->array : target->port));
        sums_up |= target->variable && target->variable->target == variable;
    }
    model->lowering->quiet = false;
    work_close(&work);
    return sums_up;
}

static Summary summary_of(Survey *survey, uint32_t id);

static const ProcessDraft *producer_of(const Model *model, uint32_t id) {
    return job_at(model, resource_at(model, id)->producers.items[0]);
}

/* What is worked out from such resources and constants alone is one of them. */
static Summary summary_by_inputs(Survey *survey, const ProcessDraft *job) {
    const Step *step = job->process->steps;
    uint32_t varying = 0;
    for (uint32_t i = 0; i < step->reads.count; i++)
        varying += resource_at(survey->model, step->reads.items[i])->supply != SUPPLY_CONSTANT;
    if (!varying || varying != step->needs.count)
        return SUMMARY_NOT;
    bool closes = job->process->trigger == TRIGGER_EVERY || job->process->trigger == TRIGGER_AT, lags = false;
    for (uint32_t i = 0; i < step->needs.count; i++) {
        Summary input = summary_of(survey, step->needs.items[i]);
        if (input == SUMMARY_NOT)
            return SUMMARY_NOT;
        lags |= input == SUMMARY_LAGS;
        closes &= input == SUMMARY_CLOSES &&
                  producer_of(survey->model, step->needs.items[i])->process->clock == job->process->clock;
    }
    return closes ? SUMMARY_CLOSES : job->drafts->reads_clock ? SUMMARY_NOT : lags ? SUMMARY_LAGS : SUMMARY_STAYS_OPEN;
}

/* One with no clock of its own is late by a single step, as any value is. */
static bool has_window_over_summary(Survey *survey, Program program) {
    for (uint32_t i = 0; i < program.shape->count; i++) {
        const Instruction *at = &program.shape->instructions[i];
        if (at->operation != OP_SERVICE ||
            (at->c != SERVICE_SUMMARY && at->c != SERVICE_TOTAL && at->c != SERVICE_SHARE))
            continue;
        uint32_t inner = trail_at(survey->model, program.operands[at->operand].index)->resource;
        if (summary_of(survey, inner) != SUMMARY_NOT && job_has_own_trigger(producer_of(survey->model, inner)))
            return true;
    }
    return false;
}

static Summary judge(Survey *survey, uint32_t id) {
    Model *model = survey->model;
    const Resource *resource = resource_at(model, id);
    if (resource->supply < SUPPLY_TIMED || resource->details->series || !resource->producers.count)
        return SUMMARY_NOT;
    const ProcessDraft *job = producer_of(model, id);
    const Step *step = job->process->steps;
    /* A step that reads `dt` gives a value for the time ahead. */
    if (job->bad || !step->program.shape || step->reads_dt)
        return SUMMARY_NOT;
    bool sums_up =
        has_periods(model, job) && sums_up_period(model, job, g_ptr_array_index(model->lowering->variables, id));
    if (sums_up && has_window_over_summary(survey, step->program))
        return SUMMARY_LAGS;
    if (sums_up && job->process->trigger == TRIGGER_AT &&
        !lists_time_within(clock_at(model, job->process->clock), model->plan.end, TIME_NEVER))
        return SUMMARY_STAYS_OPEN;
    Summary summary = sums_up ? SUMMARY_CLOSES : summary_by_inputs(survey, job);
    if (summary == SUMMARY_CLOSES && (resource->producers.count > 1 || job->process->to < model->plan.end))
        return SUMMARY_STAYS_OPEN;
    return summary;
}

/* The run closes periods in the order of these trails, so those that the producer needs come first. */
static void have_closed(Survey *survey, uint32_t id) {
    Model *model = survey->model;
    const ProcessDraft *job = producer_of(model, id);
    Ids needs = job->process->steps->needs;
    for (uint32_t i = 0; i < needs.count; i++)
        if (resource_at(model, needs.items[i])->supply == SUPPLY_TIMED &&
            producer_of(model, needs.items[i])->process->clock == job->process->clock)
            summary_of(survey, needs.items[i]);
    trail_share(model, (Trail){TRAIL_TOTAL, id, .key = "total for ''", .by_period = true});
}

static Summary summary_of(Survey *survey, uint32_t id) {
    if (survey->known[id] != SUMMARY_UNSEEN || survey->depth == LONGEST_CHAIN)
        return survey->known[id] == SUMMARY_UNSEEN ? SUMMARY_NOT : survey->known[id];
    survey->known[id] = SUMMARY_NOT; /* in case of a cycle */
    survey->depth++;
    survey->known[id] = judge(survey, id);
    if (survey->known[id] == SUMMARY_CLOSES)
        have_closed(survey, id);
    survey->depth--;
    return survey->known[id];
}

bool periods_judge(const Scope *scope, const Syntax *syntax, const Variable *variable, bool *by_period) {
    Model *model = scope_model(scope);
    if (formula_is_as_written(scope))
        return true;
    Lowering *lowering = model->lowering;
    if (!lowering->period_summaries)
        lowering->period_summaries = ARENA_NEW(model->arena, uint8_t, model->plan.named_count);
    Summary summary = summary_of(&(Survey){model, lowering->period_summaries, 0}, variable->id);
    *by_period = summary == SUMMARY_CLOSES;
    if (summary == SUMMARY_LAGS) {
        formula_error(scope, syntax, "'%s' comes of a window over another summary, whose rows each come a period late",
                      variable->path);
        return formula_hint(scope, "judge the inner summary itself, or take the outer window over what that reads; or "
                                   "say 'as_written: true' to accept the lag");
    }
    if (summary != SUMMARY_STAYS_OPEN)
        return true;
    bool is_listed = producer_of(model, variable->id)->process->trigger == TRIGGER_AT;
    if (is_listed && syntax->kind == SYNTAX_NAME) /* which asks for the value at the last time listed */
        return true;
    formula_error(scope, syntax, "'%s' comes of a window over each period, and its last period would never close",
                  variable->path);
    if (is_listed)
        return formula_hint(scope,
                            "add the run's end to 'at', or say 'as_written: true' to judge its rows as they stand");
    return formula_hint(scope, "give it the same 'every' as the window's process, with no 'to'; or say 'as_written: "
                               "true' to judge its rows as they stand");
}

#include "model/lower/steps.h"

#include "model/formula/calendar_rates.h"
#include "model/formula/fit.h"
#include "model/formula/formula.h"
#include "model/formula/functions.h"
#include "model/formula/ids.h"
#include "model/formula/scale.h"
#include "model/lower/conditions.h"
#include "model/lower/ports.h"
#include "model/lower/resources.h"
#include "model/lower/track.h"

/* A temporary that is given words takes the category of the first output that has them. */
static const ValueType *category_of_words(const StepBuild *build, const Node *node) {
    const Syntax *word = syntax_of(build->model, node);
    while (word && syntax_is_if(word))
        word = word->arguments[1];
    if (!word || word->kind != SYNTAX_NAME ||
        names_find(build->model, build->job->object, word->names, word->name_count).variable)
        return NULL;
    for (const Target *target = build->draft->targets; target < build->draft->targets + build->draft->target_count;
         target++) {
        const Quantity *quantity =
            target->variable || target->local != NO_ID ? step_target_quantity(build, target) : NULL;
        if (quantity && quantity->type.kind == VALUE_CATEGORY && g_strv_contains(quantity->type.words, word->text))
            return &quantity->type;
    }
    return NULL;
}

static const Term *read_formula(StepBuild *build, const Target *target) {
    bool temporary = !target->variable && target->local == NO_ID;
    const Quantity *quantity = temporary ? NULL : step_target_quantity(build, target);
    const Term *term =
        temporary || !quantity
            ? formula_read(&build->work, build->job->object, target->node, category_of_words(build, target->node))
            : formula_read_as(&build->work, build->job->object, target->node, quantity,
                              arena_printf(build->model->lowering->scratch, "'%s'", target->port));
    term = temporary || quantity ? term : NULL;
    if (term)
        formula_check_draws(&build->work, target->node);
    return term;
}

/* The elements of an array are one formula, so none of them sees the new value of another. */
static void compile_formulas(StepBuild *build) {
    const Target *targets = build->draft->targets;
    for (uint32_t first = 0, end = 0; first < build->draft->target_count; first = end) {
        end = MIN(first + (uint32_t)element_count(targets[first].element), build->draft->target_count);
        for (uint32_t i = first; i < end; i++)
            build->results[i] = read_formula(build, &targets[i]);
        for (uint32_t i = first; i < end; i++) {
            step_begin_part(build, targets[i].port, targets[i].node);
            step_give(build, i, build->results[i]);
        }
    }
}

/* What the stock gains in a step at this rate, in its own unit. */
static const Term *gain_of(StepBuild *build, const Scope *scope, const Syntax *syntax, bool whole) {
    Model *model = build->model;
    const Unit *unit = unit_interval(model->units, build->job->shorthand->quantity->unit),
               *micro = unit_microsecond(model->units);
    const Term *rate = formula_number(scope, syntax);
    if (!rate || rate->sort.any_unit)
        return rate;
    const Unit *per = unit_divide(model->units, unit, rate->sort.unit);
    if (!unit_same_dimension(per, micro) || unit_is_reading(rate->sort.unit)) {
        const char *own = unit_name(build->job->shorthand->quantity->unit);
        formula_error(scope, syntax, "the rate of '%s' must be in a unit such as %s/d, but this is %s",
                      build->job->shorthand->path, *own ? own : "1", term_type_describe(model, rate->sort));
        return formula_hint(scope, *own ? "for an amount in each step, divide it by 'dt'"
                                        : "a stock without 'unit' is dimensionless");
    }
    /* `dt` over the time in which the rate adds one unit, so that whole steps of whole rates are exact. */
    const Term *period = term_to_unit(model, term_constant(model, term_type_number(per), 1), micro);
    Term *dt = term_new(model, TERM_DT, term_type_number(micro));
    dt->operand.index = build->job->process->clock;
    if (whole && formula_rate_has_scale(scope, syntax, term_type_of(build->job->shorthand->quantity)))
        formula_adds_up(scope, syntax, job_period(model, build->job));
    return term_pure(model, OP_MULTIPLY, term_type_number(unit), rate,
                     term_pure(model, OP_DIVIDE, term_type_number(unit), dt, period));
}

typedef struct {
    uint32_t flow;
    const Term *gain;
} Gain;

static void add_gain(StepBuild *build, GArray *gains, uint32_t flow, const Term *term) {
    Gain gain = {flow, emitter_stage(&build->emitter, term)};
    step_check_output(build, flow, gain.gain, true);
    g_array_append_val(gains, gain);
}

static void split_rate(StepBuild *build, const Scope *scope, const Syntax *syntax, bool negative, GArray *gains) {
    Model *model = build->model;
    if (syntax->kind == SYNTAX_ADD || syntax->kind == SYNTAX_SUBTRACT || syntax->kind == SYNTAX_NEGATE) {
        for (uint32_t i = 0; i < syntax->count; i++)
            split_rate(build, scope, syntax->arguments[i],
                       negative != (i + 1 == syntax->count && syntax->kind != SYNTAX_ADD), gains);
        return;
    }
    const Term *gain = gain_of(build, scope, syntax, false);
    const char *text = arena_printf(model->arena, "%c %.*s", negative ? '-' : '+', (int)syntax->length,
                                    scope->node->text + syntax->offset);
    add_gain(build, gains, resource_add_flow(model, build->job->shorthand->id, build->job->id, text),
             gain && negative ? term_pure(model, OP_NEGATE, gain->sort, gain, NULL) : gain);
}

static void write_output(StepBuild *build, uint32_t id, const Term *value, bool side) {
    const Resource *resource = resource_at(build->model, id);
    build->step->writes_shared |= resource->supply == SUPPLY_SHARED;
    if (!value)
        build->emitter.failed = true;
    else if (side || resource->supply == SUPPLY_SHARED || resource->answerable)
        emitter_call(&build->emitter,
                     side                   ? SERVICE_WRITE_SIDE
                     : resource->answerable ? SERVICE_WRITE
                                            : SERVICE_WRITE_SHARED,
                     id, value);
    else
        emitter_use(&build->emitter, resource->recorded ? OP_WRITE_NOTED : OP_WRITE, value, &(Operand){.index = id}, 1,
                    0);
}

static void compile_stock(StepBuild *build) {
    Model *model = build->model;
    const Variable *stock = build->job->shorthand;
    const Syntax *syntax = syntax_of(model, stock->spec->rate);
    Scope scope = {&build->work, stock->spec->rate, stock->object, .self = stock->object};
    step_begin_part(build, "rate", stock->spec->rate);
    if (!stock->quantity->unit)
        diagnostics_error(model->diagnostics, stock->spec->rate->where, "only a number can have a 'rate'");
    if (!syntax || !stock->quantity->unit || build->job->bad)
        return;
    g_autoptr(GArray) gains = g_array_new(false, false, sizeof(Gain));
    uint32_t flow = resource_at(model, stock->id)->flow;
    add_gain(build, gains, flow, gain_of(build, &scope, syntax, true));
    build->work.draws = 0; /* the terms draw what the whole did */
    if (model->options.split_rates && !build->emitter.failed)
        split_rate(build, &scope, syntax, false, gains);
    for (guint i = 0; i < gains->len; i++)
        write_output(build, g_array_index(gains, Gain, i).flow, g_array_index(gains, Gain, i).gain, false);
    ids_add(model, &build->step->outputs, flow);
}

/* In microseconds. Each branch of an `if` is a delay of its own, so that it may be `never`, or in calendar months. */
static const Term *delay_term(const Scope *scope, const Syntax *syntax, bool may_be_zero) {
    Model *model = scope_model(scope);
    TermType micros = term_type_number(unit_microsecond(model->units));
    if (syntax_is_word(syntax, "never"))
        return term_constant(model, micros, INFINITY);
    if (syntax_is_if(syntax)) {
        const Term *condition = formula_flag(scope, syntax->arguments[0]),
                   *then = delay_term(scope, syntax->arguments[1], may_be_zero);
        return term_if(model, condition, then, delay_term(scope, syntax->arguments[2], may_be_zero));
    }
    const Term *term = term_as_written(formula_term(scope, syntax, NULL));
    int months = term && term->sort.kind == VALUE_NUMBER ? unit_months(term->sort.unit) : 0;
    term = months ? term_pure(model, OP_MULTIPLY, micros, term, term_constant(model, micros, months))
                  : formula_fit(scope, syntax, term, micros, "'wait'");
    return term_apply(model, TERM_SERVICE, months ? SERVICE_DELAY_MONTHS : SERVICE_DELAY,
                      (Operand){.index = may_be_zero}, micros, &term, 1);
}

static void compile_delay(StepBuild *build) {
    bool in_track = build->job->process->trigger == TRIGGER_TRACK;
    const Node *wait = node_get(build->draft->spec, "wait");
    const Term *delay = term_constant(build->model, term_type_number(NULL), PROGRAM_NO_DELAY);
    if (wait) {
        const Syntax *syntax = syntax_of(build->model, wait);
        step_begin_part(build, "wait", wait);
        delay = syntax ? delay_term(&(Scope){&build->work, wait, build->job->object, .self = build->job->object},
                                    syntax, in_track)
                       : NULL;
    }
    if (wait || in_track)
        emitter_use(&build->emitter, OP_DELAY, delay, NULL, 0, 0);
}

static void write_outputs(StepBuild *build) {
    for (uint32_t i = 0; i < build->draft->target_count; i++) {
        const Target *target = &build->draft->targets[i];
        if (build->step->executor && build->step->executor->rule_count)
            ids_add(build->model, &build->step->targets, target->variable ? target->variable->target->id : NO_ID);
        if (target->local != NO_ID)
            emitter_use(&build->emitter, OP_SET_LOCAL, build->results[i], NULL, 0, target->local);
        if (!target->variable)
            continue;
        write_output(build, target->variable->target->id, build->results[i], target->side);
        ids_add(build->model, &build->step->outputs, target->variable->target->id);
        build->step->also_count += target->side;
    }
}

static void compile_stages(StepBuild *build, uint32_t index) {
    Process *process = build->job->process;
    if (process->trigger == TRIGGER_WHEN)
        process->condition = condition_compile(build->model, build->job, 0, CONDITION_WHEN,
                                               node_get(build->job->spec, "when"), build->work.restarts);
    if (process->trigger == TRIGGER_TRACK)
        track_compile_conditions(build, index);
    if (build->job->stock)
        compile_stock(build);
    else if (build->draft->has_formulas)
        compile_formulas(build);
    else if (build->draft->type && !build->draft->bad)
        (build->draft->type->compile ? build->draft->type->compile : ports_compile)(build);
    if (process->trigger == TRIGGER_TRACK)
        track_compile_next(build, index);
    compile_delay(build);
    build->emitter.part = PROGRAM_NO_PART;
    if (build->last_call)
        emitter_stage(&build->emitter, build->last_call);
    write_outputs(build);
    Ids restarts = ids_from(build->model, build->work.restarts);
    for (uint32_t i = 0; i < restarts.count; i++)
        emitter_call(&build->emitter, SERVICE_RESTART, restarts.items[i], NULL);
    emitter_add(&build->emitter, (Instruction){.operation = OP_RAN}, NULL, 0);
}

static void compile_step(Model *model, ProcessDraft *job, uint32_t index, Step *step) {
    Lowering *lowering = model->lowering;
    StepDraft *draft = &job->drafts[index];
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(Part));
    StepBuild build = {model,          job,
                       draft,          step,
                       .parts = parts, .results = ARENA_NEW(lowering->scratch, const Term *, draft->target_count)};
    *step = (Step){.until = NO_ID,
                   .unless = NO_ID,
                   .otherwise = NO_ID,
                   .spawn = NO_ID,
                   .type = draft->type,
                   .has_formulas = draft->has_formulas,
                   .state = NO_ID};
    work_open(&build.work, model, job);
    build.work.shares_sums = true;
    emitter_open(&build.emitter, model);
    lowering->step_work = &build.work;
    lowering->step_draft = draft;
    compile_stages(&build, index);
    step->needs = work_needs(&build.work);
    step->reads = work_reads(&build.work);
    step->parts = array_share(model, parts->len ? parts->data : "", parts->len * sizeof(Part));
    step->part_count = parts->len;
    step->reads_dt = build.work.reads_dt || step->module;
    draft->reads_clock = build.work.reads_clock || (draft->type && draft->type->reads_clock);
    draft->reads_hour = build.work.reads_hour;
    work_close(&build.work);
    arena_clear(lowering->scratch); /* first, so that a long program takes the room of its terms */
    step->program = emitter_close(&build.emitter, job->process->where);
}

void steps_compile_job(Model *model, ProcessDraft *job) {
    Step *steps = ARENA_NEW(model->arena, Step, job->process->step_count);
    job->process->steps = steps;
    if (job->process->trigger == TRIGGER_TRACK)
        track_compile_locals(model, job);
    for (uint32_t i = 0; i < job->process->step_count; i++)
        compile_step(model, job, i, &steps[i]);
}

void steps_compile(Model *model) {
    for (uint32_t id = 0; id < model->lowering->jobs->len; id++)
        steps_compile_job(model, job_at(model, id));
    const Node *stop = model->options.stop_when ? node_scalar(model->arena, model->options.stop_when, (Location){0})
                                                : node_get(node_get(model->tree.root, "time"), "stop_when");
    if (stop)
        model->plan.stop_condition = condition_compile(model, NULL, NO_ID, CONDITION_STOP, stop, NULL);
}

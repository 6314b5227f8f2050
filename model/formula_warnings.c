/* Formulas that compile, but probably do not say what was meant. */
#include "model/steps.h"

void warn_of_calendar_rate(Model *model, Location where, const Unit *unit) {
    if (!unit_is_per_calendar_period(unit))
        return;
    diagnostics_warning(model->diagnostics, where,
                        "a rate in %s is per mean month or year, so calendar periods will not add up to its number",
                        unit_name(unit));
    diagnostics_hint(model->diagnostics,
                     "for an amount in each calendar period, divide it by 'dt', or read the data with 'total: true'");
}

static bool is_bare(const Syntax *syntax) {
    return syntax_is_if(syntax) ? is_bare(syntax->arguments[1]) && is_bare(syntax->arguments[2])
                                : syntax->kind == SYNTAX_NUMBER && !syntax->unit;
}

/* `humidity > 80` is never true of a number in %. Up to 1 a bare number is likely to be the fraction that it is. */
void warn_of_bare_number(const Scope *scope, const Syntax *syntax, Sort sort) {
    Model *model = scope_model(scope);
    const Unit *one = unit_one(model->units);
    if (sort.kind != VALUE_NUMBER || sort.unit == one || !is_bare(syntax) || model->lowering->quiet ||
        !unit_same_dimension(sort.unit, one))
        return;
    for (uint32_t i = 1; syntax_is_if(syntax) && i < syntax->count; i++)
        warn_of_bare_number(scope, syntax->arguments[i], sort);
    if (syntax->kind != SYNTAX_NUMBER || fabs(syntax->number) <= 1)
        return;
    double taken = unit_convert_literal(syntax->number, one, sort.unit);
    if (fabs(taken) <= fabs(syntax->number))
        return;
    diagnostics_warning(model->diagnostics, formula_location(scope, syntax),
                        "a bare number has no unit, so this %.15g is %g %s", syntax->number, taken,
                        unit_name(sort.unit));
    diagnostics_hint(model->diagnostics, "write it with the unit that is meant");
}

void warn_of_sum(const Scope *scope, const Syntax *sum, const Term *a, const Term *b) {
    Model *model = scope_model(scope);
    warn_of_bare_number(scope, sum->arguments[0], b->sort);
    warn_of_bare_number(scope, sum->arguments[1], a->sort);
    scope->work->loses_scale |= a->sort.unit != b->sort.unit && !a->sort.any_unit && !b->sort.any_unit;
    if (sum->kind == SYNTAX_ADD && sum->arguments[1]->kind == SYNTAX_NUMBER && term_is_reading(b) &&
        b->operand.number != 0 && term_warmth(model, a) == WARMTH_ABSOLUTE && !model->lowering->quiet) {
        diagnostics_warning(model->diagnostics, formula_location(scope, sum->arguments[1]),
                            "this is a reading, so the kelvins before it are taken as a rise above it");
        diagnostics_hint(model->diagnostics, "to raise a temperature, add K; if a reading is meant, write it first");
    }
}

/* `1 - p` is a plain number and `100 % - p` is in %, though they are one value. */
void warn_of_unsure_scale(const Scope *scope, const Syntax *syntax, Sort found, const Quantity *given) {
    Model *model = scope_model(scope);
    const Unit *one = unit_one(model->units);
    bool is_arithmetic = syntax->kind >= SYNTAX_ADD && syntax->kind <= SYNTAX_POWER;
    if (!is_arithmetic || given->unit != one || (found.unit == one && !scope->work->loses_scale) ||
        model->lowering->quiet)
        return;
    for (guint i = 0; i < scope->work->named->len; i++) {
        const Quantity *read = g_ptr_array_index(scope->work->named, i);
        if (!read->unit || read->unit == one || !unit_same_dimension(read->unit, one))
            continue;
        diagnostics_warning(model->diagnostics, formula_location(scope, syntax),
                            "this reads a value in %s, and is given as a plain fraction", read->type.unit);
        diagnostics_hint(model->diagnostics, "say which is meant, with 'as %s' or 'as 1'", read->type.unit);
        return;
    }
}

void warn_of_unseen_initial(const Scope *scope, const Syntax *window, const Resource *resource) {
    Model *model = scope_model(scope);
    int function = window->function->code;
    bool matters = resource->initial != 0 || (function != WINDOW_TOTAL && function != WINDOW_HIGHEST);
    bool is_produced = resource->supply == SUPPLY_WHEN || resource->supply == SUPPLY_TIMED;
    if (!matters || !is_produced || isnan(resource->initial) || diagnostics_error_count(model->diagnostics) ||
        resource_is_written_at_start(model, resource))
        return;
    diagnostics_warning(model->diagnostics, formula_location(scope, window),
                        "this window begins at the first write of '%s', and leaves out any time at its 'initial'",
                        resource->path);
    diagnostics_hint(model->diagnostics, "for the whole run, give '%s' 'shared: true'", resource->path);
}

void warn_of_estimate(const Scope *scope, const Syntax *name, const Resource *output) {
    const Job *job = scope->work->job;
    if (!job || job->process.trigger != TRIGGER_ON_DEMAND || !output->series || job->drafts->target_count < 2)
        return;
    diagnostics_warning(scope_model(scope)->diagnostics, formula_location(scope, name),
                        "this is the estimate above, even while '%s' has data and the estimate is not kept",
                        output->path);
    diagnostics_hint(scope_model(scope)->diagnostics,
                     "to read the data too, move this formula to a process of its own");
}

typedef struct Proportion {
    const Variable *variable;
    double factor;
    const struct Proportion *next;
} Proportion;

/* Adds to `list` the added terms that are a constant times a resource. */
static const Proportion *proportions_of(Model *model, const Term *term, double factor, const Proportion *list) {
    if (term->kind == TERM_LOAD)
        return arena_copy(model->arena, &(Proportion){term->variable, factor, list}, sizeof *list);
    if (term->kind != TERM_PURE)
        return list;
    const Term *a = term->arguments[0], *b = term->arguments[term->count - 1];
    switch (term->code) {
    case OP_ADD:
    case OP_SUBTRACT:
        return proportions_of(model, b, term->code == OP_ADD ? factor : -factor,
                              proportions_of(model, a, factor, list));
    case OP_NEGATE:
    case OP_FINITE:
        return proportions_of(model, a, term->code == OP_NEGATE ? -factor : factor, list);
    case OP_MULTIPLY:
        return term_is_constant(b)   ? proportions_of(model, a, factor * b->operand.number, list)
               : term_is_constant(a) ? proportions_of(model, b, factor * a->operand.number, list)
                                     : list;
    case OP_DIVIDE:
        return term_is_constant(b) && b->operand.number != 0
                   ? proportions_of(model, a, factor / b->operand.number, list)
                   : list;
    default:
        return list;
    }
}

/* The factor of the stock in these terms, through the formulas of the resources in them. */
static double slope_of(const Proportion *list, const Variable *stock, int *budget) {
    double slope = 0;
    for (; list && --*budget > 0; list = list->next)
        slope += list->factor * (list->variable == stock ? 1 : slope_of(list->variable->proportions, stock, budget));
    return slope;
}

void warn_of_rate(StepBuild *build, const Term *rate, const Term *period) {
    Model *model = build->model;
    const Variable *stock = build->job->shorthand;
    Duration step = job_period(model, build->job);
    if (step.months)
        warn_of_calendar_rate(model, stock->spec->rate->where, rate->sort.unit);
    int64_t micros = MIN(duration_mean_micros(step), model->plan.end - model->plan.start);
    int budget = MOST_LOOKS_UPSTREAM;
    double slope = slope_of(proportions_of(model, rate, 1, NULL), stock, &budget);
    double drained = term_is_constant(period) ? -slope * (double)micros / period->operand.number : 0;
    if (drained > 1 + 1e-9) {
        char length[TIME_TEXT_SIZE];
        diagnostics_warning(model->diagnostics, stock->spec->rate->where,
                            "in one step of %s this rate drains %.3g times all of '%s', so it will overshoot",
                            duration_format(step, length), drained, stock->path);
        diagnostics_hint(model->diagnostics, "give it a shorter step, with 'every'");
    }
}

static bool has_calendar_rate(const Term *term) {
    return term->sort.unit && unit_is_per_calendar_period(term->sort.unit);
}
static bool is_step_length(const Term *term) { return term->kind == TERM_DT; }

static const Term *rate_times_step(const Term *term) {
    for (uint32_t i = 0; term->kind == TERM_PURE && term->code == OP_MULTIPLY && i < 2; i++)
        if (has_calendar_rate(term->arguments[i]) && term_contains(term->arguments[1 - i], is_step_length))
            return term->arguments[i];
    const Term *rate = NULL;
    for (uint32_t i = 0; i < term->count && !rate; i++)
        rate = rate_times_step(term->arguments[i]);
    return rate;
}

static bool reads_only_constants(const StepBuild *build) {
    for (guint i = 0; i < build->work.reads->len; i++)
        if (resource_at(build->model, g_array_index(build->work.reads, uint32_t, i))->supply != SUPPLY_CONSTANT)
            return false;
    return !build->work.reads_clock;
}

void warn_of_formula(StepBuild *build, const Target *target, const Term *term) {
    Model *model = build->model;
    const Job *job = build->job;
    if (target->variable && target->variable == target->variable->target && !target->variable->spec->shared)
        target->variable->proportions = proportions_of(model, term, 1, NULL);
    const Term *rate = build->work.reads_dt && job_period(model, job).months ? rate_times_step(term) : NULL;
    if (rate)
        warn_of_calendar_rate(model, target->node->where, rate->sort.unit);
    if (job->shorthand && build->work.draws && job->process.trigger == TRIGGER_EVERY && !node_get(job->spec, "every") &&
        reads_only_constants(build)) {
        diagnostics_warning(model->diagnostics, target->node->where, "'%s' is drawn anew at every step",
                            job->process.path);
        diagnostics_hint(
            model->diagnostics,
            "for one draw in each run write 'value' in place of 'formula'; otherwise state the clock with 'every'");
    }
}

#include "model/formula/functions.h"

#include "gis/geometry.h"
#include "kernel/vm/decay_chain.h"
#include "model/formula/decay.h"
#include "model/formula/delay.h"
#include "model/formula/distributions.h"
#include "model/formula/elements.h"
#include "model/formula/fit.h"
#include "model/formula/formula.h"
#include "model/formula/ids.h"
#include "model/formula/object_steps.h"
#include "model/formula/operators.h"
#include "model/formula/past.h"
#include "model/formula/places.h"
#include "model/formula/raster_call.h"
#include "model/formula/scale.h"
#include "model/formula/set_functions.h"
#include "model/formula/sets.h"
#include "model/formula/water.h"

enum { MOST_ARGUMENTS = 2001 };

static TermType plain_type(const Scope *scope) { return term_type_number(unit_one(scope_model(scope)->units)); }

/* Every `stride`-th argument from `first` on, and with it argument `also` unless that is negative, in one sort. */
static bool read_alike(const Scope *scope, const Syntax *call, uint32_t first, uint32_t stride, int also,
                       const Term **terms) {
    Model *model = scope_model(scope);
    const Term **alike = ARENA_NEW(model->lowering->scratch, const Term *, call->count);
    const Syntax **parts = ARENA_NEW(model->lowering->scratch, const Syntax *, call->count);
    uint32_t count = 0;
    bool fine = true;
    for (uint32_t i = 0; i < call->count; i++) {
        if ((int)i != also && (i < first || (i - first) % stride))
            continue;
        parts[count] = call->arguments[i];
        alike[count] = formula_term(scope, parts[count], NULL);
        const Term *term = alike[count++];
        if (term && term->sort.kind != VALUE_NUMBER && term->sort.kind != VALUE_DATE)
            term = formula_error(scope, call->arguments[i], "'%s' cannot take %s", call->text,
                                 term_type_describe(model, term->sort));
        fine &= term != NULL;
    }
    if (!fine || !formula_unify(scope, call, parts, alike, count))
        return false;
    for (uint32_t i = 0, next = 0; i < call->count; i++)
        if ((int)i == also || (i >= first && (i - first) % stride == 0))
            terms[i] = alike[next++];
    return true;
}

static const Term *function_if(const Scope *scope, const Syntax *call, const ValueType *expected) {
    const Term *condition = formula_flag(scope, call->arguments[0]), *branches[2];
    if (!formula_pair(scope, call, call->arguments + 1, expected, branches))
        return NULL;
    return term_if(scope_model(scope), condition, branches[0], branches[1]);
}

/* min, max, abs, mod, clamp and atan2. */
static const Term *function_alike(const Scope *scope, const Syntax *call, const ValueType *expected) {
    Model *model = scope_model(scope);
    Operation operation = call->function->code;
    bool extreme = operation == OP_MIN || operation == OP_MAX;
    if (extreme && call->count == 2 &&
        (formula_is_dimension(scope, call->arguments[0]) || formula_is_set(scope, call->arguments[0])))
        return function_over_set(scope, call, expected);
    const Term **terms = ARENA_NEW(model->lowering->scratch, const Term *, call->count);
    if (!read_alike(scope, call, 0, 1, -1, terms))
        return NULL;
    if (terms[0]->sort.kind == VALUE_DATE && !extreme && operation != OP_CLAMP)
        return formula_error(scope, call, "'%s' cannot take a date; subtract another from it first", call->text);
    TermType sort = operation == OP_ATAN2 ? plain_type(scope) : terms[0]->sort;
    return term_apply(model, extreme ? TERM_FOLD : TERM_PURE, operation, (Operand){0}, sort, terms, call->count);
}

static const Term *function_plain(const Scope *scope, const Syntax *call, const ValueType *expected) {
    (void)expected;
    Operation operation = call->function->code;
    const Term *term = formula_number(scope, call->arguments[0]);
    bool rounds = operation == OP_FLOOR || operation == OP_CEIL || operation == OP_ROUND;
    if (term && rounds && !formula_may_round(scope, call, term))
        return NULL;
    return term_pure(scope_model(scope), operation, plain_type(scope),
                     formula_to_plain(scope, call->arguments[0], term), NULL);
}

static const Term *function_sqrt(const Scope *scope, const Syntax *call, const ValueType *expected) {
    (void)expected;
    return formula_power(scope, call, formula_number(scope, call->arguments[0]),
                         term_constant(scope_model(scope), plain_type(scope), 0.5));
}

static bool is_less(Model *model, const Term *a, const Term *b) {
    return term_compare(model, term_pure(model, OP_LESS, (TermType){.kind = VALUE_FLAG}, a, b), OP_UNEQUAL, 0);
}

/* Constant points become a curve, which is searched by halves. Those that come of parameters stay arguments, in the
 * curve's order, so that they give its bits. */
static const Term *constant_lookup(const Scope *scope, const Syntax *call, const Term **terms, TermType sort) {
    Model *model = scope_model(scope);
    size_t count = call->count / 2;
    g_autofree double *points = g_new(double, 2 * count);
    const Term **rising = arena_copy(model->lowering->scratch, terms, call->count * sizeof(Term *));
    bool falls = is_less(model, terms[3], terms[1]), is_derived = false;
    for (size_t i = 0; i < count; i++) {
        size_t from = falls ? count - 1 - i : i;
        const Term *x = rising[1 + 2 * i] = terms[1 + 2 * from], *y = rising[2 + 2 * i] = terms[2 + 2 * from];
        points[i] = x->operand.number;
        points[count + i] = y->operand.number;
        is_derived |= x->derivation || y->derivation;
        if (i && !is_less(model, rising[2 * i - 1], x))
            return formula_error(scope, call->arguments[1 + 2 * (from + falls)],
                                 "the x values of 'lookup' must rise or fall strictly");
    }
    if (is_derived)
        return term_apply(model, TERM_SERVICE, SERVICE_LOOKUP, (Operand){.index = (uint32_t)count}, sort, rising,
                          call->count);
    const double *x = array_share(model, points, 2 * count * sizeof(double));
    Curve *curve = ARENA_NEW(model->arena, Curve, 1);
    *curve = (Curve){count, x, x + count, true, "lookup", ""};
    return term_apply(model, TERM_SERVICE, SERVICE_CURVE, (Operand){.pointer = curve}, sort, terms, 1);
}

static const Term *function_lookup(const Scope *scope, const Syntax *call, const ValueType *expected) {
    (void)expected;
    Model *model = scope_model(scope);
    if (call->count % 2 == 0)
        return formula_error(scope, call, "'lookup' takes x and then pairs of x and y, and its last pair is not whole");
    const Term **terms = ARENA_NEW(model->lowering->scratch, const Term *, call->count);
    bool have_x = read_alike(scope, call, 1, 2, 0, terms);
    if (!read_alike(scope, call, 2, 2, -1, terms) || !have_x)
        return NULL;
    if (terms[2]->sort.kind != VALUE_NUMBER)
        return formula_error(scope, call->arguments[2], "the y values of 'lookup' must be numbers");
    for (uint32_t i = 1; i < call->count; i++)
        if (!term_is_constant(terms[i]))
            return term_apply(model, TERM_SERVICE, SERVICE_LOOKUP, (Operand){.index = call->count / 2}, terms[2]->sort,
                              terms, call->count);
    return constant_lookup(scope, call, terms, terms[2]->sort);
}

static bool is_time(const Term *term) { return term->kind == TERM_TIME; }

/* False after reporting that the hour would never change, on a clock that the modeller did not choose for it. */
static bool read_hour(const Scope *scope, const Syntax *call) {
    const ProcessDraft *job = scope->work->job;
    scope->work->reads_hour = true;
    if (!job || job->process->trigger != TRIGGER_EVERY || job->bad || node_get(job->spec, "every") ||
        job_period(scope_model(scope), job).micros % TIME_DAY || formula_is_as_written(scope))
        return true;
    if (scope_model(scope)->plan.solving) /* model/lower/systems.c judges it */
        return true;
    formula_error(scope, call, "'%s' runs on the default clock, always at the same hour, so hour() would never change",
                  job->process->path);
    return formula_hint(scope, "state its clock, as in 'every: 1h'");
}

static const Term *function_date_part(const Scope *scope, const Syntax *call, const ValueType *expected) {
    (void)expected;
    Model *model = scope_model(scope);
    const TermType date_type = {.kind = VALUE_DATE};
    const Term *date = NULL;
    if (call->count) {
        date = formula_fit(scope, call->arguments[0], formula_term(scope, call->arguments[0], NULL), date_type,
                           call->text);
    } else if (formula_may_vary(scope, call)) {
        date = term_new(model, TERM_TIME, date_type);
        scope->work->reads_clock = true;
    }
    if (call->function->code == DATE_HOUR && date && term_contains(date, is_time) && !read_hour(scope, call))
        return NULL;
    return term_apply(model, TERM_SERVICE, SERVICE_DATE_PART, (Operand){.index = (uint32_t)call->function->code},
                      plain_type(scope), &date, 1);
}

void formula_check_draws(const FormulaContext *work, const Node *node) {
    const ProcessDraft *job = work->job;
    if (!work->draws || work->reads_clock || !job->shorthand || job->process->trigger != TRIGGER_EVERY ||
        node_get(job->spec, "every") || node_as_written(job->spec))
        return;
    for (guint i = 0; i < work->reads->len; i++)
        if (resource_at(work->model, g_array_index(work->reads, uint32_t, i))->supply != SUPPLY_CONSTANT)
            return;
    diagnostics_error(work->model->diagnostics, node->where, "'%s' would be drawn anew at every step",
                      job->process->path);
    diagnostics_hint(
        work->model->diagnostics,
        "for one draw in each run write 'value' in place of 'formula'; otherwise state the clock with 'every'");
}

static const Function functions[] = {
    {"if", 3, 3, function_if, 0},
    {"min", 2, MOST_ARGUMENTS, function_alike, OP_MIN},
    {"max", 2, MOST_ARGUMENTS, function_alike, OP_MAX},
    {"abs", 1, 1, function_alike, OP_ABS},
    {"mod", 2, 2, function_alike, OP_MOD},
    {"clamp", 3, 3, function_alike, OP_CLAMP},
    {"atan2", 2, 2, function_alike, OP_ATAN2},
    {"sqrt", 1, 1, function_sqrt, 0},
    {"exp", 1, 1, function_plain, OP_EXP},
    {"ln", 1, 1, function_plain, OP_LN},
    {"log10", 1, 1, function_plain, OP_LOG10},
    {"sin", 1, 1, function_plain, OP_SIN},
    {"cos", 1, 1, function_plain, OP_COS},
    {"tan", 1, 1, function_plain, OP_TAN},
    {"asin", 1, 1, function_plain, OP_ASIN},
    {"acos", 1, 1, function_plain, OP_ACOS},
    {"atan", 1, 1, function_plain, OP_ATAN},
    {"tanh", 1, 1, function_plain, OP_TANH},
    {"erf", 1, 1, function_plain, OP_ERF},
    {"floor", 1, 1, function_plain, OP_FLOOR},
    {"ceil", 1, 1, function_plain, OP_CEIL},
    {"round", 1, 1, function_plain, OP_ROUND},
    {"lookup", 5, MOST_ARGUMENTS, function_lookup, 0},
    {"year", 0, 1, function_date_part, DATE_YEAR},
    {"month", 0, 1, function_date_part, DATE_MONTH},
    {"day", 0, 1, function_date_part, DATE_DAY},
    {"hour", 0, 1, function_date_part, DATE_HOUR},
    {"doy", 0, 1, function_date_part, DATE_DOY},
    {"stated_step", 1, 1, function_stated_step, 0},
    {"prev", 1, 2, function_prev, 0},
    {"ago", 2, 2, function_ago, 0},
    {"delay", 2, 3, function_delay, 0},
    {"mean", 1, 2, function_window, WINDOW_MEAN},
    {"total", 1, 2, function_window, WINDOW_TOTAL},
    {"lowest", 1, 2, function_window, WINDOW_LOWEST},
    {"highest", 1, 2, function_window, WINDOW_HIGHEST},
    {"share", 1, 2, function_window, WINDOW_SHARE},
    {"percentile", 2, 3, function_window, WINDOW_PERCENTILE},
    {"sum", 2, 2, function_over_set, OP_ADD},
    {"avg", 2, 2, function_over_set, OP_ADD},
    {"count", 1, 2, function_over_set, OP_ADD},
    {"touching", 1, 1, function_misplaced_set, SET_TOUCHING},
    {"within", 2, 2, function_misplaced_set, SET_WITHIN},
    {"nearest", 1, 2, function_misplaced_set, SET_NEAREST},
    {"area", 0, 1, function_measure, MEASURE_AREA},
    {"length", 0, 1, function_measure, MEASURE_LENGTH},
    {"x", 0, 1, function_measure, MEASURE_X},
    {"y", 0, 1, function_measure, MEASURE_Y},
    {"distance", 2, 2, function_measure, MEASURE_DISTANCE},
    {"bearing", 2, 2, function_measure, MEASURE_BEARING},
    {"overlap", 2, 2, function_measure, MEASURE_OVERLAP},
    {"intersects", 2, 2, function_measure, MEASURE_INTERSECTS},
    {"contains", 2, 2, function_measure, MEASURE_CONTAINS},
    {"point", 2, 2, function_point, 0},
    {"buffer", 2, 2, function_buffer, 0},
    {"intersection", 2, 2, function_overlay, OVERLAY_INTERSECTION},
    {"union", 2, 2, function_overlay, OVERLAY_UNION},
    {"difference", 2, 2, function_overlay, OVERLAY_DIFFERENCE},
    {"uniform", 2, 2, function_draw, DRAW_UNIFORM},
    {"normal", 2, 4, function_draw, DRAW_NORMAL},
    {"lognormal", 2, 2, function_draw, DRAW_LOGNORMAL},
    {"exponential", 1, 1, function_draw, DRAW_EXPONENTIAL},
    {"triangular", 3, 3, function_draw, DRAW_TRIANGULAR},
    {"chance", 1, 1, function_draw, DRAW_CHANCE},
    {"gamma", 2, 2, function_draw, DRAW_GAMMA},
    {"beta", 2, 2, function_draw, DRAW_BETA},
    {"weibull", 2, 2, function_draw, DRAW_WEIBULL},
    {"gumbel", 2, 2, function_draw, DRAW_GUMBEL},
    {"poisson", 1, 1, function_draw, DRAW_POISSON},
    {"pert", 3, 3, function_draw, DRAW_PERT},
    {"loguniform", 2, 2, function_draw, DRAW_LOGUNIFORM},
    {"pick", 2, MOST_ARGUMENTS, function_draw, DRAW_PICK},
    /* The rest serve the library. */
    {"_links", 1, 1, function_links, LINKS_ALL},
    {"_steady", 1, 1, function_links, LINKS_STEADY},
    {"_late", 1, 1, function_links, LINKS_LATE},
    {"_at_once", 2, 2, function_at_once, AT_ONCE_SHARE},
    {"_timely", 2, 2, function_at_once, AT_ONCE_ALL},
    {"_delayed", 2, 2, function_delayed, 0},
    {"_spread", 2, 2, function_spread, 0},
    {"_period", 0, 0, function_period, 0},
    {"_when_full", 2, 2, function_when_full, 0},
    {"_false_spill", 1, 1, function_false_spill, 0},
    {"_solubility", 0, 0, function_solubility, 0},
    {"_decay", 0, 0, function_decay, 0},
    {"_made", 2, 2, function_made, 0},
    {"_fast_decay", 1, 1, function_fast_decay, 0},
    {"_left", 3, 4, function_chain, CHAIN_LEFT},
    {"_decayed", 2, 3, function_chain, CHAIN_DECAYED},
    {"_mean_decayed", 2, 3, function_chain, CHAIN_MEAN_DECAYED},
    {"_own_decayed", 2, 2, function_chain, CHAIN_MEAN_DECAYED | DECAY_OF_OWN},
    {"_parents_decayed", 2, 2, function_chain, CHAIN_MEAN_DECAYED | DECAY_OF_PARENTS},
};

const Builtins BUILTINS = {functions, G_N_ELEMENTS(functions), formula_operator, function_raster};

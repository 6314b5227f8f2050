#include "model/lower/criteria.h"

#include "model/formula/constants.h"
#include "model/formula/emitter.h"
#include "model/formula/fit.h"
#include "model/formula/formula.h"
#include "model/formula/ids.h"
#include "model/formula/kelvins.h"
#include "model/formula/scale.h"
#include "model/lower/periods.h"
#include "model/lower/stock_formulas.h"

enum { CRITERIA_MOST_PERIODS = 1000000 };

const char *const CRITERION_KEYS[] = {"value", "nominal", "tolerance", "better",     "limit",
                                      "over",  "per",     "across",    "as_written", NULL};

static void read_better(Model *model, const Node *node, Criterion *criterion) {
    criterion->better = g_strcmp0(node->text, "lower") == 0 ? BETTER_LOWER : BETTER_HIGHER;
    if (criterion->better == BETTER_HIGHER && g_strcmp0(node->text, "higher") != 0)
        diagnostics_error(model->diagnostics, node->where, "'better' is 'lower' or 'higher'");
}

/* The percentile that `over` or `across` names, or NaN for the mean. */
static double read_joining(Model *model, const Node *node, const char *key) {
    const char *text = node->text ? node->text : "";
    if (strcmp(text, "mean") == 0)
        return NAN;
    if (strcmp(text, "min") == 0 || strcmp(text, "max") == 0)
        return strcmp(text, "max") == 0 ? 100 : 0;
    char *end = NULL;
    double percentile = text[0] == 'p' && g_ascii_isdigit(text[1]) ? g_ascii_strtod(text + 1, &end) : 0;
    if (!end || *end || percentile > 100)
        diagnostics_error(model->diagnostics, node->where,
                          "'%s' is 'mean', 'min', 'max', or a percentile such as 'p95'", key);
    return percentile;
}

/* Zero if there is none, and after reporting. */
static Duration read_per(Model *model, const Node *spec) {
    const Node *node = node_get(spec, "per");
    Duration per = {0};
    if (!node && node_get(spec, "across"))
        diagnostics_error(model->diagnostics, node_key(spec, "across")->where,
                          "'across' joins the periods of 'per', which is missing; 'over' joins the replicates");
    if (!node || !constant_period(model, model->tree.objects.items[0], node, "'per'", &per) ||
        model->lowering->time_is_bad)
        return (Duration){0};
    if (time_first_tick(model->plan.start, per, model->plan.end) <= CRITERIA_MOST_PERIODS)
        return per;
    diagnostics_error(model->diagnostics, node->where, "'per' cuts the run into more than %d periods",
                      CRITERIA_MOST_PERIODS);
    return (Duration){0};
}

/* That of `nominal`; or, where that is a bare 0, of `tolerance`. */
static const Quantity *criterion_quantity(Model *model, const Node *nominal, const Node *tolerance) {
    const Term *term = constant_read(model, model->tree.objects.items[0], nominal, "'nominal'", NULL);
    if (term && term->sort.any_unit)
        term = constant_read(model, model->tree.objects.items[0], nominal = tolerance, "'tolerance'", NULL);
    if (term && term->sort.kind != VALUE_NUMBER)
        diagnostics_error(model->diagnostics, nominal->where,
                          "a criterion is a number; for a date, subtract 'start' from it");
    if (!term || term->sort.kind != VALUE_NUMBER)
        return NULL;
    const Syntax *syntax = syntax_of(model, nominal);
    return quantity_number(model, syntax->unit ? syntax->text : unit_name(term->sort.unit), term->sort.unit);
}

/* One of a criterion's constants, which stands beside a value of this sort. */
static double read_number(FormulaContext *work, const Node *node, const char *what, const Quantity *quantity,
                          TermType beside, const char *like, bool interval) {
    Model *model = work->model;
    TreeObject *root = model->tree.objects.items[0];
    Scope scope = {work, node, root, .self = root};
    bool was_shaped = model->is_shaped_by_draws;
    model->is_shaped_by_draws = false;
    const Term *term = constant_read(model, root, node, what, NULL);
    if (model->is_shaped_by_draws && !work->as_written) {
        diagnostics_error(model->diagnostics, node->where,
                          "%s is drawn by chance, but all replicates would be judged by its first draw", what);
        diagnostics_hint(model->diagnostics,
                         "put what is drawn into 'value', as in {value: load - capacity, better: lower, limit: 0}");
    }
    model->is_shaped_by_draws |= was_shaped;
    if (!interval && beside.unit && unit_is_reading(beside.unit))
        term = formula_as_temperature(&scope, syntax_of(model, node), term);
    const Term *fitted = (interval ? term_to_interval : term_to_unit)(model, term, quantity->unit);
    if (term && !fitted)
        diagnostics_error(model->diagnostics, node->where, "%s must be %s, like %s, but is %s", what,
                          term_type_describe(model, term_type_of(quantity)), like,
                          term_type_describe(model, term->sort));
    if (!fitted || !formula_has_scale(&scope, syntax_of(model, node), term,
                                      term_type_scale(beside) ? beside : term_type_of(quantity)))
        return NAN;
    return fitted->operand.number;
}

static const Term *fit_value(const Scope *scope, const Syntax *syntax, const Term *term, const Quantity *quantity) {
    Model *model = scope_model(scope);
    if (!term || term->sort.kind != VALUE_NUMBER || quantity->unit != unit_one(model->units) ||
        term_to(model, term, term_type_of(quantity)))
        return formula_fit(scope, syntax, term, term_type_of(quantity), "a criterion with this 'nominal'");
    formula_error(scope, syntax, "this is %s, but 'nominal' is a plain number", term_type_describe(model, term->sort));
    return formula_hint(scope, "write a unit after 'nominal', 'tolerance' and 'limit'");
}

static bool is_total(const Term *term) { return term->kind == TERM_SERVICE && term->code == SERVICE_TOTAL; }

/* The unit of time that the first rate among these resources is written in; or else the day. */
static const Unit *time_unit_of(Model *model, const GArray *resources) {
    static const char *const units[] = {"s", "min", "h", "d", "mo", "yr"};
    g_autofree char *why = NULL;
    for (guint i = 0; i < resources->len; i++) {
        g_auto(GStrv) words =
            g_strsplit_set(resource_at(model, g_array_index(resources, uint32_t, i))->type->unit, "/() ", -1);
        for (size_t u = 0; u < G_N_ELEMENTS(units); u++)
            if (g_strv_contains((const char *const *)words, units[u]))
                return unit_parse(model->units, units[u], &why);
    }
    return unit_parse(model->units, "d", &why);
}

/* Totals and the times between dates count microseconds, which nobody wrote. So the total of m3/d is given in m3. */
static const Unit *plain_unit(const FormulaContext *work, const Term *term) {
    Units *units = work->model->units;
    const Unit *unit = term->sort.unit;
    g_autofree char *why = NULL;
    if (unit == unit_microsecond(units))
        return unit_parse(units, "d", &why);
    if (!term->sort.derived || !term_contains(term, is_total))
        return unit;
    const Unit *factor = unit_divide(units, time_unit_of(work->model, work->reads), unit_microsecond(units));
    const Unit *others[] = {unit_multiply(units, unit, factor), unit_divide(units, unit, factor)};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (fabs(log(unit_to_si(1, others[i]))) < fabs(log(unit_to_si(1, unit))))
            unit = others[i];
    return unit;
}

/* With no `nominal`: the value's own unit. Where that came of arithmetic, the unit of a `limit` says more. */
static const Quantity *own_quantity(const Scope *scope, const Term *term, const Node *limit) {
    Model *model = scope_model(scope);
    if (term->sort.kind != VALUE_NUMBER) {
        formula_error(scope, syntax_of(model, scope->node), "a criterion is a number or a condition, but this is %s",
                      term_type_describe(model, term->sort));
        formula_hint(scope, term->sort.kind == VALUE_DATE       ? "subtract 'start' from it"
                            : term->sort.kind == VALUE_GEOMETRY ? "measure it, as with 'area'"
                                                                : "compare it with one of its words");
        return NULL;
    }
    if (term->kind == TERM_LOAD && term->variable->quantity->unit == term->sort.unit)
        return term->variable->quantity;
    const Syntax *syntax = syntax_of(model, scope->node), *bound = limit ? syntax_of(model, limit) : NULL;
    if (syntax->kind == SYNTAX_AS)
        return quantity_number(model, syntax->text, term->sort.unit);
    const Unit *unit = plain_unit(scope->work, term);
    if ((term->sort.derived || unit != term->sort.unit) && bound && bound->kind == SYNTAX_NUMBER && bound->unit &&
        unit_same_dimension(bound->unit, unit))
        return quantity_number(model, bound->text, bound->unit);
    for (guint i = 0; i < scope->work->reads->len; i++) {
        const Variable *read =
            g_ptr_array_index(model->lowering->variables, g_array_index(scope->work->reads, uint32_t, i));
        if (read->quantity && read->quantity->unit == unit)
            return read->quantity;
    }
    return quantity_number(model, unit_name(unit), unit);
}

/* Gives the criterion's quantity, or NULL after reporting. `*own` is the value's sort before it is brought to that. */
static const Quantity *compile_value(FormulaContext *work, const Node *spec, Criterion *criterion, TermType *own) {
    Model *model = work->model;
    TreeObject *root = model->tree.objects.items[0];
    const Node *node = node_get(spec, "value"), *nominal = node_get(spec, "nominal");
    const Quantity *quantity = nominal ? criterion_quantity(model, nominal, node_get(spec, "tolerance")) : NULL;
    if (nominal && !quantity)
        return NULL;
    Scope scope = {work, node, root, .self = root};
    const Term *term = formula_read(work, root, node, NULL);
    criterion->is_condition = term && term->sort.kind == VALUE_FLAG;
    if (criterion->is_condition) /* whose mean over the replicates is a probability */
        term = term_as(model, term, term_type_number(unit_one(model->units)));
    if (!nominal && !(term && (quantity = own_quantity(&scope, term, node_get(spec, "limit")))))
        return NULL;
    *own = term ? term->sort : term_type_of(quantity);
    term =
        nominal ? fit_value(&scope, syntax_of(model, node), term, quantity) : term_to_unit(model, term, quantity->unit);
    criterion->probe = (Probe){emitter_result(model, term),
                               work_needs(work),
                               ids_from(model, work->reads),
                               &quantity->type,
                               {criterion->name, node->text, node->where},
                               .per = work->per};
    return quantity;
}

static void read_numbers(FormulaContext *work, const Node *spec, const Quantity *quantity, TermType own,
                         Criterion *criterion) {
    Diagnostics *diagnostics = work->model->diagnostics;
    const Node *nominal = node_get(spec, "nominal"), *tolerance = node_get(spec, "tolerance"),
               *limit = node_get(spec, "limit");
    const char *like = nominal ? "'nominal'" : "'value'";
    if (nominal) {
        criterion->nominal = read_number(work, nominal, "'nominal'", quantity, own, like, false);
        criterion->tolerance = read_number(work, tolerance, "'tolerance'", quantity, own, like, true);
    }
    if (criterion->tolerance <= 0)
        diagnostics_error(diagnostics, tolerance->where, "'tolerance' must be positive");
    if (!limit)
        return;
    criterion->limit = read_number(work, limit, "'limit'", quantity, own, like, false);
    if (criterion->better == BETTER_NEITHER && (!nominal || criterion->limit == criterion->nominal))
        diagnostics_error(diagnostics, limit->where, "'limit' %s 'nominal', so 'better' must say which side is bad",
                          nominal ? "equals" : "has no");
}

static void read_criterion(Model *model, const Node *key, const Node *spec, Criterion *criterion) {
    *criterion = (Criterion){key->text, about_of(spec), .nominal = NAN, .tolerance = NAN, .limit = NAN};
    if (!node_expect(model->diagnostics, spec, NODE_MAP, "a criterion") ||
        !node_check_keys(model->diagnostics, spec, CRITERION_KEYS, "a criterion"))
        return;
    const Node *value = node_get(spec, "value"), *nominal = node_get(spec, "nominal"),
               *tolerance = node_get(spec, "tolerance");
    if (!value || !nominal != !tolerance) {
        diagnostics_error(model->diagnostics, key->where, "criterion '%s' needs '%s'", key->text,
                          !value     ? "value"
                          : !nominal ? "nominal"
                                     : "tolerance");
        if (value)
            diagnostics_hint(model->diagnostics,
                             "give both 'nominal' and 'tolerance', or neither to keep it out of the score");
        return;
    }
    if (node_get(spec, "better"))
        read_better(model, node_get(spec, "better"), criterion);
    double over = node_get(spec, "over") ? read_joining(model, node_get(spec, "over"), "over") : NAN;
    criterion->over = isnan(over) ? OVER_MEAN : OVER_PERCENTILE;
    criterion->percentile = isnan(over) ? 0 : over;
    FormulaContext work;
    work_open(&work, model, NULL);
    work.no_chance = work.is_criterion = true;
    work.judge_periods = periods_judge;
    work.follow_stocks = stock_formulas_follow;
    work.per = read_per(model, spec);
    work.as_written = node_as_written(spec);
    TermType own;
    const Quantity *quantity = compile_value(&work, spec, criterion, &own);
    if (quantity)
        read_numbers(&work, spec, quantity, own, criterion);
    work_close(&work);
    static const double worst[] = {[BETTER_NEITHER] = NAN, [BETTER_LOWER] = 100, [BETTER_HIGHER] = 0};
    const Node *across = node_get(spec, "across");
    criterion->probe.across = across ? read_joining(model, across, "across") : worst[criterion->better];
}

void criteria_compile(Model *model) {
    const Node *map = node_get(model->tree.root, "criteria");
    if (!map || !node_expect(model->diagnostics, map, NODE_MAP, "'criteria'"))
        return;
    Criterion *criteria = ARENA_NEW(model->arena, Criterion, map->count);
    for (uint32_t i = 0; i < map->count; i++)
        read_criterion(model, map->keys[i], map->items[i], &criteria[i]);
    model->criteria = criteria;
    model->criterion_count = map->count;
}

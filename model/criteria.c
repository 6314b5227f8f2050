/* The criteria by which situations are ranked. */
#include "model/emitter.h"

const char *const CRITERION_KEYS[] = {"value", "nominal", "tolerance", "better", "limit", "over", NULL};

static void read_better(Model *model, const Node *node, Criterion *criterion) {
    criterion->better = g_strcmp0(node->text, "lower") == 0 ? BETTER_LOWER : BETTER_HIGHER;
    if (criterion->better == BETTER_HIGHER && g_strcmp0(node->text, "higher") != 0)
        diagnostics_error(model->diagnostics, node->where, "'better' is 'lower' or 'higher'");
}

static void read_over(Model *model, const Node *node, Criterion *criterion) {
    const char *text = node->text ? node->text : "";
    char *end = NULL;
    criterion->over = strcmp(text, "mean") == 0 ? OVER_MEAN : OVER_PERCENTILE;
    if (criterion->over == OVER_MEAN || strcmp(text, "min") == 0 || strcmp(text, "max") == 0) {
        criterion->percentile = strcmp(text, "max") == 0 ? 100 : 0;
        return;
    }
    if (text[0] == 'p' && g_ascii_isdigit(text[1]))
        criterion->percentile = g_ascii_strtod(text + 1, &end);
    if (!end || *end || criterion->percentile > 100)
        diagnostics_error(model->diagnostics, node->where,
                          "'over' is 'mean', 'min', 'max', or a percentile such as 'p95'");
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

static double read_number(Model *model, const Node *node, const char *what, const Quantity *quantity, bool interval) {
    TreeObject *root = model->tree.objects.items[0];
    const Term *term = constant_read(model, root, node, what, NULL);
    const Term *fitted = (interval ? term_to_interval : term_to_unit)(model, term, quantity->unit);
    if (term && !fitted)
        diagnostics_error(model->diagnostics, node->where, "%s must be %s, like 'nominal', but is %s", what,
                          sort_describe(model, sort_of(quantity)), sort_describe(model, term->sort));
    return fitted ? fitted->operand.number : NAN;
}

static const Term *fit_value(const Scope *scope, const Syntax *syntax, const Term *term, const Quantity *quantity) {
    Model *model = scope_model(scope);
    if (!term || term->sort.kind != VALUE_NUMBER || quantity->unit != unit_one(model->units) ||
        term_to(model, term, sort_of(quantity)))
        return formula_fit(scope, syntax, term, sort_of(quantity), "a criterion with this 'nominal'");
    formula_error(scope, syntax, "this is %s, but 'nominal' is a plain number", sort_describe(model, term->sort));
    return formula_hint(scope, "write a unit after 'nominal', 'tolerance' and 'limit'");
}

static Probe compile_value(Model *model, const char *name, const Node *node, const Quantity *quantity) {
    TreeObject *root = model->tree.objects.items[0];
    Work work;
    work_open(&work, model, NULL);
    work.no_chance = work.is_criterion = true;
    const Term *term = formula_read(&work, root, node, NULL);
    if (term && term->sort.kind == VALUE_FLAG) /* whose mean over the replicates is a probability */
        term = term_as(model, term, sort_number(unit_one(model->units)));
    term = fit_value(&(Scope){&work, node, root, .self = root}, syntax_of(model, node), term, quantity);
    Probe probe = {emitter_result(model, term),
                   work_needs(&work),
                   ids_from(model, work.reads),
                   &quantity->type,
                   {name, node->text, node->where}};
    work_close(&work);
    return probe;
}

static void read_criterion(Model *model, const Node *key, const Node *spec, Criterion *criterion) {
    *criterion = (Criterion){key->text, about_of(spec), .limit = NAN};
    if (!node_expect(model->diagnostics, spec, NODE_MAP, "a criterion") ||
        !node_check_keys(model->diagnostics, spec, CRITERION_KEYS, "a criterion"))
        return;
    const Node *value = node_get(spec, "value"), *nominal = node_get(spec, "nominal"),
               *tolerance = node_get(spec, "tolerance");
    if (!value || !nominal || !tolerance) {
        diagnostics_error(model->diagnostics, key->where, "criterion '%s' needs '%s'", key->text,
                          !value     ? "value"
                          : !nominal ? "nominal"
                                     : "tolerance");
        return;
    }
    if (node_get(spec, "better"))
        read_better(model, node_get(spec, "better"), criterion);
    if (node_get(spec, "over"))
        read_over(model, node_get(spec, "over"), criterion);
    const Quantity *quantity = criterion_quantity(model, nominal, tolerance);
    if (!quantity)
        return;
    criterion->probe = compile_value(model, key->text, value, quantity);
    criterion->nominal = read_number(model, nominal, "'nominal'", quantity, false);
    criterion->tolerance = read_number(model, tolerance, "'tolerance'", quantity, true);
    if (criterion->tolerance <= 0)
        diagnostics_error(model->diagnostics, tolerance->where, "'tolerance' must be positive");
    if (node_get(spec, "limit"))
        criterion->limit = read_number(model, node_get(spec, "limit"), "'limit'", quantity, false);
    if (criterion->limit == criterion->nominal && criterion->better == BETTER_NEITHER)
        diagnostics_error(model->diagnostics, node_get(spec, "limit")->where,
                          "'limit' equals 'nominal', so 'better' must say which side is bad");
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

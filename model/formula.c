/* The walk over a formula, and the checks that its parts share. */
#include "model/formula.h"

void work_open(Work *work, Model *model, const Job *job) {
    *work = (Work){.model = model,
                   .job = job,
                   .owner = job ? job->process.path : "",
                   .needs = g_array_new(false, false, sizeof(uint32_t)),
                   .reads = g_array_new(false, false, sizeof(uint32_t)),
                   .restarts = g_array_new(false, false, sizeof(uint32_t)),
                   .staged = g_array_new(false, false, sizeof(Staged))};
}

void work_close(Work *work) {
    g_array_unref(work->needs);
    g_array_unref(work->reads);
    g_array_unref(work->restarts);
    g_array_unref(work->staged);
}

static int compare_needs(const void *a, const void *b, void *model) {
    uint32_t ids[] = {*(const uint32_t *)a, *(const uint32_t *)b}, ranks[2];
    for (int i = 0; i < 2; i++) {
        Ids producers = resource_at(model, ids[i])->producers;
        ranks[i] = producers.count ? producers.items[0] : NO_ID;
    }
    const uint32_t *keys = ranks[0] == ranks[1] ? ids : ranks;
    return (keys[0] > keys[1]) - (keys[0] < keys[1]);
}

Ids work_needs(Work *work) {
    Ids needs = ids_from(work->model, work->needs);
    if (needs.count > 1)
        qsort_r((void *)needs.items, needs.count, sizeof(uint32_t), compare_needs, work->model);
    return needs;
}

Location formula_location(const Scope *scope, const Syntax *syntax) {
    return node_location_at(scope->node, syntax->offset);
}

static bool is_quiet(const Scope *scope) {
    return scope_model(scope)->lowering->quiet || scope_model(scope)->lowering->postponed;
}

const Term *formula_error(const Scope *scope, const Syntax *syntax, const char *format, ...) {
    if (is_quiet(scope))
        return NULL;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    diagnostics_error(scope_model(scope)->diagnostics, formula_location(scope, syntax), "%s", message);
    return NULL;
}

const Term *formula_hint(const Scope *scope, const char *advice) {
    if (advice && !is_quiet(scope))
        diagnostics_hint(scope_model(scope)->diagnostics, "%s", advice);
    return NULL;
}

const Term *formula_mismatch(const Scope *scope, const Syntax *syntax, const Term *const *terms, size_t count) {
    Model *model = scope_model(scope);
    size_t first = 0, other = count - 1;
    while (first < other && terms[first]->sort.any_unit)
        first++;
    for (size_t i = count; i-- > first + 1;)
        if (!terms_unify(model, (const Term *[]){terms[first], terms[i]}, 2))
            other = i;
    const Term *a = terms[first], *b = terms[other];
    formula_error(scope, syntax, "'%s' cannot join %s and %s", syntax->text, sort_describe(model, a->sort),
                  sort_describe(model, b->sort));
    bool plain_first = a->sort.kind == VALUE_FLAG || a->sort.unit == unit_one(model->units);
    return formula_hint(scope,
                        plain_first ? conversion_advice(model, a, b->sort) : conversion_advice(model, b, a->sort));
}

bool formula_may_vary(const Scope *scope, const Syntax *syntax) {
    if (scope->work->only_constants)
        formula_error(scope, syntax, "%s takes a formula of constants, and '%s' is not one",
                      scope->work->only_constants, syntax->text);
    else if (scope->subject)
        formula_error(scope, syntax, "'share' compares one resource with constants, and '%s' is not one", syntax->text);
    else if (scope->lag)
        formula_error(scope, syntax, "'%s' cannot stand inside 'ago' or 'moment'; give it a resource of its own",
                      syntax->text);
    return !scope->work->only_constants && !scope->subject && !scope->lag;
}

const Term *formula_fit(const Scope *scope, const Syntax *syntax, const Term *term, Sort sort, const char *what) {
    Model *model = scope_model(scope);
    const Term *fitted = term_to(model, term, sort);
    if (fitted)
        warn_of_bare_number(scope, syntax, sort);
    if (fitted || !term)
        return fitted;
    formula_error(scope, syntax, "%s takes %s, but this is %s", what, sort_describe(model, sort),
                  sort_describe(model, term->sort));
    return formula_hint(scope, conversion_advice(model, term, sort));
}

const Term *formula_number(const Scope *scope, const Syntax *syntax) {
    const Term *term = formula_term(scope, syntax, NULL);
    if (!term || term->sort.kind == VALUE_NUMBER)
        return term;
    return formula_fit(scope, syntax, term, sort_number(unit_one(scope_model(scope)->units)), "this place");
}

const Term *formula_plain(const Scope *scope, const Syntax *syntax) {
    const Term *term = formula_number(scope, syntax),
               *plain = term_to_unit(scope_model(scope), term, unit_one(scope_model(scope)->units));
    if (plain || !term)
        return plain;
    formula_error(scope, syntax, "this must be a plain number, but is %s",
                  sort_describe(scope_model(scope), term->sort));
    return formula_hint(scope, unit_is_reading(term->sort.unit) ? "count its degrees, as in '(x - 0 degC) / 1 K'"
                                                                : "divide it by its unit, as in 'x / 1 m'");
}

const Term *formula_flag(const Scope *scope, const Syntax *syntax) {
    const Term *term = formula_term(scope, syntax, NULL);
    if (!term || term->sort.kind == VALUE_FLAG)
        return term;
    formula_error(scope, syntax, "this must be a condition, but is %s", sort_describe(scope_model(scope), term->sort));
    return formula_hint(scope, "compare it with something, as in 'x > 0'");
}

bool formula_pair(const Scope *scope, const Syntax *whole, const Syntax *const *pair, const ValueType *expected,
                  const Term **terms) {
    int first = !expected && formula_may_be_word(scope, pair[0]) && !formula_may_be_word(scope, pair[1]);
    terms[first] = formula_term(scope, pair[first], expected);
    if (!terms[first] && formula_may_be_word(scope, pair[!first]))
        return false;
    terms[!first] =
        formula_term(scope, pair[!first], expected || !terms[first] ? expected : terms[first]->sort.category);
    if (!terms[0] || !terms[1])
        return false;
    const Term *written[] = {terms[0], terms[1]};
    if (!terms_unify(scope_model(scope), terms, 2))
        return formula_mismatch(scope, whole, written, 2);
    warn_of_bare_number(scope, pair[0], written[1]->sort);
    warn_of_bare_number(scope, pair[1], written[0]->sort);
    return true;
}

bool formula_duration(const Scope *scope, const Syntax *syntax, const Term *term, const char *what, DurationUse use,
                      Duration *duration) {
    Model *model = scope_model(scope);
    term = term_as_written(term);
    const Term *micros = formula_fit(scope, syntax, term, sort_number(unit_microsecond(model->units)), what);
    if (!micros)
        return false;
    if (!term_is_constant(term) || !term_is_constant(micros))
        return formula_error(scope, syntax, "%s must be a constant", what);
    if (fabs(micros->operand.number) > (double)duration_mean_micros((Duration){.months = 12 * TIME_LAST_YEAR}))
        return formula_error(scope, syntax, "%s may be %d years at most", what, TIME_LAST_YEAR);
    double months = term->operand.number * unit_months(term->sort.unit);
    bool whole = fabs(months - round(months)) <= 1e-9;
    if (use == DURATION_PERIOD && micros->operand.number < 1 - 1e-9)
        return formula_error(scope, syntax, "%s must be positive: a microsecond at least", what);
    if (use == DURATION_PERIOD && !whole) {
        formula_error(scope, syntax, "%s is %g months, which is not a whole number of them", what, months);
        return formula_hint(scope, "write it in days");
    }
    *duration = whole && round(months) != 0 ? (Duration){.months = (int32_t)lround(months)}
                                            : (Duration){.micros = llround(micros->operand.number)};
    return true;
}

static const Term *literal(const Scope *scope, const Syntax *syntax) {
    Model *model = scope_model(scope);
    for (uint32_t i = 0; i < syntax->name_count; i++) {
        if (!names_find(model, scope->object, &syntax->names[i], 1).variable &&
            !formula_staged(scope->work, syntax->names[i], NULL))
            continue;
        formula_error(scope, syntax, "in the unit '%s', '%s' is also the name of a resource", syntax->text,
                      syntax->names[i]);
        return formula_hint(scope, "put spaces round the operator if the resource is meant; otherwise spell the unit "
                                   "out, or rename the resource");
    }
    Sort sort = sort_number(syntax->unit ? syntax->unit : unit_one(model->units));
    sort.any_unit = !syntax->unit && syntax->number == 0;
    return term_constant(model, sort, syntax->number);
}

static const Term *dispatch(const Scope *scope, const Syntax *syntax, const ValueType *expected) {
    switch (syntax->kind) {
    case SYNTAX_NUMBER:
        return literal(scope, syntax);
    case SYNTAX_DATE:
        return term_constant(scope_model(scope), (Sort){.kind = VALUE_DATE}, syntax->number);
    case SYNTAX_NAME:
        return formula_name(scope, syntax, expected);
    case SYNTAX_CALL:
        return formula_call(scope, syntax, expected);
    case SYNTAX_AS:
        return formula_fit(scope, syntax, formula_term(scope, syntax->arguments[0], NULL), sort_number(syntax->unit),
                           "'as'");
    default:
        return formula_operator(scope, syntax);
    }
}

const Term *formula_term(const Scope *scope, const Syntax *syntax, const ValueType *expected) {
    Lowering *lowering = scope_model(scope)->lowering;
    if (lowering->postponed)
        return NULL;
    lowering->depth++;
    const Term *term = dispatch(scope, syntax, expected);
    lowering->depth--;
    return term;
}

const Term *formula_read(Work *work, TreeObject *object, const Node *node, const ValueType *expected) {
    const Syntax *syntax = syntax_of(work->model, node);
    return syntax ? formula_term(&(Scope){work, node, object, .self = object}, syntax, expected) : NULL;
}

const Term *formula_read_as(Work *work, TreeObject *object, const Node *node, const Quantity *quantity,
                            const char *what) {
    Sort sort = sort_of(quantity);
    const Term *term = formula_read(work, object, node, sort.category);
    return term ? formula_fit(&(Scope){work, node, object, .self = object}, syntax_of(work->model, node), term, sort,
                              what)
                : NULL;
}

/* The one unit of the dimensioned resources that were named, or NULL. */
static const Quantity *common_quantity(const Work *work, bool *dimensioned) {
    const Unit *one = unit_one(work->model->units);
    const Quantity *common = NULL;
    for (guint i = 0; i < work->named->len; i++) {
        const Quantity *quantity = g_ptr_array_index(work->named, i);
        if (!quantity->unit || quantity->unit == one)
            continue;
        *dimensioned = true;
        if (common && common->unit != quantity->unit)
            return NULL;
        common = quantity;
    }
    return common;
}

static const Quantity *spoken_quantity(const Work *work, const Syntax *syntax, Sort sort) {
    Model *model = work->model;
    const Unit *one = unit_one(model->units);
    if (sort.kind != VALUE_NUMBER)
        return sort.category             ? quantity_of(sort.category)
               : sort.kind == VALUE_FLAG ? model->lowering->flag
                                         : model->lowering->date;
    if (syntax->kind == SYNTAX_AS || (syntax->kind == SYNTAX_NUMBER && syntax->unit))
        return quantity_number(model, syntax->text, syntax->unit);
    bool dimensioned = false;
    const Quantity *common = common_quantity(work, &dimensioned);
    if (common && unit_same_dimension(common->unit, sort.unit) &&
        (common->unit == sort.unit || !unit_same_dimension(one, sort.unit)))
        return common;
    if (!dimensioned && syntax->function && syntax->function->build == function_measure)
        return quantity_number(model, unit_name(sort.unit), sort.unit);
    return unit_same_dimension(one, sort.unit) ? quantity_number(model, "", one) : NULL;
}

const Term *formula_read_spoken(Work *work, TreeObject *object, const Node *node, const Quantity **quantity) {
    g_autoptr(GPtrArray) named = work->named = g_ptr_array_new();
    work->loses_scale = false;
    const Term *term = formula_read(work, object, node, NULL);
    const Syntax *syntax = syntax_of(work->model, node);
    *quantity = term ? spoken_quantity(work, syntax, term->sort) : NULL;
    Scope scope = {work, node, object, .self = object};
    if (*quantity)
        warn_of_unsure_scale(&scope, syntax, term->sort, *quantity);
    work->named = NULL;
    if (*quantity)
        return term_finite(work->model, formula_fit(&scope, syntax, term, sort_of(*quantity), "the port"));
    if (term)
        formula_error(&scope, syntax, "this is %s: say in which unit it is wanted, with 'as UNIT'",
                      sort_describe(work->model, term->sort));
    return NULL;
}

/* Working out constants: resources' values, and the keys that take a formula of constants. */
#include "model/formula/constants.h"

#include "model/formula/emitter.h"
#include "model/formula/fit.h"
#include "model/formula/formula.h"
#include "model/formula/root_keys.h"
#include "model/formula/shape_constants.h"

enum { DEEPEST_RECURSION = 200 };

static bool hangs_on_chance(const Term *term) {
    return term->kind == TERM_LOAD || (term->kind == TERM_SERVICE && term->code == SERVICE_DRAW);
}

static DrawSource source_of(Model *model, const char *path) {
    const LoadOptions *options = &model->options;
    HandedDraw *handed =
        options->draw_count ? ARENA_NEW(model->lowering->scratch, HandedDraw, options->draw_count) : NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; i < options->draw_count; i++)
        if (strcmp(options->draws[i].path, path) == 0)
            handed[count++] = options->draws[i];
    return (DrawSource){random_key(model->plan.seed, options->replicate, path), handed, count};
}

static bool evaluate(const Scope *scope, const Syntax *syntax, const Term *term, const char *path, Derived *number) {
    Model *model = scope_model(scope);
    char *why = NULL;
    if (!term_is_constant(term))
        root_read_seed(model, scope->object);
    DrawSource source = term_is_constant(term) ? (DrawSource){0} : source_of(model, path);
    if (term_evaluate(term, &source, &number->value, &why)) {
        number->derivation = model->parameter_count ? term_derive(model, term, &source).derivation : 0;
        return true;
    }
    formula_error(scope, syntax, "%s", why);
    free(why);
    return false;
}

const Term *constant_settle(const Scope *scope, const Syntax *syntax, const Term *term) {
    Model *model = scope_model(scope);
    if (term && !term_is_constant(term)) {
        Derived number = {0};
        model->plan.bound_to_replicate = model->is_shaped_by_draws = true;
        term =
            evaluate(scope, syntax, term, scope->work->owner, &number) ? term_derived(model, term->sort, number) : NULL;
    }
    if (term && model->parameter_count)
        term_shapes(model, term, scope->work->only_constants, formula_location(scope, syntax));
    return term;
}

const Term *constant_term(FormulaContext *work, TreeObject *object, const Node *node, const Quantity *quantity,
                          const char *what) {
    if (quantity->type.kind == VALUE_GEOMETRY && shape_is_wkt(node))
        return shape_of_wkt(work->model, node);
    const Syntax *syntax = syntax_of(work->model, node);
    if (syntax && syntax->kind == SYNTAX_NUMBER && !syntax->unit && quantity->unit)
        return term_constant(work->model, term_type_of(quantity), syntax->number);
    return formula_read_as(work, object, node, quantity, what);
}

static const Term *value_term(Model *model, Variable *variable, FormulaContext *work) {
    work_open(work, model, NULL);
    work->only_constants = variable_is_constant(variable) ? "'value'" : "'initial'";
    work->draw_context = DRAW_IN_CONSTANT;
    work->owner = variable->path;
    work->may_be_late = variable_value_node(variable) == variable->spec->initial;
    work->as_written = node_as_written(variable->member->spec);
    const char *what = arena_printf(model->lowering->scratch, "'%s'", variable->path);
    return constant_term(work, variable->object, variable_value_node(variable), variable->quantity, what);
}

/* A bare number needs no term, and most constants of a large model are such. */
static bool is_bare_number(const Node *node, double *number) {
    char *end = NULL;
    if (node->kind != NODE_SCALAR || !*node->text || node->text[strspn(node->text, "0123456789.-")])
        return false;
    *number = g_ascii_strtod(node->text, &end) + 0.0;
    return !*end && isfinite(*number);
}

/* A run's value for a parameter takes the place of the one that has been worked out. */
static void derive_parameter(Model *model, Variable *variable) {
    if (variable->member->parameter && !variable->drawn)
        variable->derivation =
            derivation_add(model, (Arithmetic){DERIVE_PARAMETER, .code = (int)variable->member->parameter - 1},
                           &(Derived){variable->value, variable->derivation}, 1, variable->value);
}

static void attempt(Model *model, Variable *variable) {
    Lowering *lowering = model->lowering;
    const Node *node = variable_value_node(variable);
    variable->valuing = VARIABLE_KNOWN;
    if (!node)
        return;
    if (variable->quantity->unit && is_bare_number(node, &variable->value)) {
        derive_parameter(model, variable);
        return;
    }
    Derived number = {NAN, 0};
    variable->valuing = VARIABLE_BUSY;
    FormulaContext work;
    const Term *term = value_term(model, variable, &work);
    Scope scope = {&work, node, variable->object, .self = variable->object};
    const Syntax *syntax = term && !term_is_constant(term) ? syntax_of(model, node) : NULL;
    bool known = term && evaluate(&scope, syntax, term, variable->path, &number);
    if ((variable->late = work.is_late && !lowering->postponed)) {
        work_close(&work);
        variable->value = 0;
        variable->valuing = VARIABLE_KNOWN;
        return;
    }
    variable->value = number.value;
    variable->derivation = number.derivation;
    work_close(&work);
    variable->valuing = lowering->postponed ? VARIABLE_UNSEEN : known ? VARIABLE_KNOWN : VARIABLE_BAD;
    variable->drawn = known && term_contains(term, hangs_on_chance);
    if (variable->drawn && !lowering->postponed)
        g_ptr_array_add(lowering->drawn, variable);
    if (variable->valuing == VARIABLE_KNOWN)
        derive_parameter(model, variable);
}

/* A long chain of constants would overflow the stack. So one that lies too deep is postponed: the attempts above it are
 * dropped, it is worked out from here, and they are made again. */
static void evaluate_from_top(Model *model, Variable *variable) {
    Lowering *lowering = model->lowering;
    g_autoptr(GPtrArray) waiting = NULL;
    int depth = lowering->depth;
    lowering->evaluating = true;
    lowering->depth = 0;
    while (variable) {
        attempt(model, variable);
        if (lowering->postponed) {
            waiting = waiting ? waiting : g_ptr_array_new();
            variable->valuing = VARIABLE_BUSY;
            g_ptr_array_add(waiting, variable);
            variable = g_steal_pointer(&lowering->postponed);
        } else {
            variable = waiting && waiting->len ? g_ptr_array_steal_index(waiting, waiting->len - 1) : NULL;
        }
    }
    lowering->depth = depth;
    lowering->evaluating = false;
}

bool variable_evaluate(Model *model, Variable *variable) {
    Lowering *lowering = model->lowering;
    if (variable->valuing == VARIABLE_BUSY) {
        diagnostics_error(model->diagnostics, variable_value_node(variable)->where,
                          "the constant '%s' is worked out from itself, in a cycle", variable->path);
    } else if (variable->valuing == VARIABLE_UNSEEN && variable->quantity) {
        if (!lowering->evaluating)
            evaluate_from_top(model, variable);
        else if (lowering->depth > DEEPEST_RECURSION)
            lowering->postponed = variable;
        else
            attempt(model, variable);
    }
    return variable->valuing == VARIABLE_KNOWN;
}

const Term *variable_term(Model *model, Variable *variable) {
    FormulaContext work;
    const Term *term = value_term(model, variable, &work);
    work_close(&work);
    return term;
}

void variable_list_reads(Model *model, Variable *variable, GArray *ids) {
    const Node *node = variable_value_node(variable);
    if (!node || !variable->quantity || variable->valuing != VARIABLE_KNOWN || is_bare_number(node, &(double){0}))
        return;
    FormulaContext work;
    value_term(model, variable, &work);
    g_array_append_vals(ids, work.reads->data, work.reads->len);
    work_close(&work);
    arena_clear(model->lowering->scratch);
}

Program variable_draw(Model *model, Variable *variable) {
    return emitter_result(model, variable_term(model, variable));
}

/* With a `quantity`, in its unit. */
static const Term *read_key(FormulaContext *work, Scope *scope, Model *model, TreeObject *object, const Node *node,
                            const char *what, const Quantity *quantity) {
    work_open(work, model, NULL);
    work->only_constants = what;
    work->no_chance = true;
    *scope = (Scope){work, node, object, .self = object};
    const Term *term =
        quantity ? constant_term(work, object, node, quantity, what) : formula_read(work, object, node, NULL);
    bool is_shape = term_is_constant(term) && term->sort.kind == VALUE_GEOMETRY && !term->derivation;
    return is_shape ? term : constant_settle(scope, syntax_of(model, node), term);
}

const Term *constant_read(Model *model, TreeObject *object, const Node *node, const char *what,
                          const Quantity *quantity) {
    FormulaContext work;
    Scope scope;
    const Term *term = read_key(&work, &scope, model, object, node, what, quantity);
    work_close(&work);
    return term;
}

static bool read_quantity(Model *model, TreeObject *scope, const Node *node, const char *what, const Quantity *quantity,
                          double *value) {
    const Term *term = constant_read(model, scope, node, what, quantity);
    if (term)
        *value = term->operand.number;
    return term != NULL;
}

bool constant_integer(Model *model, TreeObject *scope, const Node *node, const char *what, int64_t least, int64_t most,
                      int64_t *integer) {
    double value = 0;
    if (!read_quantity(model, scope, node, what, quantity_read(model, NULL, NULL), &value))
        return false;
    if (!(fabs(value - round(value)) <= 1e-12 * fabs(value)) || round(value) < (double)least ||
        round(value) > (double)most)
        return diagnostics_error(model->diagnostics, node->where,
                                 "%s must be a whole number from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT
                                 ", not %.15g",
                                 what, least, most, value);
    *integer = llround(value);
    return true;
}

/* Such as 1/2/21, 2021 or 1 Jan 2021, none of which can be a formula that gives a date. */
static bool is_misspelt_date(const char *text) {
    return strpbrk(text, "0123456789") && !strchr(text, '+') &&
           g_regex_match_simple("^([\\d./-]+|\\d+\\.?[ /-]\\pL+\\.?[ /-]\\d+|\\pL+\\.? \\d[\\d, ]*)$", text, 0, 0);
}

bool constant_date(Model *model, TreeObject *scope, const Node *node, const char *what, Time *date) {
    double value = 0;
    if (node->kind == NODE_SCALAR && time_parse(node->text, model->plan.zone, date))
        return true; /* exactly, which a double is not far from 1970 */
    if (node->kind == NODE_SCALAR && is_misspelt_date(node->text))
        return diagnostics_error(model->diagnostics, node->where, "'%s' " SYNTAX_NOT_A_DATE, node->text);
    if (!read_quantity(model, scope, node, what, model->lowering->date, &value))
        return false;
    *date = (Time)value;
    return true;
}

static bool read_duration(Model *model, TreeObject *scope, const Node *node, const char *what, DurationUse use,
                          Duration *duration) {
    FormulaContext work;
    Scope where;
    const Term *term = read_key(&work, &where, model, scope, node, what, NULL);
    bool fine = term && formula_duration(&where, syntax_of(model, node), term, what, use, duration);
    work_close(&work);
    return fine;
}

bool constant_duration(Model *model, TreeObject *scope, const Node *node, const char *what, Duration *duration) {
    return read_duration(model, scope, node, what, DURATION_SPAN, duration);
}

bool constant_period(Model *model, TreeObject *scope, const Node *node, const char *what, Duration *period) {
    return read_duration(model, scope, node, what, DURATION_PERIOD, period);
}

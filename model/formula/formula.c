/* The walk over a formula. */
#include "model/formula/formula.h"

#include "model/formula/fit.h"
#include "model/formula/kelvins.h"
#include "model/formula/names.h"
#include "model/formula/scale.h"
#include "model/formula/surface_call.h"

const Term *formula_number(const Scope *scope, const Syntax *syntax) {
    const Term *term = formula_term(scope, syntax, NULL);
    if (!term || term->sort.kind == VALUE_NUMBER)
        return term;
    return formula_fit(scope, syntax, term, term_type_number(unit_one(scope_model(scope)->units)), "this place");
}

const Term *formula_plain(const Scope *scope, const Syntax *syntax) {
    return formula_to_plain(scope, syntax, formula_number(scope, syntax));
}

const Term *formula_flag(const Scope *scope, const Syntax *syntax) {
    const Term *term = formula_term(scope, syntax, NULL);
    if (!term || term->sort.kind == VALUE_FLAG)
        return term;
    formula_error(scope, syntax, "this must be a condition, but is %s",
                  term_type_describe(scope_model(scope), term->sort));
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
    return terms[0] && terms[1] && formula_unify(scope, whole, pair, terms, 2);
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
    TermType sort = term_type_number(syntax->unit ? syntax->unit : unit_one(model->units));
    sort.any_unit = !syntax->unit && syntax->number == 0;
    return term_constant(model, sort, syntax->number);
}

static const Term *conversion(const Scope *scope, const Syntax *syntax) {
    const Term *term = formula_term(scope, syntax->arguments[0], NULL);
    TermType sort = term_type_number(syntax->unit);
    /* Kelvins that are converted by name are a temperature, however cold. */
    const Term *converted = term_to(scope_model(scope), term, sort);
    if (!converted)
        return formula_fit(scope, syntax, term, sort, "'as'");
    return formula_has_scale(scope, syntax->arguments[0], term, sort) ? converted : NULL;
}

static const Term *call_table(const Scope *scope, const Syntax *call, TreeObject *holder, Member *member) {
    Model *model = scope_model(scope);
    const BoundTable *table = table_of(model, holder, member);
    bool has_columns = node_get(member->spec, "columns") != NULL;
    if (call->count != 1U + has_columns)
        return formula_error(scope, call, "the table '%s' takes %s", call->text,
                             has_columns ? "two arguments, for its row and its column" : "one argument");
    if (!table)
        return NULL;
    const Term *arguments[2] = {0};
    for (uint32_t i = 0; i < call->count; i++) {
        bool may_be_word = table->surface && formula_may_be_word(scope, call->arguments[i]);
        arguments[i] =
            formula_term(scope, call->arguments[i], may_be_word ? surface_words(scope, table->surface, i) : NULL);
    }
    if (table->surface)
        return surface_call(scope, call, table->surface, arguments);
    const Term *x = formula_fit(scope, call->arguments[0], arguments[0], term_type_number(table->x_unit), "the table");
    return term_apply(model, TERM_SERVICE, SERVICE_CURVE, (Operand){.pointer = &table->curve},
                      term_type_number(table->y_unit), &x, 1);
}

static const Term *unknown_function(const Scope *scope, const Syntax *call) {
    Model *model = scope_model(scope);
    formula_error(scope, call, "there is no function or table '%s'", call->text);
    static const char *const habits[][2] = {{"log", "write 'ln' or 'log10'"},
                                            {"pow", "write 'a^b'"},
                                            {"pi", "write 'pi', with no brackets"},
                                            {"time", "write 'time', with no brackets"},
                                            {"now", "write 'time'"},
                                            {"ifelse", "write 'if(c, a, b)'"},
                                            {"int", "write 'floor' or 'round'"},
                                            {"lag", "write 'prev' or 'ago'"},
                                            {"random", "write 'uniform(0, 1)'"}};
    for (size_t i = 0; i < G_N_ELEMENTS(habits); i++)
        if (strcmp(call->text, habits[i][0]) == 0)
            return formula_hint(scope, habits[i][1]);
    if (formula_find(scope, call).variable)
        return formula_hint(scope, "that is a resource: multiply it with '*', or read its past with 'prev' or 'ago'");
    const Builtins *builtins = model->lowering->builtins;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < builtins->function_count; i++)
        g_ptr_array_add(names, (void *)builtins->functions[i].name);
    for (const TreeObject *object = scope->object; object; object = object->parent) {
        for (uint32_t i = 0; i < object->tables.count; i++)
            g_ptr_array_add(names, (void *)object->tables.items[i].name);
        for (uint32_t i = 0; i < object->rasters.count; i++)
            g_ptr_array_add(names, (void *)object->rasters.items[i].name);
    }
    if (!model->lowering->quiet)
        diagnostics_suggest(model->diagnostics, call->text, (const char *const *)names->pdata, names->len);
    return NULL;
}

const Term *formula_call(const Scope *scope, const Syntax *call, const ValueType *expected) {
    TreeObject *holder = NULL;
    Member *table = formula_find_table(scope, call, &holder);
    if (table)
        return call_table(scope, call, holder, table);
    if (formula_find_raster(scope, call, &holder))
        return scope_model(scope)->lowering->builtins->build_raster(scope, call, expected);
    const Function *function = call->function;
    if (!function)
        return unknown_function(scope, call);
    if (call->count >= function->least && call->count <= function->most)
        return function->build(scope, call, expected);
    uint32_t limit = call->count < function->least ? function->least : function->most;
    const char *bound = function->least == function->most ? ""
                        : call->count < function->least   ? "at least "
                                                          : "at most ";
    return formula_error(scope, call, "'%s' takes %s%u argument%s, not %u", call->text, bound, limit,
                         limit == 1 ? "" : "s", call->count);
}

static const Term *dispatch(const Scope *scope, const Syntax *syntax, const ValueType *expected) {
    switch (syntax->kind) {
    case SYNTAX_NUMBER:
        return literal(scope, syntax);
    case SYNTAX_DATE:
        return term_constant(scope_model(scope), (TermType){.kind = VALUE_DATE}, syntax->number);
    case SYNTAX_NAME:
        return formula_name(scope, syntax, expected);
    case SYNTAX_CALL:
        return formula_call(scope, syntax, expected);
    case SYNTAX_AS:
        return conversion(scope, syntax);
    default:
        return scope_model(scope)->lowering->builtins->build_operator(scope, syntax);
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

const Term *formula_read(FormulaContext *work, TreeObject *object, const Node *node, const ValueType *expected) {
    const Syntax *syntax = syntax_of(work->model, node);
    return syntax ? formula_term(&(Scope){work, node, object, .self = object}, syntax, expected) : NULL;
}

const Term *formula_read_as(FormulaContext *work, TreeObject *object, const Node *node, const Quantity *quantity,
                            const char *what) {
    TermType sort = term_type_of(quantity);
    const Term *term = formula_read(work, object, node, sort.category);
    const Syntax *syntax = syntax_of(work->model, node);
    Scope scope = {work, node, object, .self = object};
    return term && formula_may_store(&scope, syntax, term, sort.unit) ? formula_fit(&scope, syntax, term, sort, what)
                                                                      : NULL;
}

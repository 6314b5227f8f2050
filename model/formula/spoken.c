#include "model/formula/spoken.h"

#include "model/formula/fit.h"
#include "model/formula/formula.h"
#include "model/formula/places.h"
#include "model/formula/scale.h"
#include "model/formula/sets.h"

/* The one unit of the dimensioned resources that were named, or NULL. */
static const Quantity *common_quantity(const FormulaContext *work, bool *dimensioned) {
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

static const Quantity *spoken_quantity(const FormulaContext *work, const Syntax *syntax, TermType sort) {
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

const Term *formula_read_spoken(FormulaContext *work, TreeObject *object, const Node *node, const Quantity **quantity) {
    g_autoptr(GPtrArray) named = work->named = g_ptr_array_new();
    const Term *term = formula_read(work, object, node, NULL);
    const Syntax *syntax = syntax_of(work->model, node);
    *quantity = term ? spoken_quantity(work, syntax, term->sort) : NULL;
    Scope scope = {work, node, object, .self = object};
    work->named = NULL;
    if (*quantity && !formula_says_scale(&scope, syntax, term->sort, *quantity))
        return NULL;
    if (*quantity)
        return term_finite(work->model, formula_fit(&scope, syntax, term, term_type_of(*quantity), "the port"));
    if (term)
        formula_error(&scope, syntax, "this is %s: say in which unit it is wanted, with 'as UNIT'",
                      term_type_describe(work->model, term->sort));
    return NULL;
}

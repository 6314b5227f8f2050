#include "engine/explain/constant_inputs.h"

#include "model/formula/elements.h"
#include "model/formula/ids.h"
#include "model/formula/sets.h"

static const Variable *variable_at(const Model *model, uint32_t resource) {
    return g_ptr_array_index(model->lowering->variables, resource);
}

const Node *constant_inputs_formula(const Model *model, uint32_t resource) {
    const Variable *variable = variable_at(model, resource);
    if (variable->member->setting)
        return variable->member->setting;
    return model->plan.resources[resource].supply == SUPPLY_CONSTANT ? variable->spec->value : variable->spec->initial;
}

static void gather(const Scope *scope, const Syntax *syntax, GArray *ids) {
    if (syntax->kind == SYNTAX_NAME) {
        const Variable *found = formula_find(scope, syntax).variable;
        if (found && found->target && variable_is_constant(found->target))
            g_array_append_val(ids, found->target->id);
    }
    /* Inside a function over a set, names are those of its members. */
    if (syntax->kind == SYNTAX_CALL && syntax->count > 0 && formula_is_set(scope, syntax->arguments[0]))
        return;
    const Dimension *dimension = formula_runs_over(scope, syntax);
    for (uint32_t place = 0; dimension && place < dimension->count; place++) {
        Scope inner = formula_at_element(scope, dimension, place);
        gather(&inner, syntax->arguments[1], ids);
    }
    for (uint32_t i = 0; !dimension && i < syntax->count; i++)
        gather(scope, syntax->arguments[i], ids);
}

Ids constant_inputs_find(Model *model, uint32_t resource) {
    const Variable *variable = variable_at(model, resource);
    const Node *formula = variable->member->setting ? NULL : constant_inputs_formula(model, resource);
    const Syntax *syntax = formula && formula->text ? syntax_of(model, formula) : NULL;
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(uint32_t));
    if (syntax) {
        FormulaContext work;
        work_open(&work, model, NULL);
        gather(&(Scope){&work, formula, .object = variable->object, .self = variable->object}, syntax, ids);
        work_close(&work);
    }
    return ids_from(model, ids);
}

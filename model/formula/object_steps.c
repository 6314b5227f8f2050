#include "model/formula/object_steps.h"

#include "model/formula/constants.h"
#include "model/formula/fit.h"
#include "model/formula/formula.h"

void object_steps_read(Model *model) {
    Lowering *lowering = model->lowering;
    TreeObjects objects = model->tree.objects;
    uint32_t first = 0;
    while (first < objects.count && !objects.items[first]->keys->step)
        first++;
    if (first == objects.count)
        return;
    Duration *steps = lowering->object_steps = ARENA_NEW(model->arena, Duration, objects.count);
    for (uint32_t i = 0; i < objects.count; i++) { /* parents come before their children */
        TreeObject *object = objects.items[i];
        if (!object->keys->step || !constant_period(model, object, object->keys->step, "'step'", &steps[i]))
            steps[i] = object->parent ? steps[object->parent->index] : lowering->step;
        arena_clear(lowering->scratch);
    }
}

const Term *function_stated_step(const Scope *scope, const Syntax *call, const ValueType *expected) {
    (void)expected;
    Model *model = scope_model(scope);
    TreeObject *object = scope->object;
    while (object && !object->keys->step)
        object = object->parent;
    if (object && object->keys->step == scope->node)
        return formula_error(scope, call, "'step' cannot be worked out from itself");
    const Term *otherwise = formula_number(scope, call->arguments[0]);
    if (!formula_fit(scope, call->arguments[0], otherwise, term_type_number(unit_microsecond(model->units)),
                     "'stated_step'"))
        return NULL;
    return object ? constant_read(model, object, object->keys->step, "'step'", NULL) : otherwise;
}

/* The key `step` of an object, which stands for `time.step` in it and below it. */
#ifndef MODEL_FORMULA_OBJECT_STEPS_H
#define MODEL_FORMULA_OBJECT_STEPS_H

#include "model/formula/context.h"

/* After `time` has been read. */
void object_steps_read(Model *model);

static inline Duration object_step(const Model *model, const TreeObject *object) {
    return model->lowering->object_steps ? model->lowering->object_steps[object->index] : model->lowering->step;
}

/* `stated_step(LENGTH)`: the `step` of the nearest object that states one, and otherwise the length. */
Builtin function_stated_step;

#endif

/* What a constant was made from. The plan holds only the result, so this reads the formula again. */
#ifndef ENGINE_EXPLAIN_CONSTANT_INPUTS_H
#define ENGINE_EXPLAIN_CONSTANT_INPUTS_H

#include "model/model.h"

/* The scalar that gave a constant its value, or another resource its initial one; or NULL. */
const Node *constant_inputs_formula(const Model *model, uint32_t resource);
/* The constants that it names outside functions over sets. They live as long as the model. */
Ids constant_inputs_find(Model *model, uint32_t resource);

#endif

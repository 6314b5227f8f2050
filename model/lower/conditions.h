/* Compiles the conditions of `when`, `until`, `unless` and `stop_when`. */
#ifndef MODEL_LOWER_CONDITIONS_H
#define MODEL_LOWER_CONDITIONS_H

#include "model/formula/drafts.h"

/* `process` and `step` may be NO_ID. Windows with no length are added to `restarts`, if that is not NULL. */
uint32_t condition_compile(Model *model, const ProcessDraft *job, uint32_t step, ConditionKind kind, const Node *node,
                           GArray *restarts);

#endif

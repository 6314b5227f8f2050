/* What is kept of bind_rules(), for side results and for trying rules on examples. */
#ifndef EXECUTORS_RULES_BIND_H
#define EXECUTORS_RULES_BIND_H

#include "expert/executor.h"
#include "model/lower/executor.h"
#include "model/model.h"

/* Of the files that the node under `rules` names, which are loaded if need be. NULL after errors. */
const Effects *bind_rules_effects(Model *model, const Node *node);
/* For each input of these rules in this process: its value if it is a constant, otherwise NaN. */
const double *bind_rules_constants(Model *model, uint32_t process, const RuleExecutor *rules);

/* The executor of a step with `rules`. It lives as long as the model. NULL after reporting. */
Executor *bind_rules(const Binding *binding);
/* As in an ExecutorType: the inputs that only rules which lead to no output read. */
void bind_rules_find_side_inputs(Model *model, const Node *node, const char *const *outputs, const char *const *inputs,
                                 bool *is_side);

#endif

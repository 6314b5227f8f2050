/* Finds the rules of a plan by the names that a user gives. A NULL rule, or path of a process, stands for any. */
#ifndef ENGINE_RULE_NAMES_H
#define ENGINE_RULE_NAMES_H

#include "engine/host.h"

bool step_has_rule(const Step *step, const char *rule);
/* The processes that have the rule and the path, as uint32_t. */
GArray *rule_names_find(const Plan *plan, const char *rule, const char *path);
/* Says why there are none, and gives SITU_BAD_INPUT. `model` is what a message calls the plan. */
situ_status rule_names_refuse(const EngineHost *host, const Plan *plan, const char *model, const char *rule,
                              const char *path);

#endif

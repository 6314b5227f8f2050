/* Answers the calls of rules from the running model. */
#ifndef EXECUTORS_RULES_HOST_H
#define EXECUTORS_RULES_HOST_H

#include "executors/rules/formulas.h"

/* It lives as long as the model. */
Host *rule_host_new(Model *model, RuleFormulas *formulas);

#endif

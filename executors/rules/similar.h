/* The call `similar`. Each sibling asks nearly the same question, so within an instant they share the work. */
#ifndef EXECUTORS_RULES_SIMILAR_H
#define EXECUTORS_RULES_SIMILAR_H

#include "executors/rules/formulas.h"

Outcome rule_similar_answer(const Model *model, RuleFormulas *formulas, const HostCall *call, HostAnswer *answer);

#endif

/* Refuses what can be seen to be wrong in a rule set without running it. `as_written` waives all of it. */
#ifndef EXPERT_CHECK_LINT_H
#define EXPERT_CHECK_LINT_H

#include "expert/executor.h"

/* What the model knows of the results of calls. */
typedef struct {
    const ValueType *(*of_formula)(const void *context, const char *formula); /* NULL if it is not known */
    bool (*lacks_flags)(const void *context, const char *source);
    const void *context;
} CallTypes;

void lint_rules(const RuleExecutor *rules, CallTypes types, Diagnostics *diagnostics);

#endif

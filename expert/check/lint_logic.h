/* The part of expert/check/lint.h that is about how conditions and rules fit together. */
#ifndef EXPERT_CHECK_LINT_LOGIC_H
#define EXPERT_CHECK_LINT_LOGIC_H

#include "expert/executor.h"

/* `faulty` is the set of the constructs that have an error already, which their consequences would only repeat. */
void lint_logic(const RuleExecutor *rules, GHashTable *faulty, Diagnostics *diagnostics);
/* Adds to the last error how to say "I mean it". */
void lint_hint_as_written(Diagnostics *diagnostics);

#endif

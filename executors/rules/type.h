/* The executor of a step with `rules`. The `executor` of each such step is a RuleExecutor. */
#ifndef EXECUTORS_RULES_TYPE_H
#define EXECUTORS_RULES_TYPE_H

#include "kernel/executor.h"

extern const ExecutorType RULES_EXECUTOR;

#endif

/* The executor of a step with `decide`. The `executor` of each such step is a DecisionTable. */
#ifndef EXECUTORS_DECISION_TYPE_H
#define EXECUTORS_DECISION_TYPE_H

#include "kernel/plan.h"

extern const ExecutorType DECISION_EXECUTOR;

static inline bool step_is_decision_table(const Step *step) {
    return step->type && step->type->run == DECISION_EXECUTOR.run;
}

#endif

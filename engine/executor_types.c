#include "engine/executor_types.h"

#include "executors/decision/type.h"
#include "executors/module/type.h"
#include "executors/rules/type.h"
#include "executors/sql/type.h"

const ExecutorType *const EXECUTOR_TYPES[] = {
    &MODULE_EXECUTOR, &RULES_EXECUTOR, &DECISION_EXECUTOR, &SQL_EXECUTOR, NULL,
};

/* The kinds of executor that a model may use. */
#ifndef ENGINE_EXECUTOR_TYPES_H
#define ENGINE_EXECUTOR_TYPES_H

#include "kernel/executor.h"

/* For model_load(). It ends with NULL. */
extern const ExecutorType *const EXECUTOR_TYPES[];

#endif

/* The executor of a step with `sql`. */
#ifndef EXECUTORS_SQL_TYPE_H
#define EXECUTORS_SQL_TYPE_H

#include "kernel/executor.h"

extern const ExecutorType SQL_EXECUTOR;

#endif

/* The executor of a step with `module`. */
#ifndef EXECUTORS_MODULE_TYPE_H
#define EXECUTORS_MODULE_TYPE_H

#include "kernel/executor.h"

extern const ExecutorType MODULE_EXECUTOR;

#endif

/* Runs a rule set in the CLIPS environments of the run's workspace. */
#ifndef EXECUTORS_RULES_RUN_H
#define EXECUTORS_RULES_RUN_H

#include "kernel/executor.h"

Outcome rules_run(const Executor *executor, Activation *activation);

#endif

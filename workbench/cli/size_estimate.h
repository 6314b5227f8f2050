/* The size of a model, and of the results that a run of it will store. */
#ifndef WORKBENCH_CLI_SIZE_ESTIMATE_H
#define WORKBENCH_CLI_SIZE_ESTIMATE_H

#include "kernel/plan.h"

/* Whole lines, to g_free(). */
char *size_estimate_describe(const Plan *plan);

#endif

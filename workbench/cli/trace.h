/* `--trace`: a line on standard output for each activation or step. */
#ifndef WORKBENCH_CLI_TRACE_H
#define WORKBENCH_CLI_TRACE_H

#include "workbench/workers/worker.h"

typedef struct {
    Worker *worker;
    const Plan *const *plan; /* where the present one is kept */
    bool ended;              /* nothing more can be written; the run goes on */
    int error;               /* why, as errno; 0 if the reader has merely left */
} Trace;

Trace trace_start(Worker *worker, const Plan *const *plan);
/* A tracer for run_set_tracer(), with the Trace as its context. */
void trace_event(void *context, const Event *event);
void trace_flush(Trace *trace);

#endif

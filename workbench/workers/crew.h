/* Runs an analysis in worker processes: one that leads it and writes the store, and one for each job. All are forked
 * from the worker that has loaded the model, which supervises them. A job that is cut off fails its trial, and another
 * takes its place. */
#ifndef WORKBENCH_WORKERS_CREW_H
#define WORKBENCH_WORKERS_CREW_H

#include "engine/analysis/analysis.h"
#include "workbench/workers/supervisor.h"

/* Runs in the leading worker once the analysis has its result, and gives the exit status. */
typedef situ_status (*CrewConclusion)(Analysis *analysis, const EngineHost *host, void *context);

/* `self` is the calling worker. It reports what goes wrong. */
situ_status crew_run(Worker *self, Analysis *analysis, CrewConclusion conclude, void *context);

#endif

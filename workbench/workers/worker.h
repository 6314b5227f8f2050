/* A worker's side of the page that it shares with its supervisor. */
#ifndef WORKBENCH_WORKERS_WORKER_H
#define WORKBENCH_WORKERS_WORKER_H

#include "engine/host.h"
#include "workbench/cli/progress.h"

typedef struct Worker Worker;

/* For the engine. It prints messages, and tells the supervisor what is loading or running. The supervisor sets its
 * monitor's `attention` several times a second, and at an interrupt. */
const EngineHost *worker_host(Worker *worker);
/* Has the host show a run's progress on this line, or with NULL on none. */
void worker_show_progress(Worker *worker, Progress *progress);
/* Why the engine last refused to repeat a run, or NULL. */
const char *worker_last_refusal(const Worker *worker);
/* While this is on the time limit stands still: for writing to a pipe from within an execution. */
void worker_set_waiting(Worker *worker, bool waiting);
/* Between two jobs, so that the time limit stands still and nothing of the last job is blamed for the next. */
void worker_rest(Worker *worker);

/* An interrupt kills a worker at once, unless it has promised by this call to look at worker_is_interrupted(). Even
 * then it is killed if an execution does not end soon, or the user insists. */
void worker_defer_interrupts(Worker *worker);
bool worker_is_interrupted(const Worker *worker);

#endif

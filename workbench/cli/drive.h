/* Drives a run for `run` and `resume`: shows its progress and its trace, and asks at its pauses. */
#ifndef WORKBENCH_CLI_DRIVE_H
#define WORKBENCH_CLI_DRIVE_H

#include "engine/api/supervised.h"
#include "workbench/cli/command.h"
#include "workbench/workers/worker.h"

typedef struct {
    Stop stop;
    bool trace;
    bool may_ask; /* on a terminal */
} DriveOptions;

/* Goes on until the run stops, prints the summary, and frees the run. */
ExitStatus drive_run(Worker *worker, situ_run *run, DriveOptions options);
/* The same for a session that was resumed. */
ExitStatus drive_session(Worker *worker, Session *session, DriveOptions options);

#endif

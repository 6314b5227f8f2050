/* Runs jobs in worker processes, so that users' code that crashes, exits, hangs or eats memory is reported by name.
 * Start workers before any database is opened. No worker outlives its supervisor. */
#ifndef WORKBENCH_WORKERS_SUPERVISOR_H
#define WORKBENCH_WORKERS_SUPERVISOR_H

#include "workbench/workers/worker.h"

typedef struct Supervisor Supervisor;

/* Runs in the worker, and gives its exit status. */
typedef int (*WorkerJob)(Worker *worker, void *context);

/* How a worker ended. */
typedef struct {
    void *context; /* as given to supervisor_start() */
    bool returned; /* the job came to its own end; otherwise it was cut off */
    int status;    /* the exit status to pass on */
    char *cause;   /* a sentence, to g_free(); NULL if the job returned or an interrupt cut it off */
    Time now;      /* the instant at which a run was cut off; TIME_NONE outside a run */
} Verdict;

/* Takes over Ctrl-C and SIGTERM until it is freed, and reads SITU_TIME_LIMIT and SITU_MEMORY_LIMIT, which hold for each
 * worker. NULL after saying that one of them is malformed. */
Supervisor *supervisor_new(void);
/* Kills the workers that are left. */
void supervisor_free(Supervisor *supervisor);

/* Zeroed memory that the workers started from now on share with the supervisor, until that is freed. */
void *supervisor_share(Supervisor *supervisor, size_t size);
/* False after saying why not. */
bool supervisor_start(Supervisor *supervisor, WorkerJob job, void *context);
/* Watches all workers until one ends. False if none did within `seconds`, which may be INFINITY, or none is left. */
bool supervisor_wait(Supervisor *supervisor, double seconds, Verdict *verdict);
/* Whether Ctrl-C or SIGTERM has come. The workers that were running then have been told. */
bool supervisor_was_interrupted(const Supervisor *supervisor);

/* For a caller with a loop of its own, which takes the signals, and calls supervisor_wait() with no time at SIGCHLD.
 * While any worker is busy it looks at them all, this often. A worker is known by its context. */
enum { SUPERVISOR_LOOK_MILLISECONDS = 20 };
void supervisor_look(Supervisor *supervisor);
/* Sets what worker_is_interrupted() gives, for a worker that does one job after another. */
void supervisor_set_interrupted(Supervisor *supervisor, const void *context, bool interrupted);
/* Its verdict is that of an interrupt. */
void supervisor_kill(Supervisor *supervisor, const void *context);

/* Starts a job when no other is running, and waits for it. */
Verdict supervisor_run(Supervisor *supervisor, WorkerJob job, void *context);
/* The same with a supervisor of its own: prints the cause if the job is cut off, and gives the exit status. */
int supervise(WorkerJob job, void *context);

#endif

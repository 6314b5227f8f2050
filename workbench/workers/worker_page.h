/* The page that a worker and its supervisor share. Users' code may have scribbled on it, so the supervisor trusts no
 * length or terminator in it. */
#ifndef WORKBENCH_WORKERS_WORKER_PAGE_H
#define WORKBENCH_WORKERS_WORKER_PAGE_H

#include "workbench/workers/worker.h"

enum { WORKER_FILE_SIZE = 1024, WORKER_NAMES_SIZE = 16 << 20 };

struct Worker {
    RunMonitor monitor;
    volatile bool interrupted, defers_interrupts, waiting, returned, loading;
    char file[WORKER_FILE_SIZE];
    /* The worker's own, which the supervisor never reads. */
    EngineHost host;
    Progress *progress;
    const char *refusal;           /* interned, since nothing frees a worker */
    char names[WORKER_NAMES_SIZE]; /* lines of a process's index and description; pages not written cost nothing */
};

/* All that a supervisor keeps mapped, so that a thousand workers do not use up its addresses. */
#define WORKER_HEAD_SIZE offsetof(Worker, names)

/* What the worker was doing, as the subject of a sentence. Free it with g_free(). */
char *worker_describe_culprit(const Worker *worker);

#endif

/* What `situ run` and `situ resume` share: their options, and their supervision. */
#ifndef WORKBENCH_CLI_REQUEST_H
#define WORKBENCH_CLI_REQUEST_H

#include "workbench/cli/drive.h"

/* Lists end with NULL, or are NULL. */
typedef struct Request Request;
struct Request {
    char *store, *model;
    int64_t run; /* to resume; 0 for the latest */
    char **settings, **choices, **record;
    char **answers, **answer_files, **overrides;
    char *until;
    gboolean trace;
    bool has_seed;
    uint64_t seed;

    ExitStatus (*work)(Worker *worker, const Request *request);
    volatile int64_t *under_way; /* the run that the worker is taking forward, which the supervisor sees */
};

/* Like command_parse(), with the options of both commands after the command's `own`. Clear the request in any case. */
bool request_parse(const Command *command, char **words, const GOptionEntry *own, Request *request, ExitStatus *status);
void request_clear(Request *request);
/* Does `work` in a worker. If that is cut off while a run is under way, another keeps the finished instants. */
ExitStatus request_supervise(Request *request);

/* These report what is wrong, and then give false or NULL: that is STATUS_BAD_INPUT. `from` is where the run stands. */
bool request_drive_options(const Request *request, const Plan *plan, Time from, DriveOptions *options);
/* A GArray of Answer: the files' rows, then each `--answer`, which is at `time` unless it says otherwise. */
GArray *request_answers(const Request *request, Model *model, Time time);

/* The store for a model when none is named. Free it with g_free(). */
char *request_default_store(const char *model);

#endif

/* What the commands of `situ` share. A command is a file that defines one Command, with a line in main.c's table.
 * The locale stays "C", and words from the command line are taken as they come. main() checks standard output after
 * the command returns, so a command need not check each write. */
#ifndef WORKBENCH_CLI_COMMAND_H
#define WORKBENCH_CLI_COMMAND_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

#include "engine/host.h"

/* The engine's statuses are the command's. */
typedef situ_status ExitStatus;
#define STATUS_DONE SITU_OK
#define STATUS_FAILED SITU_FAILED       /* the run, a test or a write */
#define STATUS_BAD_INPUT SITU_BAD_INPUT /* a model, a file or the command line */
#define STATUS_PAUSED SITU_PAUSED
#define STATUS_INTERRUPTED SITU_INTERRUPTED

typedef struct Command Command;
struct Command {
    const char *name;
    const char *operands; /* for the usage line: "STORE [PATTERN...]" */
    const char *summary;  /* one line, for `situ --help` */
    const char *details;  /* what `--help` prints after the options, or NULL */
    int least, most;      /* operands; `most` may be G_MAXINT */
    bool replays;         /* it runs the models that a store holds, and so takes --trust */
    /* `words` are those after the command's name, and end with NULL. */
    ExitStatus (*run)(const Command *command, char **words);
};

/* Takes the options out of `words`, which is left with the operands and NULL. On false the command is over, with
 * `*status`: its help was printed, or a mistake was reported. `options` ends with G_OPTION_ENTRY_NULL, or is NULL.
 * Give text options G_OPTION_ARG_FILENAME or _FILENAME_ARRAY, since _STRING refuses all but ASCII in this locale; their
 * values are the caller's to free. */
bool command_parse(const Command *command, char **words, const GOptionEntry *options, ExitStatus *status);

/* Print `situ: error: ...` or `situ: warning: ...` and a line feed on standard error. The first returns `status`. */
ExitStatus command_fail(ExitStatus status, const char *format, ...) G_GNUC_PRINTF(2, 3);
void command_warn(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* For whichever process has printed results. Gives `status`, or reports a failure if they could not be written. */
ExitStatus command_flush_output(ExitStatus status);
/* The error is the store's last. */
ExitStatus command_fail_store(ExitStatus status, const Store *store);
/* A host that prints the engine's messages on standard error. A worker has one that does more: worker_host(). */
const EngineHost *command_host(void);

/* A terminal that is not dumb, with no NO_COLOR set. */
bool command_wants_colour(FILE *stream);

/* These report what is wrong, and then give NULL or false: that is STATUS_BAD_INPUT. */
Store *command_open_store(const char *path, StoreAccess access);
/* The value of an option such as `--seed`. */
bool command_parse_integer(const char *option, const char *text, uint64_t least, uint64_t most, uint64_t *integer);
/* The value of `--run`; NULL gives 0, which to the store is the latest. */
bool command_parse_run(const char *text, int64_t *run);
bool command_parse_every(const char *text, Duration *period);

#endif

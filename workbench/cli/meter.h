/* Shows how far a study has come: in one line on a terminal, and elsewhere in a line each minute. */
#ifndef WORKBENCH_CLI_METER_H
#define WORKBENCH_CLI_METER_H

#include "engine/study/task_list.h"
#include "workbench/cli/status_line.h"

typedef struct {
    bool on_terminal;
    StatusLine line;
    gint64 began, next; /* by the wall clock */
} Meter;

Meter meter_start(const StudyOptions *options);
void meter_show(Meter *meter, const TaskList *list, uint32_t jobs);
/* `expected` is 0 if nobody can tell. */
void meter_show_runs(Meter *meter, uint64_t ended, uint64_t expected);

#endif

/* One line on a terminal that shows how far a long run has come. Elsewhere it prints nothing. */
#ifndef WORKBENCH_CLI_PROGRESS_H
#define WORKBENCH_CLI_PROGRESS_H

#include <glib.h>

#include "kernel/plan.h"
#include "workbench/cli/status_line.h"

typedef struct {
    bool wanted;
    StatusLine line;
    Time start, from, to;
    gint64 began, next; /* by the wall clock */
} Progress;

/* For a run that goes from `from` to `until` or its end. A trace on the terminal leaves no room for it. */
Progress progress_start(const Plan *plan, Time from, Time until, bool tracing);
/* Call it as often as you like. */
void progress_show(Progress *progress, Time now);

#endif

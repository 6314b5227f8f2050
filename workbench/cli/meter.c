#include "workbench/cli/meter.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

/* Times by the wall clock, in microseconds. */
enum { FIRST_SHOWING = 500000, LOG_INTERVAL = 60000000 };
enum { LINE_WIDTH = 70 };

Meter meter_start(const StudyOptions *options) {
    bool on_terminal = isatty(STDERR_FILENO) && options->share.count == 0;
    gint64 now = g_get_monotonic_time();
    return (Meter){on_terminal, {.width = LINE_WIDTH}, now, now + (on_terminal ? FIRST_SHOWING : LOG_INTERVAL)};
}

/* With no `expected`, the share is not shown. */
static void show(Meter *meter, uint64_t ended, uint64_t expected, double share) {
    gint64 now = g_get_monotonic_time();
    if (now < meter->next || (expected && share <= 0))
        return;
    g_autofree char *runs = expected ? g_strdup_printf("%" PRIu64 " of %" PRIu64 " runs", ended, expected)
                                     : g_strdup_printf("%" PRIu64 " runs", ended);
    g_autofree char *text =
        expected ? status_line_compose(share, runs, (double)(now - meter->began) / G_USEC_PER_SEC * (1 - share) / share)
                 : g_strdup(runs);
    if (meter->on_terminal)
        status_line_show(&meter->line, text);
    else
        fprintf(stderr, "%s\n", text);
    meter->next = meter->on_terminal ? now : now + LOG_INTERVAL;
}

void meter_show(Meter *meter, const TaskList *list, uint32_t jobs) {
    TaskProgress progress = task_list_progress(list, jobs);
    show(meter, progress.ended, list->task_count, progress.share);
}

void meter_show_runs(Meter *meter, uint64_t ended, uint64_t expected) {
    show(meter, ended, expected, expected ? MIN((double)ended / (double)expected, 1) : 0);
}

#include "workbench/cli/progress.h"

#include <unistd.h>

enum { FIRST_DELAY = 500000, INTERVAL = 150000, WIDTH = 60 };

Progress progress_start(const Plan *plan, Time from, Time until, bool tracing) {
    gint64 now = g_get_monotonic_time();
    return (Progress){.wanted = isatty(STDERR_FILENO) && !(tracing && isatty(STDOUT_FILENO)),
                      .line = {.width = WIDTH},
                      .start = plan->start,
                      .from = from,
                      .to = MIN(until, plan->end),
                      .began = now,
                      .next = now + FIRST_DELAY};
}

void progress_show(Progress *progress, Time now) {
    gint64 clock = g_get_monotonic_time();
    if (!progress->wanted || clock < progress->next || now <= progress->from)
        return;
    double spent = (double)(clock - progress->began) / G_USEC_PER_SEC;
    double left = spent * (double)(progress->to - now) / (double)(now - progress->from);
    double share = (double)(now - progress->start) / (double)(progress->to - progress->start);
    char time[TIME_TEXT_SIZE];
    g_autofree char *to_the_second = g_strndup(time_format(now, time), sizeof "2020-01-01T00:00:00" - 1);
    g_autofree char *text = status_line_compose(share, to_the_second, left);
    status_line_show(&progress->line, text);
    progress->next = clock + INTERVAL;
}

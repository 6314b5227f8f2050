#include "base/watchdog.h"

#include <glib.h>

enum { DEFAULT_SECONDS = 20, SECONDS_BEFORE_INTERRUPT = 1 };

bool watchdog_read_time_limit(double *seconds) {
    const char *text = g_getenv("SITU_TIME_LIMIT");
    char *end = NULL;
    *seconds = text && *text ? g_ascii_strtod(text, &end) : DEFAULT_SECONDS;
    return (!end || !*end) && *seconds >= 0;
}

bool watchdog_stops(Watchdog *watchdog) {
    if (!watchdog || !watchdog->executions)
        return false;
    if (watchdog->verdict != WATCHDOG_CONTENT)
        return true;
    int64_t now = g_get_monotonic_time();
    if (watchdog->timed != *watchdog->executions) {
        watchdog->timed = *watchdog->executions;
        watchdog->began = now;
    }
    const ExecutionLimits *limits = &watchdog->limits;
    double seconds = (double)(now - watchdog->began) / G_USEC_PER_SEC;
    if (limits->interrupted && seconds > SECONDS_BEFORE_INTERRUPT && limits->interrupted(limits->context))
        watchdog->verdict = WATCHDOG_INTERRUPTED;
    else if (limits->seconds > 0 && seconds > limits->seconds)
        watchdog->verdict = WATCHDOG_OVERDUE;
    return watchdog->verdict != WATCHDOG_CONTENT;
}

char *watchdog_cause(const Watchdog *watchdog) {
    return watchdog->verdict == WATCHDOG_INTERRUPTED
               ? g_strdup("it was interrupted")
               : g_strdup_printf("it was stopped at the time limit of %g s (SITU_TIME_LIMIT changes that)",
                                 watchdog->limits.seconds);
}

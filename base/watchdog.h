/* Ends an execution of a rule set or query that goes on for too long, where no supervisor can. The executor asks the
 * watchdog now and then, so a short execution costs nothing. */
#ifndef BASE_WATCHDOG_H
#define BASE_WATCHDOG_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double seconds; /* for one execution; 0 for no limit */
    /* May be NULL. It is asked only once an execution has taken a second, so that an instant is finished if it can be.
     */
    bool (*interrupted)(void *context);
    void *context;
} ExecutionLimits;

/* The seconds that SITU_TIME_LIMIT gives, or its default. False if it is not a number of seconds. */
bool watchdog_read_time_limit(double *seconds);

typedef enum { WATCHDOG_CONTENT, WATCHDOG_OVERDUE, WATCHDOG_INTERRUPTED } WatchdogVerdict;

/* One that is all zero allows everything. */
typedef struct {
    ExecutionLimits limits;
    const volatile uint64_t *executions; /* a count that stands still during one execution */
    uint64_t timed;                      /* the execution that `began` belongs to */
    int64_t began;                       /* when it first asked, in microseconds */
    WatchdogVerdict verdict;
} Watchdog;

/* Whether the execution under way must stop. Once true, it stays so. `watchdog` may be NULL. */
bool watchdog_stops(Watchdog *watchdog);
/* Why it said so, to g_free(). */
char *watchdog_cause(const Watchdog *watchdog);

#endif

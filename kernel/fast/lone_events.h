/* In a queueing model nearly every instant is one initiator's or one timer's, and needs no activation list. */
#ifndef KERNEL_FAST_LONE_EVENTS_H
#define KERNEL_FAST_LONE_EVENTS_H

#include "kernel/schedule/calendar.h"

/* Takes the calendar's first entry if it is such an event. It follows a calendar_next() that found something. */
static inline __attribute__((always_inline)) bool lone_event_take(Run *run, QueueEntry *event) {
    if (!calendar_is_private(run, wheel_first(&run->calendar)))
        return false;
    *event = calendar_take(run);
    if (calendar_next(run) != event->key)
        return true;
    wheel_push(&run->calendar, *event);
    return false;
}

static inline bool lone_events_are_possible(const Run *run) {
    return !run->instant_pending && !run->solver && !run->overrides;
}

/* Runs that event, and the lone ones that follow it before `until` while the main loop has nothing to do. */
Outcome lone_events_run(Run *run, QueueEntry event, Time until);

#endif

/* In a queueing model nearly every instant is one initiator's or one timer's, and needs no activation list. */
#ifndef KERNEL_FAST_LONE_EVENTS_H
#define KERNEL_FAST_LONE_EVENTS_H

#include "kernel/schedule/calendar.h"

/* Takes the calendar's first entry if it is such an event. It follows a calendar_next() that found something. */
static inline bool lone_event_take(Run *run, QueueEntry *event) {
    Queue *near = &run->calendar.near;
    if (run->instant_pending || run->solver || run->overrides || !calendar_is_private(run, near->items[0]))
        return false;
    *event = queue_pop(near);
    if (queue_first_key(near) != event->key)
        return true;
    queue_push(near, *event);
    return false;
}

/* Runs that event, and the lone ones that follow it before `until` while the main loop has nothing to do. */
Outcome lone_events_run(Run *run, QueueEntry event, Time until);

#endif

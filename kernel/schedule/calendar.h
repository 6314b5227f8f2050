/* The calendar: what is due when. It has one entry for each clock, `wait` process, series and waiting initiator. All of
 * it follows from the rest of the state, so a snapshot holds none of it. */
#ifndef KERNEL_SCHEDULE_CALENDAR_H
#define KERNEL_SCHEDULE_CALENDAR_H

#include "kernel/state.h"

/* Odd tags are tickets. */
enum {
    ENTRY_CLOCK = 0,
    ENTRY_WAIT = 2,
    ENTRY_ROW = 4,
    ENTRY_LAPSE = 6,
    ENTRY_ANSWER = 8,
    ENTRY_LAG = 10,
    ENTRY_OVERRIDE = 12
};

static inline void calendar_add(Run *run, Time time, uint32_t id, uint32_t tag) {
    if (time < run->plan->end)
        wheel_push(&run->calendar, (QueueEntry){time, id, tag});
}

void calendar_refill(Run *run);
/* When something is next due, or TIME_NEVER. */
static inline Time calendar_next(Run *run) {
    if (wheel_is_low(&run->calendar))
        calendar_refill(run);
    return queue_first_key(&run->calendar.near);
}

/* Whether the entry wakes an initiator or a timer, and calls for no test. */
static inline bool calendar_is_private(const Run *run, QueueEntry entry) {
    return entry.tag % 2 ? run->initiators.items[entry.id]->ticket == entry.tag
                         : entry.tag == ENTRY_WAIT && !run->processes[entry.id].watched;
}

static inline Time calendar_next_row(const Run *run, uint32_t resource) {
    const Series *series = run->plan->resources[resource].series;
    size_t row = run->resources[resource].next_row;
    return series && row < series->count ? series->times[row] : TIME_NEVER;
}

static inline void calendar_set_due(Run *run, uint32_t process, Time due) {
    if (due >= run->processes[process].to) {
        run->cut_off[process] = due;
        due = TIME_NEVER;
    }
    run->processes[process].due = due;
}

static inline void calendar_set_delay(Run *run, uint32_t process, double delay) {
    calendar_set_due(run, process, isinf(delay) ? TIME_NEVER : run->machine.now + (Time)delay);
}

/* The same, and enters it. */
void calendar_wait(Run *run, uint32_t process, double delay);
void calendar_forget(Run *run);
void calendar_watch_lapse(Run *run, uint32_t resource, Time from);
void calendar_watch_lag(Run *run, uint32_t trail, Time from);
/* Enters the next change of each `ago` of the resource that a rate reads. */
void calendar_watch_lags(Run *run, uint32_t resource, Time from);
size_t calendar_first_row(const Series *series, Time from);
void calendar_fill(Run *run);
bool calendar_open_instant(Run *run);
Time answer_lapse(const Run *run, const Answer *answer);

#endif

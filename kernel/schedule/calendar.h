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

/* When something is next due, or TIME_NEVER. */
static inline Time calendar_next(Run *run) { return wheel_first_key(&run->calendar); }

/* Among thousands of timers each is a few cache misses, unless it is fetched while the instants before it run. Its
 * state comes first, and says where the rest of it lies. */
static inline __attribute__((always_inline)) void calendar_fetch_ahead(const Run *run) {
    enum { STATE_AHEAD = 10, REST_AHEAD = 4 };
    const Wheel *wheel = &run->calendar;
    if (wheel_sorted_count(wheel) <= STATE_AHEAD)
        return;
    const QueueEntry *later = &wheel->sorted.items[wheel->taken + STATE_AHEAD],
                     *sooner = &wheel->sorted.items[wheel->taken + REST_AHEAD];
    if (later->tag == ENTRY_WAIT) {
        __builtin_prefetch(&run->processes[later->id]);
        __builtin_prefetch(&run->machine.last_run[later->id]);
    } else if (later->tag % 2) {
        __builtin_prefetch(&run->initiators.items[later->id]);
    }
    if (sooner->tag % 2) {
        __builtin_prefetch(run->initiators.items[sooner->id]);
        __builtin_prefetch(&run->initiators.items[sooner->id]->ticket);
    } else if (sooner->tag == ENTRY_WAIT && run->processes[sooner->id].direct.operands) {
        const ProcessState *state = &run->processes[sooner->id];
        __builtin_prefetch(state->direct.operands);
        __builtin_prefetch(state->direct.operands + CACHE_LINE / sizeof(Operand) - 1);
        __builtin_prefetch(&run->machine.cells[state->output]);
        __builtin_prefetch(&run->machine.cells[state->output].until);
    }
}

/* Takes the first entry, after a calendar_next() that found one. */
static inline QueueEntry calendar_take(Run *run) {
    calendar_fetch_ahead(run);
    return wheel_pop(&run->calendar);
}

/* Whether the entry wakes an initiator or a timer, and calls for no test. */
static inline bool calendar_is_private(const Run *run, QueueEntry entry) {
    return entry.tag % 2 ? run->initiators.items[entry.id]->ticket == entry.tag
                         : entry.tag == ENTRY_WAIT && !run->processes[entry.id].watched;
}

static inline Time calendar_next_row(const Run *run, uint32_t resource) {
    const Series *series = run->plan->resources[resource].details->series;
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

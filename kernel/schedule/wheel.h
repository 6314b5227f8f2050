/* A queue of times whose cost does not grow with its length.
 *
 * The entries from `horizon` on are far. They lie in buckets, by the highest byte in which their time differs from
 * `base`, and by that byte. When no others are left, the earliest bucket becomes the list `sorted`, or is first dealt
 * out over the lower bytes if it is large. A new entry before `horizon` joins the heap `near`. A short queue is all
 * heap, and has no buckets. */
#ifndef KERNEL_SCHEDULE_WHEEL_H
#define KERNEL_SCHEDULE_WHEEL_H

#include <stdbool.h>

#include "kernel/schedule/queue.h"

enum { WHEEL_CROWDED = 64 };

typedef struct {
    Queue near;
    Queue sorted; /* by time. Those before `taken` are gone */
    size_t taken;
    Queue unsorted; /* far entries that the next refill puts in their buckets */
    int64_t horizon;
    uint64_t base;
    size_t far_count;
    size_t crowding; /* pushes into a large `near` since the buckets were last dealt */
    struct Buckets *buckets;
} Wheel;

#define WHEEL_EMPTY ((Wheel){.horizon = INT64_MAX})

void wheel_free(Wheel *wheel);
void wheel_push_crowded(Wheel *wheel, QueueEntry entry);
void wheel_refill(Wheel *wheel);
/* Drops the entries for which `stale` holds. */
void wheel_sweep(Wheel *wheel, bool (*stale)(const void *context, QueueEntry entry), const void *context);

static inline size_t wheel_sorted_count(const Wheel *wheel) { return wheel->sorted.count - wheel->taken; }

static inline size_t wheel_count(const Wheel *wheel) {
    return wheel->near.count + wheel_sorted_count(wheel) + wheel->far_count;
}

static inline bool wheel_is_all_heap(const Wheel *wheel) { return !(wheel->far_count | wheel_sorted_count(wheel)); }

/* Whether the first entry is in `sorted`. */
static inline bool wheel_sorted_leads(const Wheel *wheel) {
    return wheel_sorted_count(wheel) && wheel->sorted.items[wheel->taken].key <= queue_first_key(&wheel->near);
}

/* INT64_MAX if it is empty. */
static inline int64_t wheel_first_key(Wheel *wheel) {
    if (wheel->far_count && !wheel_sorted_count(wheel) && !wheel->near.count)
        wheel_refill(wheel);
    return wheel_sorted_leads(wheel) ? wheel->sorted.items[wheel->taken].key : queue_first_key(&wheel->near);
}

/* These two follow a wheel_first_key() that found something. */
static inline QueueEntry wheel_first(const Wheel *wheel) {
    return wheel_sorted_leads(wheel) ? wheel->sorted.items[wheel->taken] : wheel->near.items[0];
}

static inline QueueEntry wheel_pop(Wheel *wheel) {
    return wheel_sorted_leads(wheel) ? wheel->sorted.items[wheel->taken++] : queue_pop(&wheel->near);
}

static inline void wheel_push(Wheel *wheel, QueueEntry entry) {
    if (entry.key >= wheel->horizon) {
        /* Its place does not hang on its time, so the next event need not wait until that is worked out. */
        LIST_ADD(wheel->unsorted) = entry;
        wheel->far_count++;
    } else if (wheel->near.count < WHEEL_CROWDED) {
        queue_push(&wheel->near, entry);
    } else {
        wheel_push_crowded(wheel, entry);
    }
}

#endif

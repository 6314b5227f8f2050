/* A queue of times whose cost does not grow with its length.
 *
 * All entries before `horizon` are in the small heap `near`. The rest lie in buckets, by the highest byte in which
 * their time differs from `base`, and by that byte. When `near` runs low, the earliest bucket joins it, or is first
 * dealt out over the lower bytes if it is large. A short queue is all heap, and has no buckets. */
#ifndef KERNEL_SCHEDULE_WHEEL_H
#define KERNEL_SCHEDULE_WHEEL_H

#include <stdbool.h>

#include "kernel/schedule/queue.h"

enum { WHEEL_LOW = 8, WHEEL_CROWDED = 64 };

typedef struct {
    Queue near;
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
/* Moves entries to `near` until it is no longer low, and shows each to `arriving`. */
void wheel_refill(Wheel *wheel, void (*arriving)(void *context, QueueEntry entry), void *context);
/* Drops the entries for which `stale` holds. */
void wheel_sweep(Wheel *wheel, bool (*stale)(const void *context, QueueEntry entry), const void *context);

static inline size_t wheel_count(const Wheel *wheel) { return wheel->near.count + wheel->far_count; }
/* `near` may be read only while this is false. */
static inline bool wheel_is_low(const Wheel *wheel) { return wheel->far_count && wheel->near.count < WHEEL_LOW; }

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

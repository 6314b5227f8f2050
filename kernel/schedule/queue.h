/* A priority queue on a 4-ary heap: the calendar, the conditions to test, and the initiators that join an instant late.
 * Entries with equal keys come out in no set order, and one that no longer counts is left in and passed over. */
#ifndef KERNEL_SCHEDULE_QUEUE_H
#define KERNEL_SCHEDULE_QUEUE_H

#include <stdint.h>

#include "kernel/memory.h"

typedef struct {
    int64_t key;
    uint32_t id;
    uint32_t tag;
} QueueEntry;

typedef LIST(QueueEntry) Queue;

enum { QUEUE_WAYS = 4 };

static inline int64_t queue_first_key(const Queue *queue) { return queue->count ? queue->items[0].key : INT64_MAX; }

static inline void queue_rise(QueueEntry *heap, size_t at, QueueEntry entry) {
    for (; at > 0 && heap[(at - 1) / QUEUE_WAYS].key > entry.key; at = (at - 1) / QUEUE_WAYS)
        heap[at] = heap[(at - 1) / QUEUE_WAYS];
    heap[at] = entry;
}

static inline void queue_push(Queue *queue, QueueEntry entry) {
    (void)LIST_ADD(*queue);
    queue_rise(queue->items, queue->count - 1, entry);
}

/* Drops the first entry and adds this one, in a queue whose others are all the root's children. */
static inline void queue_replace_first(Queue *queue, QueueEntry entry) {
    QueueEntry *heap = queue->items;
    size_t least = 1;
    for (size_t child = 2; child < queue->count; child++)
        least = heap[child].key < heap[least].key ? child : least;
    if (queue->count > 1 && heap[least].key < entry.key) {
        heap[0] = heap[least];
        heap[least] = entry;
    } else {
        heap[0] = entry;
    }
}

/* The hole sinks to the bottom before the last entry rises into it: that way no branch hangs on a comparison. */
static inline __attribute__((always_inline)) QueueEntry queue_pop(Queue *queue) {
    QueueEntry *heap = queue->items, first = heap[0];
    size_t count = --queue->count, at = 0, child = 1;
    if (count <= QUEUE_WAYS) { /* all the rest are the root's children, in no order */
        size_t least = count;
        for (; child < count; child++)
            least = heap[child].key < heap[least].key ? child : least;
        heap[0] = heap[least];
        heap[least] = heap[count];
        return first;
    }
    for (; child + QUEUE_WAYS <= count; child = QUEUE_WAYS * at + 1) {
        size_t left = child + (heap[child + 1].key < heap[child].key);
        size_t right = child + 2 + (heap[child + 3].key < heap[child + 2].key);
        size_t least = left ^ ((left ^ right) & -(size_t)(heap[right].key < heap[left].key));
        heap[at] = heap[least];
        at = least;
    }
    if (child < count) {
        size_t least = child;
        while (++child < count)
            least = heap[child].key < heap[least].key ? child : least;
        heap[at] = heap[least];
        at = least;
    }
    queue_rise(heap, at, heap[count]);
    return first;
}

#endif

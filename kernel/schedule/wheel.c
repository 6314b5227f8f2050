#include "kernel/schedule/wheel.h"

#include <string.h>

enum { LEVELS = 8, DIGITS = 256, BUCKETS = LEVELS * DIGITS, KEPT_CAPACITY = 2048 };
enum { MOST_TO_SORT = 1024, MOST_IN_A_BIN = 16, BINS_PER_ENTRY = 4 };

struct Buckets {
    uint64_t used[BUCKETS / 64]; /* a bit for each that is not empty */
    Queue lists[BUCKETS];        /* unordered; by level, then digit */
};

/* Unsigned, in the same order. */
static uint64_t biased(int64_t key) { return (uint64_t)key ^ UINT64_C(1) << 63; }

void wheel_free(Wheel *wheel) {
    for (size_t i = 0; wheel->buckets && i < BUCKETS; i++)
        free(wheel->buckets->lists[i].items);
    free(wheel->buckets);
    free(wheel->near.items);
    free(wheel->sorted.items);
    free(wheel->unsorted.items);
}

static inline void put_in_bucket(Wheel *wheel, QueueEntry entry) {
    uint64_t key = biased(entry.key);
    unsigned level = (63 - (unsigned)__builtin_clzll((key ^ wheel->base) | 1)) / 8;
    unsigned index = level * DIGITS + (unsigned)(key >> 8 * level) % DIGITS;
    LIST_ADD(wheel->buckets->lists[index]) = entry;
    wheel->buckets->used[index / 64] |= UINT64_C(1) << index % 64;
}

/* Takes the bucket off the wheel's books. Its entries stay until release_bucket(). */
static Queue *claim_bucket(Wheel *wheel, unsigned index) {
    wheel->buckets->used[index / 64] &= ~(UINT64_C(1) << index % 64);
    return &wheel->buckets->lists[index];
}

static void release_bucket(Queue *bucket) {
    bucket->count = 0;
    if (bucket->capacity > KEPT_CAPACITY) {
        free(bucket->items);
        *bucket = (Queue){0};
    }
}

static void deal_unsorted(Wheel *wheel) {
    for (size_t i = 0; i < wheel->unsorted.count; i++)
        put_in_bucket(wheel, wheel->unsorted.items[i]);
    wheel->unsorted.count = 0;
}

void wheel_sweep(Wheel *wheel, bool (*stale)(const void *context, QueueEntry entry), const void *context) {
    deal_unsorted(wheel);
    Queue all = wheel->near;
    while (wheel_sorted_count(wheel))
        LIST_ADD(all) = wheel->sorted.items[wheel->taken++];
    for (unsigned index = 0; wheel->far_count && index < BUCKETS; index++) {
        Queue *bucket = claim_bucket(wheel, index);
        for (size_t i = 0; i < bucket->count; i++)
            LIST_ADD(all) = bucket->items[i];
        release_bucket(bucket);
    }
    int64_t first = INT64_MAX;
    for (size_t i = 0; i < all.count; i++)
        first = all.items[i].key < first ? all.items[i].key : first;
    if (!wheel->buckets)
        wheel->buckets = memory_new(1, sizeof *wheel->buckets);
    wheel->near = (Queue){0};
    wheel->far_count = wheel->crowding = 0;
    wheel->horizon = first;
    wheel->base = biased(first);
    for (size_t i = 0; i < all.count; i++) {
        if (stale && stale(context, all.items[i]))
            continue;
        put_in_bucket(wheel, all.items[i]);
        wheel->far_count++;
    }
    free(all.items);
    if (!wheel->far_count)
        wheel->horizon = INT64_MAX;
}

void wheel_push_crowded(Wheel *wheel, QueueEntry entry) {
    queue_push(&wheel->near, entry);
    /* Dealing all the entries again is paid for by the pushes that called for it. */
    if (++wheel->crowding > wheel_count(wheel) / 2 + BUCKETS)
        wheel_sweep(wheel, NULL, NULL);
}

static unsigned first_bucket(const Wheel *wheel) {
    unsigned word = 0;
    while (!wheel->buckets->used[word])
        word++;
    return word * 64 + (unsigned)__builtin_ctzll(wheel->buckets->used[word]);
}

/* Adds a bucket, whose times run from `first` to `last`, to the sorted list. Its entries are counted into narrow bins,
 * which leaves few out of order. False, with nothing added, if they are too many or too bunched for that. */
static bool add_in_order(Queue *sorted, const Queue *bucket, int64_t first, int64_t last) {
    const QueueEntry *entries = bucket->items;
    size_t count = bucket->count;
    if (first == last) {
        for (size_t i = 0; i < count; i++)
            LIST_ADD(*sorted) = entries[i];
        return true;
    }
    if (count > MOST_TO_SORT)
        return false;
    uint64_t base = biased(first), span = biased(last) - base;
    unsigned shift = 0;
    while (span >> shift >= BINS_PER_ENTRY * count)
        shift++;
    size_t bins = (span >> shift) + 1;
    uint16_t places[BINS_PER_ENTRY * MOST_TO_SORT];
    memset(places, 0, bins * sizeof *places);
    for (size_t i = 0; i < count; i++)
        if (++places[(biased(entries[i].key) - base) >> shift] > MOST_IN_A_BIN && shift)
            return false;
    for (size_t bin = 0, before = 0; bin < bins; bin++) {
        size_t own = places[bin];
        places[bin] = (uint16_t)before;
        before += own;
    }

    while (sorted->capacity < sorted->count + count)
        sorted->items = memory_grow(sorted->items, &sorted->capacity, sizeof *sorted->items);
    QueueEntry *added = sorted->items + sorted->count;
    sorted->count += count;
    for (size_t i = 0; i < count; i++)
        added[places[(biased(entries[i].key) - base) >> shift]++] = entries[i];
    for (size_t i = 1; i < count; i++) {
        for (size_t at = i; at > 0 && added[at - 1].key > added[at].key; at--) {
            QueueEntry earlier = added[at];
            added[at] = added[at - 1];
            added[at - 1] = earlier;
        }
    }
    return true;
}

void wheel_refill(Wheel *wheel) {
    /* A longer list lets its reader look ahead, but sends more of the new entries to the heap. */
    enum { LONG_ENOUGH = 64, SHARE_OF_ALL = 16 };
    deal_unsorted(wheel);
    Queue *sorted = &wheel->sorted;
    sorted->count = wheel->taken = 0;
    while (sorted->count < LONG_ENOUGH && sorted->count * SHARE_OF_ALL < wheel->far_count) {
        Queue *bucket = claim_bucket(wheel, first_bucket(wheel));
        int64_t first = INT64_MAX, last = INT64_MIN;
        for (size_t i = 0; i < bucket->count; i++) {
            first = bucket->items[i].key < first ? bucket->items[i].key : first;
            last = bucket->items[i].key > last ? bucket->items[i].key : last;
        }
        /* The lower levels are empty, so the base may move anywhere within this bucket. */
        wheel->base = biased(first);
        if (add_in_order(sorted, bucket, first, last)) {
            wheel->horizon = last + 1;
            wheel->far_count -= bucket->count;
        } else {
            wheel->horizon = first;
            for (size_t i = 0; i < bucket->count; i++)
                put_in_bucket(wheel, bucket->items[i]);
        }
        release_bucket(bucket);
    }
    if (!wheel->far_count)
        wheel->horizon = INT64_MAX;
}

#include "kernel/schedule/wheel.h"

enum { LEVELS = 8, DIGITS = 256, BUCKETS = LEVELS * DIGITS, SMALL_BUCKET = 16, KEPT_CAPACITY = 2048 };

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

void wheel_refill(Wheel *wheel, void (*arriving)(void *context, QueueEntry entry), void *context) {
    deal_unsorted(wheel);
    while (wheel_is_low(wheel)) {
        Queue *bucket = claim_bucket(wheel, first_bucket(wheel));
        int64_t first = INT64_MAX, last = INT64_MIN;
        for (size_t i = 0; i < bucket->count; i++) {
            first = bucket->items[i].key < first ? bucket->items[i].key : first;
            last = bucket->items[i].key > last ? bucket->items[i].key : last;
        }
        /* The lower levels are empty, so the base may move anywhere within this bucket. */
        wheel->base = biased(first);
        if (bucket->count <= SMALL_BUCKET || first == last) {
            wheel->horizon = last + 1;
            wheel->far_count -= bucket->count;
            for (size_t i = 0; i < bucket->count; i++) {
                queue_push(&wheel->near, bucket->items[i]);
                arriving(context, bucket->items[i]);
            }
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

/* `at-least` and `at-most`: how ranked bounds narrow an interval, and move a value into it. Nothing here knows of
 * CLIPS, or of how the bounds were arrived at. */
#ifndef EXPERT_BOUNDS_H
#define EXPERT_BOUNDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t output;
    uint32_t firing; /* that stated it */
    int rank;        /* its rule's salience */
    bool is_upper;
    double value;
} RankedBound;

typedef enum {
    BOUNDS_GIVE_VALUE,
    BOUNDS_LEAVE_OPEN, /* there is no value to move, and the interval is more than a point */
    BOUNDS_CONFLICT,   /* two of one rank exclude each other */
} BoundsResult;

typedef struct {
    BoundsResult result;
    double value;                     /* NaN unless there is one */
    const RankedBound *held;          /* whose own number the value is; NULL if no bound made a difference */
    const RankedBound *lower, *upper; /* the ends of the interval, NULL where it is open; or the two in conflict */
} Settlement;

/* For sorting: by output, then from the highest rank down, then by firing. */
int bounds_compare(const void *first, const void *second);
/* Applies the sorted bounds of one output. `wanted` is its asserted value or its default, or NaN. */
Settlement bounds_settle(const RankedBound *bounds, size_t count, double wanted);

static inline bool bound_excludes(const RankedBound *bound, double value) {
    return bound->is_upper ? value > bound->value : value < bound->value;
}

#endif

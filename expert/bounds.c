#include "expert/bounds.h"

#include <math.h>

/* Each end is the bound whose own number it is, which for a clipped bound is the one that clipped it. */
typedef struct {
    const RankedBound *low, *high;
} Ends;

static double low_of(Ends ends) { return ends.low ? ends.low->value : -INFINITY; }

static double high_of(Ends ends) { return ends.high ? ends.high->value : INFINITY; }

int bounds_compare(const void *first, const void *second) {
    const RankedBound *a = first, *b = second;
    if (a->output != b->output)
        return a->output < b->output ? -1 : 1;
    return a->rank != b->rank ? b->rank - a->rank : (a->firing > b->firing) - (a->firing < b->firing);
}

static const RankedBound *clipped(const RankedBound *bound, Ends above) {
    return bound->value > high_of(above) ? above.high : bound->value < low_of(above) ? above.low : bound;
}

/* A bound also holds against a lesser one, even where the wanted value needed no moving. */
static const RankedBound *find_holder(const RankedBound *bounds, size_t count, Ends ends, double wanted) {
    if (wanted < low_of(ends) || wanted > high_of(ends))
        return wanted < low_of(ends) ? ends.low : ends.high;
    for (size_t i = 0; i < count; i++)
        if (bound_excludes(&bounds[i], isnan(wanted) ? low_of(ends) : wanted))
            return bounds[i].is_upper ? ends.low : ends.high;
    if (!isnan(wanted))
        return NULL;
    return ends.low < ends.high ? ends.low : ends.high;
}

Settlement bounds_settle(const RankedBound *bounds, size_t count, double wanted) {
    Ends ends = {0}, above = {0}, stated = {0};
    for (const RankedBound *bound = bounds; bound < bounds + count; bound++) {
        if (bound > bounds && bound->rank != bound[-1].rank)
            above = ends;
        const RankedBound *end = clipped(bound, above);
        if (bound->is_upper && end->value < high_of(ends)) {
            ends.high = end;
            stated.high = bound;
        } else if (!bound->is_upper && end->value > low_of(ends)) {
            ends.low = end;
            stated.low = bound;
        }
        if (low_of(ends) > high_of(ends))
            return (Settlement){BOUNDS_CONFLICT, NAN, NULL, stated.low, stated.high};
    }
    if (isnan(wanted) && low_of(ends) < high_of(ends))
        return (Settlement){BOUNDS_LEAVE_OPEN, NAN, NULL, ends.low, ends.high};
    const RankedBound *held = find_holder(bounds, count, ends, wanted);
    return (Settlement){BOUNDS_GIVE_VALUE, held ? held->value : wanted, held, ends.low, ends.high};
}

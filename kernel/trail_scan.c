#include "kernel/trail_scan.h"

#include <math.h>

#include "kernel/memory.h"
#include "kernel/sorted_window.h"

/* A value, and for how long it held. */
typedef struct {
    double value;
    Time length;
} Stretch;

typedef struct {
    TrailKind kind;
    Recollection past;
    long double total;
    Stretch *stretches; /* of a percentile */
    size_t count;
} Scan;

static void take(Scan *scan, double value, Time from, Time until) {
    Recollection *past = &scan->past;
    if (isnan(value) && past->hole == TIME_NEVER)
        past->hole = from;
    if (past->empty)
        *past = (Recollection){.value = value, .from = from, .steady = true, .level = value, .hole = past->hole};
    past->steady &= value == past->level;
    if (scan->kind == TRAIL_TOTAL)
        scan->total += (long double)value * (until - from);
    else if (scan->stretches)
        scan->stretches[scan->count++] = (Stretch){value, until - from};
    else if (scan->kind == TRAIL_LOWEST ? value < past->value : value > past->value)
        past->value = value;
}

static void swap(Stretch *a, Stretch *b) {
    Stretch kept = *a;
    *a = *b;
    *b = kept;
}

/* The least value at or below which `needed` of the time is spent. Quickselect, with pivots that no order of the
 * values can make bad. */
static double select_value(Stretch *stretches, size_t count, Time needed) {
    for (uint64_t chance = 1;;) {
        chance = chance * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
        double pivot = stretches[(chance >> 16) % count].value;
        size_t lower = 0, higher = count;
        Time below = 0, equal = 0;
        for (size_t i = 0; i < higher;) {
            if (stretches[i].value > pivot) {
                swap(&stretches[i], &stretches[--higher]);
            } else if (stretches[i].value < pivot) {
                below += stretches[i].length;
                swap(&stretches[i++], &stretches[lower++]);
            } else {
                equal += stretches[i++].length;
            }
        }
        if (lower && needed <= below) {
            count = lower;
        } else if (higher < count && needed > below + equal) {
            needed -= below + equal;
            stretches += higher;
            count -= higher;
        } else {
            return pivot;
        }
    }
}

static Time earlier(Time a, Time b) { return a < b ? a : b; }
static Time later(Time a, Time b) { return a > b ? a : b; }

static Time time_needed(const TrailSpan *span, Time from) {
    const double rounding = 1e-14; /* 70 % of ten days is seven, though 0.7 is not exact */
    return (Time)ceil(span->share * (double)(span->until - from) * (1 - rounding));
}

/* False where the marks must be gone through: if they are few, or the span has a lead or a hole. */
static bool read_sorted(TrailState *state, const TrailSpan *span, size_t first, size_t last, Recollection *past) {
    enum { WORTH_SORTING = 64 };
    if (!span->moves_on || last - first < WORTH_SORTING || state->lapse < span->until)
        return false;
    Time from = later(trail_mark(state, first)->time, span->from);
    if (from > later(span->from, span->lead_from) && !isnan(span->lead))
        return false;
    double value = sorted_window_select(state, first, last, from, span->until, time_needed(span, from));
    *past = (Recollection){.value = value + 0.0, .from = from, .hole = TIME_NEVER}; /* -0 and 0 are one value */
    return !isnan(value);
}

Recollection trail_scan(const Trail *trail, TrailState *state, const TrailSpan *span) {
    Scan scan = {trail->kind, .past = {.empty = true, .hole = TIME_NEVER}};
    size_t first = trail_find_mark(state, span->from), last = trail_find_mark(state, span->until);
    Recollection past;
    if (trail->kind == TRAIL_PERCENTILE && read_sorted(state, span, first, last, &past))
        return past;
    if (trail->kind == TRAIL_PERCENTILE)
        scan.stretches = memory_new(last - first + 3, sizeof(Stretch));
    Time lead_from = later(span->from, span->lead_from);
    Time lead_until = state->count ? earlier(trail_mark(state, 0)->time, span->until) : span->until;
    if (!isnan(span->lead) && lead_from < lead_until)
        take(&scan, span->lead, lead_from, lead_until);
    for (size_t i = first; i <= last && state->count; i++) {
        const Mark *mark = trail_mark(state, i);
        Time from = later(mark->time, span->from), until = i < last ? trail_mark(state, i + 1)->time : span->until;
        bool is_extreme = trail->kind == TRAIL_LOWEST || trail->kind == TRAIL_HIGHEST;
        if (from < until ||
            (is_extreme && span->takes_last_instant && i == last && mark->time == until && !isnan(mark->value)))
            take(&scan, mark->value, from, until);
    }
    past = scan.past;
    if (state->count && state->lapse < span->until && span->from < span->until)
        past.hole = earlier(past.hole, later(state->lapse, span->from));
    if (!past.empty && past.hole == TIME_NEVER && trail->kind == TRAIL_TOTAL) {
        past.level = past.steady ? past.level : (double)(scan.total / (span->until - past.from));
        past.value = past.level * (double)(span->until - past.from);
        past.steady = true;
    } else if (!past.empty && past.hole == TIME_NEVER && scan.stretches) {
        past.value = select_value(scan.stretches, scan.count, time_needed(span, past.from)) + 0.0;
    }
    free(scan.stretches);
    return past;
}

double trail_last_value(const TrailState *state, Time time) {
    for (size_t i = state->count ? trail_find_mark(state, time) + 1 : 0; i-- > 0;)
        if (trail_mark(state, i)->time <= time && !isnan(trail_mark(state, i)->value))
            return trail_mark(state, i)->value;
    return NAN;
}

Recollection trail_counted_back(const Trail *trail, const TrailState *state, Time time) {
    size_t count = state->count && trail_mark(state, 0)->time <= time ? trail_find_mark(state, time) + 1 : 0;
    if (count < trail->depth)
        return (Recollection){.empty = true, .hole = TIME_NEVER};
    const Mark *mark = trail_mark(state, count - trail->depth);
    return (Recollection){.value = mark->value, .from = mark->time, .hole = TIME_NEVER};
}

Time trail_period_begin(const Trail *trail, Time time) {
    return time_add(trail->per_from, trail->per, time_first_tick(trail->per_from, trail->per, time + 1) - 1);
}

/* The marks that stand for marks `first` to `last`, which are all that lie inside the period after its first instant.
 * The last of them stays, since it holds on into the next period. Gives their number, or 0 to keep them all. */
static size_t fold_period(const Trail *trail, TrailState *state, size_t first, size_t last, Mark *folded) {
    enum { FEW = 4 };
    if (last - first < FEW || first == 0)
        return 0;
    Time begin = trail_period_begin(trail, trail_mark(state, first)->time);
    Time end = time_add(trail->per_from, trail->per, time_first_tick(trail->per_from, trail->per, begin + 1));
    if (trail->kind == TRAIL_AGO) { /* of which the last may be a lapse */
        folded[0] = *trail_mark(state, last - 1);
        folded[1] = *trail_mark(state, last);
        return 2;
    }
    Recollection past = trail_scan(trail, state, &(TrailSpan){begin, end, .lead = NAN});
    if (past.hole != TIME_NEVER || past.from != begin)
        return 0;
    if (trail->kind != TRAIL_TOTAL) {
        folded[0] = (Mark){.time = trail_mark(state, first)->time, .value = past.value};
        folded[1] = *trail_mark(state, last);
        return 2;
    }
    /* A mark that another follows at the same time holds for no time. */
    folded[0] = (Mark){.time = begin, .value = past.level};
    folded[1] = (Mark){.time = end, .value = trail_mark(state, last)->value};
    return 2;
}

void trail_fold(const Trail *trail, TrailState *state) {
    enum { WORTH_FOLDING = 64 };
    if (state->count < WORTH_FOLDING || trail->kind == TRAIL_PERCENTILE || !duration_is_zero(trail->length))
        return;
    Mark *marks = memory_new(2 * state->capacity, sizeof *marks);
    Time newest = trail_mark(state, state->count - 1)->time;
    size_t count = 0;
    for (size_t first = 0, last = 0; first < state->count; first = ++last) {
        /* A mark at a period's first instant, or before the first period, stands alone. */
        Time time = trail_mark(state, first)->time;
        Time end = time_add(trail->per_from, trail->per, time_first_tick(trail->per_from, trail->per, time));
        while (last + 1 < state->count && trail_mark(state, last + 1)->time < end)
            last++;
        size_t folded =
            end < newest && end > trail->per_from ? fold_period(trail, state, first, last, marks + count) : 0;
        for (size_t i = first; !folded && i <= last; i++)
            marks[count++] = *trail_mark(state, i);
        count += folded;
    }
    free(state->ring);
    /* With half of the ring free, folding takes no more time than adding does. */
    state->capacity *= count > state->capacity / 2 ? 2 : 1;
    state->ring = marks;
    state->count = count;
    state->head = state->split = 0;
}

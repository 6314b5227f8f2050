/* A treap has a node for each value, with the time for which it held. Times are whole numbers, so nothing drifts. */
#include "kernel/sorted_window.h"

#include <math.h>
#include <string.h>

#include "kernel/memory.h"

typedef struct ValueNode {
    double value;
    Time length, total; /* its own, and that with all the nodes under it */
    uint64_t priority;
    struct ValueNode *sides[2]; /* the lower values, and the higher */
} ValueNode;

typedef struct {
    double value;
    Time from, until;
} HeldValue;

typedef struct SortedWindow {
    ValueNode *root;
    uint64_t chance;
    LIST(HeldValue) held; /* from `oldest` on, what the treap has */
    size_t oldest;
} SortedWindow;

static Time total_of(const ValueNode *node) { return node ? node->total : 0; }

static ValueNode *sum_up(ValueNode *node) {
    node->total = node->length + total_of(node->sides[0]) + total_of(node->sides[1]);
    return node;
}

static ValueNode *join(ValueNode *lower, ValueNode *higher) {
    if (!lower || !higher)
        return lower ? lower : higher;
    if (lower->priority > higher->priority) {
        lower->sides[1] = join(lower->sides[1], higher);
        return sum_up(lower);
    }
    higher->sides[0] = join(lower, higher->sides[0]);
    return sum_up(higher);
}

/* Gives what stands in the node's place afterwards. A negative length takes time away. */
static ValueNode *add_under(SortedWindow *window, ValueNode *node, double value, Time length) {
    if (!node) {
        window->chance = window->chance * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
        node = memory_new(1, sizeof *node);
        *node = (ValueNode){value, .priority = window->chance};
    }
    if (value == node->value) {
        node->length += length;
        if (node->length)
            return sum_up(node);
        ValueNode *rest = join(node->sides[0], node->sides[1]);
        free(node);
        return rest;
    }
    bool side = value > node->value;
    ValueNode *child = node->sides[side] = add_under(window, node->sides[side], value, length);
    if (!child || child->priority <= node->priority)
        return sum_up(node);
    node->sides[side] = child->sides[!side];
    child->sides[!side] = sum_up(node);
    return sum_up(child);
}

static void add_time(SortedWindow *window, double value, Time length) {
    if (length)
        window->root = add_under(window, window->root, value, length);
}

static void drop_before(SortedWindow *window, Time time) {
    HeldValue *held = window->held.items;
    for (; window->oldest < window->held.count && held[window->oldest].from < time; window->oldest++)
        add_time(window, held[window->oldest].value, held[window->oldest].from - held[window->oldest].until);
    if (window->oldest > window->held.count / 2) {
        window->held.count -= window->oldest;
        memmove(held, held + window->oldest, window->held.count * sizeof *held);
        window->oldest = 0;
    }
}

/* Has it hold the marks from `begin` up to, but not with, `end`. False at a hole. */
static bool move_to(SortedWindow *window, const TrailState *state, size_t begin, size_t end) {
    Time from = trail_mark(state, begin)->time;
    /* A length in months may reach further back than it did before. */
    bool goes_back =
        window->held.count && (window->held.items[window->oldest].from > from ||
                               window->held.items[window->held.count - 1].until > trail_mark(state, end)->time);
    drop_before(window, goes_back ? TIME_NEVER : from);
    if (window->held.count)
        begin = trail_find_mark(state, window->held.items[window->held.count - 1].until);
    for (size_t i = begin; i < end; i++) {
        HeldValue next = {trail_mark(state, i)->value, trail_mark(state, i)->time, trail_mark(state, i + 1)->time};
        if (isnan(next.value))
            return false;
        add_time(window, next.value, next.until - next.from);
        LIST_ADD(window->held) = next;
    }
    return true;
}

static double find_value(const ValueNode *node, Time needed) {
    for (;;) {
        Time below = total_of(node->sides[0]);
        if (node->sides[0] && needed <= below) {
            node = node->sides[0];
        } else if (node->sides[1] && needed > below + node->length) {
            needed -= below + node->length;
            node = node->sides[1];
        } else {
            return node->value;
        }
    }
}

double sorted_window_select(TrailState *state, size_t first, size_t last, Time from, Time until, Time needed) {
    SortedWindow *window = state->sorted = state->sorted ? state->sorted : memory_new(1, sizeof *window);
    double oldest = trail_mark(state, first)->value, newest = trail_mark(state, last)->value;
    Time oldest_length = trail_mark(state, first + 1)->time - from,
         newest_length = until - trail_mark(state, last)->time;
    if (isnan(oldest) || isnan(newest) || !move_to(window, state, first + 1, last))
        return NAN;
    add_time(window, oldest, oldest_length);
    add_time(window, newest, newest_length);
    double value = find_value(window->root, needed);
    add_time(window, oldest, -oldest_length);
    add_time(window, newest, -newest_length);
    return value;
}

void sorted_window_free(SortedWindow *window) {
    if (!window)
        return;
    drop_before(window, TIME_NEVER);
    free(window->held.items);
    free(window);
}

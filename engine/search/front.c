#include "engine/search/front.h"

#include <math.h>

enum { BROOD = 40, MOST_PARENTS = 50, MOST_KEPT = 1000, MOST_IDLE_GENERATIONS = 30 };

static double cost(const Aim *aim, const Design *design) { return aim->sign * design->figures[aim->figure]; }

static bool is_as_good(const Front *front, const Design *a, const Design *b) {
    for (const Aim *aim = front->aims; aim < front->aims + front->aim_count; aim++)
        if (cost(aim, a) > cost(aim, b))
            return false;
    return true;
}

/* Designs that tie are all kept, unless they differ in numbers that are not whole, of which there would be no end. */
static bool admit(Front *front, const Design *design, bool keeps_ties) {
    GPtrArray *designs = front->designs;
    for (guint i = 0; i < designs->len; i++) {
        const Design *other = designs->pdata[i];
        if (is_as_good(front, other, design) && (!is_as_good(front, design, other) || other == design ||
                                                 (!keeps_ties && other->situation == design->situation)))
            return false;
    }
    for (guint i = designs->len; i-- > 0;)
        if (is_as_good(front, design, designs->pdata[i]) && !is_as_good(front, designs->pdata[i], design))
            g_ptr_array_remove_index(designs, i);
    g_ptr_array_add(designs, (void *)design);
    return true;
}

static bool take(Front *front, const Search *search, guint first) {
    bool has_grown = false;
    for (guint i = first; i < search->designs->len; i++)
        if (search_merit(search, search->designs->pdata[i]).breach == 0)
            has_grown |= admit(front, search->designs->pdata[i], !search->smooth_count);
    return has_grown;
}

void front_take(Front *front, const Search *search, guint first) { take(front, search, first); }

static int compare_designs(const void *a, const void *b, void *context) {
    const Front *front = context;
    for (const Aim *aim = front->aims; aim < front->aims + front->aim_count; aim++) {
        double left = cost(aim, *(const Design *const *)a), right = cost(aim, *(const Design *const *)b);
        if (left != right)
            return left < right ? -1 : 1;
    }
    return 0;
}

void front_sort(Front *front) { g_ptr_array_sort_with_data(front->designs, compare_designs, front); }

/* The span of each aim over the front. The design that is best by it gets an infinite distance. */
static void find_spans(const Front *front, double *spans, double *distances) {
    const Design *const *designs = (const Design *const *)front->designs->pdata;
    for (uint32_t k = 0; k < front->aim_count; k++) {
        guint best = 0, worst = 0;
        for (guint i = 0; i < front->designs->len; i++) {
            best = cost(&front->aims[k], designs[i]) < cost(&front->aims[k], designs[best]) ? i : best;
            worst = cost(&front->aims[k], designs[i]) > cost(&front->aims[k], designs[worst]) ? i : worst;
        }
        spans[k] = cost(&front->aims[k], designs[worst]) - cost(&front->aims[k], designs[best]);
        distances[best] = INFINITY;
    }
}

static double squared_distance(const Front *front, const double *spans, const Design *a, const Design *b) {
    double sum = 0;
    for (uint32_t k = 0; k < front->aim_count; k++) {
        double apart = spans[k] > 0 ? (cost(&front->aims[k], a) - cost(&front->aims[k], b)) / spans[k] : 0;
        sum += apart * apart;
    }
    return sum;
}

/* It takes the ends, and then each time the design that is farthest from all that it has taken. */
void front_thin(Front *front, guint most) {
    GPtrArray *designs = front->designs;
    if (designs->len <= most)
        return;
    g_autofree double *spans = g_new(double, front->aim_count), *distances = g_new(double, designs->len);
    for (guint i = 0; i < designs->len; i++)
        distances[i] = G_MAXDOUBLE;
    find_spans(front, spans, distances);
    for (guint taken = 0; taken < most; taken++) {
        guint farthest = taken;
        for (guint i = taken; i < designs->len; i++)
            farthest = distances[i] > distances[farthest] ? i : farthest;
        void *design = designs->pdata[farthest];
        designs->pdata[farthest] = designs->pdata[taken];
        distances[farthest] = distances[taken];
        designs->pdata[taken] = design;
        for (guint i = taken + 1; i < designs->len; i++)
            if (isfinite(distances[i]))
                distances[i] = fmin(distances[i], squared_distance(front, spans, design, designs->pdata[i]));
    }
    g_ptr_array_set_size(designs, (gint)most);
}

static const double *pick_point(const GPtrArray *parents, GRand *chance) {
    return ((const Design *)parents->pdata[(guint)(g_rand_double(chance) * parents->len)])->point;
}

/* Half of the children move along the front, by the difference of two parents. The others leave it along one axis, by a
 * step of any size, which on a whole axis is at least 1. */
static void breed(const Search *search, const GPtrArray *parents, GRand *chance, double *child) {
    const double *base = pick_point(parents, chance), *from = pick_point(parents, chance),
                 *to = pick_point(parents, chance);
    bool leaves = from == to || g_rand_double(chance) < 0.5;
    double pull = leaves ? 0 : pow(10, -1.5 * g_rand_double(chance));
    for (uint32_t axis = 0; axis < search->dimension; axis++)
        child[axis] = base[axis] + pull * (to[axis] - from[axis]);
    if (!leaves)
        return;
    uint32_t axis = (uint32_t)(g_rand_double(chance) * search->dimension);
    const Varied *varied = search->axes[axis];
    double side = g_rand_double(chance) < 0.5 ? -1 : 1, value = varied_value(varied, base[axis]);
    child[axis] += side * pow(10, -2.5 * g_rand_double(chance));
    if (varied->is_whole && varied_value(varied, child[axis]) == value)
        child[axis] = varied_share(varied, CLAMP(value + side, varied->low, varied->high));
}

bool front_widen(Front *front, Search *search, uint32_t generations) {
    g_autofree double *points = g_new(double, (size_t)BROOD * search->dimension);
    const Design *children[BROOD];
    GRand *chance = search_chance(search, "front", 0);
    bool has_runs = true;
    uint32_t idle = 0;
    for (; generations && has_runs && front->designs->len && idle < MOST_IDLE_GENERATIONS; generations--) {
        g_autoptr(GPtrArray) parents = g_ptr_array_copy(front->designs, NULL, NULL);
        if (search->smooth_count)
            front_thin(&(Front){front->aims, front->aim_count, parents}, MOST_PARENTS);
        for (size_t i = 0; i < BROOD; i++)
            breed(search, parents, chance, points + i * search->dimension);
        guint first = search->designs->len;
        has_runs = search_try(search, points, BROOD, children);
        idle = search->status == SITU_OK && take(front, search, first) ? 0 : idle + 1;
        if (search->smooth_count && front->designs->len > 2 * MOST_KEPT)
            front_thin(front, MOST_KEPT);
    }
    g_rand_free(chance);
    return has_runs && (generations || search->smooth_count);
}

#include "engine/search/line.h"

#include <math.h>

#include "engine/search/squares.h"

enum { SCAN_STEPS = 256, SCAN_STEPS_WITH_REPLICATES = 32, MOST_HOLLOWS = 5 };
static const double GOLDEN_SHARE = 0.381966011250105;

/* The designs from `ends[0]` to `ends[1]` do equally well, as far as is known. Those at `walls` do worse, unless they
 * are the ends of the range. */
typedef struct {
    double walls[2], ends[2];
    Merit merit;
} Hollow;

static int compare_shares(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static int compare_hollows(const void *a, const void *b) {
    Merit left = ((const Hollow *)a)->merit, right = ((const Hollow *)b)->merit;
    return merit_is_better(right, left) - merit_is_better(left, right);
}

/* It takes at most half of the runs. The steps are a power of two, so a finer scan has the points of a coarser one. */
static GArray *list_shares(const Search *search) {
    uint64_t room = search_runs_left(search) / search->goal->replicates + search->designs->len;
    uint32_t steps = search->goal->replicates > 1 ? SCAN_STEPS_WITH_REPLICATES : SCAN_STEPS;
    while (steps > 1 && steps + 2 > room / 2)
        steps /= 2;
    GArray *shares = g_array_append_vals(g_array_new(false, false, sizeof(double)), search->own_point, 1);
    for (uint32_t i = 0; i <= steps; i++)
        g_array_append_vals(shares, &(double){(double)i / steps}, 1);
    g_array_sort(shares, compare_shares);
    return shares;
}

/* The deepest comes first. */
static GArray *find_hollows(const Search *search, const double *shares, const Design *const *designs, size_t count) {
    GArray *hollows = g_array_new(false, false, sizeof(Hollow));
    for (size_t first = 0, last = 0; first < count; first = ++last) {
        Merit merit = search_merit(search, designs[first]);
        while (last + 1 < count && !merit_is_better(merit, search_merit(search, designs[last + 1])) &&
               !merit_is_better(search_merit(search, designs[last + 1]), merit))
            last++;
        size_t before = first - (first > 0), after = last + (last + 1 < count);
        Hollow hollow = {{shares[before], shares[after]}, {shares[first], shares[last]}, merit};
        if (!merit_is_better(search_merit(search, designs[before]), merit) &&
            !merit_is_better(search_merit(search, designs[after]), merit))
            g_array_append_val(hollows, hollow);
    }
    g_array_sort(hollows, compare_hollows);
    return hollows;
}

/* By golden sections, until the walls are within this part of the value. */
static void close_in(Search *search, Hollow *hollow, double part) {
    for (;;) {
        int side = hollow->walls[1] - hollow->ends[1] > hollow->ends[0] - hollow->walls[0];
        double end = hollow->ends[side], gap = hollow->walls[side] - end, share = end + GOLDEN_SHARE * gap;
        const Design *design = fabs(gap) > axis_step(*search->axes, end, part) ? search_try_one(search, &share) : NULL;
        if (!design)
            return;
        Merit merit = search_merit(search, design);
        if (merit_is_better(merit, hollow->merit)) {
            hollow->walls[!side] = end;
            hollow->ends[0] = hollow->ends[1] = share;
            hollow->merit = merit;
        } else {
            (merit_is_better(hollow->merit, merit) ? hollow->walls : hollow->ends)[side] = share;
        }
    }
}

/* Two designs may also do equally well since they lie on either side of a better one. */
static void narrow(Search *search, Hollow *hollow, double part) {
    for (;;) {
        close_in(search, hollow, part);
        double middle = (hollow->ends[0] + hollow->ends[1]) / 2;
        const Design *design = search_try_one(search, &middle);
        if (!design || !merit_is_better(search_merit(search, design), hollow->merit))
            return;
        *hollow = (Hollow){{hollow->ends[0], hollow->ends[1]}, {middle, middle}, search_merit(search, design)};
    }
}

void search_line(Search *search) {
    g_autoptr(GArray) shares = list_shares(search);
    g_autofree const Design **designs = g_new(const Design *, shares->len);
    const double *points = (const double *)(void *)shares->data;
    if (!search_try_one(search, search->own_point) || !search_try(search, points, shares->len, designs))
        return;
    g_autoptr(GArray) hollows = find_hollows(search, points, designs, shares->len);
    /* An estimate over replicates is too rough to repay more digits. */
    bool is_rough = search->goal->replicates > 1;
    for (guint i = 0; i < MIN(hollows->len, MOST_HOLLOWS); i++)
        narrow(search, &g_array_index(hollows, Hollow, i), is_rough ? 1e-2 : 1e-6);
    g_array_sort(hollows, compare_hollows);
    narrow(search, &g_array_index(hollows, Hollow, 0), is_rough ? 1e-6 : 1e-10);
}

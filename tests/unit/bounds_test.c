/* Ranked bounds, held to the plain way of applying them: from the least important up, each with the last word. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>
#include <math.h>
#include <stdlib.h>

#include "expert/bounds.h"

enum { MOST_BOUNDS = 6, VALUES = 7 };

/* Of the sorted bounds, only the first `count` apply. */
static double clamp_upwards(const RankedBound *bounds, size_t count, double value) {
    while (count-- > 0)
        value = bound_excludes(&bounds[count], value) ? bounds[count].value : value;
    return value;
}

static bool has_conflict(const RankedBound *bounds, size_t count) {
    for (size_t first = 0, a = 0; a < count; a++) {
        first = bounds[a].rank == bounds[first].rank ? first : a;
        for (size_t b = first; b < count && bounds[b].rank == bounds[a].rank; b++)
            if (!bounds[a].is_upper && bounds[b].is_upper &&
                clamp_upwards(bounds, first, bounds[a].value) > clamp_upwards(bounds, first, bounds[b].value))
                return true;
    }
    return false;
}

static void check_value(const RankedBound *bounds, size_t count, double wanted, Settlement settled) {
    double value = clamp_upwards(bounds, count, isnan(wanted) ? -1 : wanted);
    bool overrules = value != wanted;
    for (size_t i = 0; i < count; i++)
        overrules |= bound_excludes(&bounds[i], value);
    assert_true(settled.value == value);
    assert_int_equal(settled.held != NULL, overrules);
    assert_true(!settled.held || settled.held->value == value);
}

static void random_bounds_agree_with_clamping(G_GNUC_UNUSED void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(19);
    int seen[3] = {0};
    for (int trial = 0; trial < 50000; trial++) {
        RankedBound bounds[MOST_BOUNDS];
        size_t count = (size_t)g_rand_int_range(random, 1, MOST_BOUNDS + 1);
        for (uint32_t i = 0; i < count; i++)
            bounds[i] = (RankedBound){0, i, g_rand_int_range(random, -2, 2), g_rand_boolean(random),
                                      g_rand_int_range(random, 0, VALUES)};
        qsort(bounds, count, sizeof *bounds, bounds_compare);
        double wanted = trial % 3 ? (double)g_rand_int_range(random, 0, VALUES) : NAN;
        bool is_open = isnan(wanted) && clamp_upwards(bounds, count, -1) != clamp_upwards(bounds, count, VALUES);
        BoundsResult expected = is_open ? BOUNDS_LEAVE_OPEN : BOUNDS_GIVE_VALUE;
        Settlement settled = bounds_settle(bounds, count, wanted);
        assert_int_equal(settled.result, has_conflict(bounds, count) ? BOUNDS_CONFLICT : expected);
        if (settled.result == BOUNDS_GIVE_VALUE)
            check_value(bounds, count, wanted, settled);
        seen[settled.result]++;
    }
    assert_true(seen[BOUNDS_GIVE_VALUE] && seen[BOUNDS_LEAVE_OPEN] && seen[BOUNDS_CONFLICT]);
}

static void the_bound_that_clips_another_is_the_one_that_holds(G_GNUC_UNUSED void **state) {
    const RankedBound bounds[] = {{0, 0, 30, true, 115}, {0, 1, 20, false, 150}};
    const double wanted[] = {20, 115, 130, NAN};
    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++)
        assert_ptr_equal(bounds_settle(bounds, 2, wanted[i]).held, &bounds[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_bounds_agree_with_clamping),
                                       cmocka_unit_test(the_bound_that_clips_another_is_the_one_that_holds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

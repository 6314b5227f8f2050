/* The points of the analyses fill the cube as evenly as they promise. */
#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "engine/analysis/designs.h"

static void a_hypercube_has_one_point_in_each_stratum(G_GNUC_UNUSED void **state) {
    static const uint32_t counts[] = {1, 2, 63, 64, 65, 1000};
    for (size_t k = 0; k < G_N_ELEMENTS(counts); k++) {
        g_autofree int *seen = g_new0(int, counts[k]);
        for (uint32_t i = 0; i < counts[k]; i++)
            assert_int_equal(seen[(size_t)(design_latin(k, i, counts[k]) * counts[k])]++, 0);
    }
}

static void every_order_of_a_shuffle_is_as_likely(G_GNUC_UNUSED void **state) {
    int seen[3][3] = {0};
    for (uint64_t key = 0; key < 3000; key++)
        seen[design_shuffle(key, 0, 3)][design_shuffle(key, 1, 3)]++;
    for (int first = 0; first < 3; first++)
        for (int second = 0; second < 3; second++)
            assert_in_range(seen[first][second], first == second ? 0 : 420, first == second ? 0 : 580);
}

/* The expected numbers are those of SciPy's qmc.Sobol. */
static void the_directions_are_those_of_joe_and_kuo(G_GNUC_UNUSED void **state) {
    static const uint32_t expected[][3] = {{0, 7, 16777216U},    {1, 9, 3233808384U},   {2, 20, 1751705600U},
                                           {9, 13, 2800484352U}, {100, 31, 692223879U}, {3666, 25, 3266415168U}};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        assert_int_equal(design_sobol_axis(expected[i][0]).directions[expected[i][1]], expected[i][2]);
}

static void scrambled_points_keep_one_in_each_box(G_GNUC_UNUSED void **state) {
    enum { BITS = 8, COUNT = 1 << BITS };
    SobolAxis x = design_sobol_axis(0), y = design_sobol_axis(1);
    for (int columns = 1; columns <= COUNT; columns *= 2) {
        int seen[COUNT] = {0}, rows = COUNT / columns;
        for (uint32_t i = 0; i < COUNT; i++) {
            int box = (int)(design_sobol(&x, 5, i) * columns) * rows + (int)(design_sobol(&y, 6, i) * rows);
            assert_int_equal(seen[box]++, 0);
        }
    }
    assert_true(design_sobol(&x, 5, 0) != design_sobol(&x, 6, 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hypercube_has_one_point_in_each_stratum),
        cmocka_unit_test(every_order_of_a_shuffle_is_as_likely),
        cmocka_unit_test(the_directions_are_those_of_joe_and_kuo),
        cmocka_unit_test(scrambled_points_keep_one_in_each_box),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The intervals over replicates: published values, and how often they cover the truth. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "engine/study/statistics.h"
#include "kernel/random.h"

enum { STUDIES = 1000, MOST_REPLICATES = 400, YEARS = 10 };

typedef enum { MEAN, SD, PERCENTILE, CONDITION, SHARE_OF_YEARS } Figure;

typedef struct {
    Figure figure;
    Distribution distribution;
    double parameters[2];
    uint32_t replicates;
    double percent, truth;
} Trial;

static Estimate estimate(const Trial *trial, uint64_t seed) {
    double values[MOST_REPLICATES];
    int draws = trial->figure == SHARE_OF_YEARS ? YEARS : 1;
    for (uint32_t i = 0; i < trial->replicates; i++) {
        Stream stream = {random_key(seed, i, "x"), 0, 0};
        double sum = 0;
        for (; stream.epoch < (uint64_t)draws; stream.epoch++)
            sum += random_draw(&stream, draw_operand(trial->distribution, DRAW_IN_ACTIVATION, 0), trial->parameters);
        values[i] = sum / draws;
    }
    statistics_sort(values, trial->replicates);
    if (trial->figure == SD)
        return statistics_sd(values, trial->replicates, trial->replicates);
    return statistics_join(values, trial->replicates, trial->replicates,
                           trial->figure == PERCENTILE ? trial->percent : NAN, trial->figure >= CONDITION);
}

/* The count's standard error is 7. A binomial interval errs on the safe side, since counts are whole. */
static void intervals_cover_the_truth_95_times_in_100(void **state) {
    (void)state;
    const Trial trials[] = {
        {MEAN, DRAW_NORMAL, {10, 3}, 3, 0, 10},
        {MEAN, DRAW_UNIFORM, {0, 100}, 20, 0, 50},
        {MEAN, DRAW_EXPONENTIAL, {4}, 200, 0, 4},
        {SD, DRAW_NORMAL, {10, 3}, 50, 0, 3},
        {SD, DRAW_GUMBEL, {0, 1}, 200, 0, M_PI / sqrt(6)},
        {PERCENTILE, DRAW_LOGNORMAL, {3, 2}, 15, 50, 3},
        {PERCENTILE, DRAW_EXPONENTIAL, {4}, 100, 95, 4 * log(20)},
        {PERCENTILE, DRAW_UNIFORM, {0, 1}, 100, 5, 0.05},
        {CONDITION, DRAW_CHANCE, {0.3}, 200, 0, 0.3},
        {CONDITION, DRAW_CHANCE, {0.02}, 400, 0, 0.02},
        {SHARE_OF_YEARS, DRAW_CHANCE, {0.2}, 30, 0, 0.2},
    };
    for (size_t t = 0; t < sizeof trials / sizeof *trials; t++) {
        int covered = 0;
        for (uint64_t seed = 0; seed < STUDIES; seed++) {
            Estimate found = estimate(&trials[t], seed + t * STUDIES);
            covered += found.low <= trials[t].truth && trials[t].truth <= found.high;
        }
        print_message("trial %zu: %d of %d\n", t, covered, STUDIES);
        assert_in_range(covered, 925, trials[t].figure >= CONDITION ? 985 : 975);
    }
}

static void intervals_agree_with_the_tables(void **state) {
    (void)state;
    assert_float_equal(statistics_mean((double[]){1, 3}, 2).high, 2 + 12.7062, 1e-4);
    assert_float_equal(statistics_mean((double[]){1, 2, 3, 4, 5}, 5).low, 3 - 2.776445 * sqrt(0.5), 1e-5);
    assert_float_equal(statistics_probability(0, 200).high, 1 - pow(0.025, 1.0 / 200), 1e-8);
    assert_float_equal(statistics_probability(5, 20).low, 0.086571, 1e-6);
    assert_float_equal(statistics_probability(5, 20).high, 0.491046, 1e-6);
}

static void too_few_values_bound_nothing(void **state) {
    (void)state;
    const double values[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    Estimate high = statistics_percentile(values, 10, 95);
    assert_true(isinf(high.high) && high.low > 7 && high.low < high.value);
    assert_int_equal(statistics_judge(high, 1000, true), LIMIT_UNSURE);
    assert_int_equal(statistics_judge(high, 5, true), LIMIT_PASSED);
    assert_int_equal(statistics_judge(high, 5, false), LIMIT_KEPT);
    assert_int_equal(statistics_judge(high, NAN, true), LIMIT_KEPT);
    assert_true(isnan(statistics_percentile(values, 10, 100).high));
    assert_int_equal(statistics_judge(statistics_mean(values, 1), 1, true), LIMIT_KEPT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_cover_the_truth_95_times_in_100),
        cmocka_unit_test(intervals_agree_with_the_tables),
        cmocka_unit_test(too_few_values_bound_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

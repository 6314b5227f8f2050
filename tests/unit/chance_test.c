/* Seeded runs against theory: each distribution's CDF, and queues with closed forms. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "kernel/random.h"
#include "tests/support/rig.h"

static double uniform_cdf(double x) { return (x - 2) / 3; }
static double normal_cdf(double x) { return erfc((10 - x) / (2 * M_SQRT2)) / 2; }
static double lognormal_cdf(double x) { return erfc(-log(x / 3) / (log(1.5) * M_SQRT2)) / 2; }
static double exponential_cdf(double x) { return -expm1(-x / 4); }
static double triangular_cdf(double x) { return x < 2 ? (x - 1) * (x - 1) / 5 : 1 - (6 - x) * (6 - x) / 20; }

static int compare_values(const void *a, const void *b) {
    return (((const Sample *)a)->value > ((const Sample *)b)->value) -
           (((const Sample *)a)->value < ((const Sample *)b)->value);
}

/* Kolmogorov's statistic, which exceeds 1.95 once in a thousand. */
static double misfit(const GArray *samples, double (*cdf)(double)) {
    g_autoptr(GArray) sorted = g_array_copy((GArray *)samples);
    g_array_sort(sorted, compare_values);
    double worst = 0, count = sorted->len;
    for (guint i = 0; i < sorted->len; i++) {
        double expected = cdf(g_array_index(sorted, Sample, i).value);
        worst = fmax(worst, fmax(expected - i / count, (i + 1) / count - expected));
    }
    return worst * sqrt(count);
}

static void each_distribution_follows_its_cdf(void **state) {
    (void)state;
    g_auto(Rig) rig = rig_open("situ: 1\ntime: {start: 2000-01-01, end: start + 30000 d}\nresources:\n"
                               "  u: {unit: m, every: 1d, formula: 'uniform(200 cm, 5 m)'}\n"
                               "  n: {unit: degC, every: 1d, formula: 'normal(10 degC, 2 K)'}\n"
                               "  l: {every: 1d, formula: 'lognormal(3, 1.5)'}\n"
                               "  e: {unit: h, every: 1d, formula: exponential(240 min)}\n"
                               "  t: {every: 1d, formula: 'triangular(1, 2, 6)'}\n"
                               "  wet: {values: flag, every: 1d, formula: chance(0.3)}\n"
                               "  both: {values: flag, formula: chance(0.3) and chance(0.5) and wet}\n"
                               "  wet_share: {formula: share(wet), at: [end - 1 d]}\n"
                               "  both_share: {formula: share(both), at: [end - 1 d]}\n",
                               NULL, (LoadOptions){0});
    assert_int_equal(rig_run(&rig), RUN_FINISHED);
    assert_true(misfit(rig_samples(&rig, "u"), uniform_cdf) < 1.95);
    assert_true(misfit(rig_samples(&rig, "n"), normal_cdf) < 1.95);
    assert_true(misfit(rig_samples(&rig, "l"), lognormal_cdf) < 1.95);
    assert_true(misfit(rig_samples(&rig, "e"), exponential_cdf) < 1.95);
    assert_true(misfit(rig_samples(&rig, "t"), triangular_cdf) < 1.95);
    assert_true(misfit(rig_samples(&rig, "l"), exponential_cdf) > 10);
    assert_float_equal(rig_last(&rig, "wet_share"), 0.3, 0.01);
    assert_float_equal(rig_last(&rig, "both_share"), 0.045, 0.005);
}

static void three_servers_agree_with_erlang(void **state) {
    (void)state;
    g_auto(Rig) rig =
        rig_open("situ: 1\ntime: {start: 2000-01-01, end: start + 200 d}\nrecord: [mean_*]\nresources:\n"
                 "  free: {shared: true, initial: 3}\n  queue: {shared: true, initial: 0}\n"
                 "  mean_queue: {formula: mean(queue), at: [end - 1 s]}\n"
                 "  mean_full: {formula: share(free == 0), at: [end - 1 s]}\nprocesses:\n"
                 "  door: {track: [{name: open, spawn: customer, wait: exponential(1 min), next: open}]}\n"
                 "  customer:\n    initiators: 0\n    track:\n      - formulas: {queue: queue + 1}\n"
                 "      - {until: free > 0, formulas: {free: free - 1, queue: queue - 1}, wait: exponential(2 min)}\n"
                 "      - formulas: {free: free + 1}\n",
                 NULL, (LoadOptions){0});
    assert_int_equal(rig_run(&rig), RUN_FINISHED);
    /* With a load of 2 on 3 servers, Erlang's C is 4/9 and the mean queue is C * 2 / (3 - 2). */
    assert_float_equal(rig_last(&rig, "mean_full"), 4.0 / 9, 0.01);
    assert_float_equal(rig_last(&rig, "mean_queue"), 8.0 / 9, 0.05);
}

static void machines_and_a_fitter_agree_with_the_finite_source_queue(void **state) {
    (void)state;
    g_auto(Rig) rig =
        rig_open("situ: 1\ntime: {start: 2000-01-01, end: start + 10000 d}\nrecord: [mean_*]\nresources:\n"
                 "  fitters: {shared: true, initial: 1}\n  down: {shared: true, initial: 0}\n"
                 "  mean_down: {formula: mean(down), at: [end - 1 s]}\n"
                 "  mean_idle: {formula: mean(fitters), at: [end - 1 s]}\nprocesses:\n"
                 "  machine:\n    initiators: 5\n    track:\n      - {name: work, wait: exponential(10 h)}\n"
                 "      - formulas: {down: down + 1}\n"
                 "      - {until: fitters > 0, formulas: {fitters: 0}, wait: exponential(2 h)}\n"
                 "      - {formulas: {fitters: 1, down: down - 1}, next: work}\n",
                 NULL, (LoadOptions){0});
    assert_int_equal(rig_run(&rig), RUN_FINISHED);
    double weight = 1, weights = 1, down = 0;
    for (int n = 1; n <= 5; n++) {
        weight *= (6 - n) * 0.2;
        weights += weight;
        down += n * weight;
    }
    assert_float_equal(rig_last(&rig, "mean_idle"), 1 / weights, 0.01);
    assert_float_equal(rig_last(&rig, "mean_down"), down / weights, 0.03);
}

static void a_drawn_constant_is_the_same_at_load_and_in_the_run(void **state) {
    (void)state;
    double days[2];
    for (uint32_t replicate = 0; replicate < 2; replicate++) {
        g_auto(Rig) rig = rig_open("situ: 1\ntime: {start: 2000-01-01, end: 2001-01-01}\nresources:\n"
                                   "  delay: {unit: d, value: 'uniform(1 d, 300 d)'}\n"
                                   "  seen: {unit: d, formula: time - start, at: [start + delay]}\n",
                                   NULL, (LoadOptions){.replicate = replicate});
        assert_true(rig.model->plan.bound_to_replicate);
        assert_int_equal(rig_run(&rig), RUN_FINISHED);
        days[replicate] = rig_last(&rig, "delay");
        assert_true(fabs(rig_last(&rig, "seen") - days[replicate]) < 1e-10);
    }
    assert_true(days[0] != days[1]);
}

static void draw_cache_changes_no_draw(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    DrawCache draw_cache = {0};
    Stream stream = {0};
    int foreseen = 0;
    for (int i = 0; i < 5000; i++) {
        int change = g_rand_int_range(random, 0, i < 2500 ? 40 : 1000);
        stream = (Stream){stream.key ^ (change == 0),
                          stream.epoch + (change == 1   ? 0
                                          : change == 2 ? 5
                                                        : 2),
                          change == 3};
        uint32_t operand = draw_operand(DRAW_EXPONENTIAL, DRAW_IN_ACTIVATION, change == 4);
        if (draw_cache_holds(&draw_cache, &stream, operand))
            foreseen++;
        else
            draw_cache_fill(&draw_cache, &stream, operand);
        assert_true(draw_cache_take(&draw_cache, 3) == random_draw(&stream, operand, (double[]){3}));
    }
    assert_true(foreseen > 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_distribution_follows_its_cdf),
        cmocka_unit_test(draw_cache_changes_no_draw),
        cmocka_unit_test(three_servers_agree_with_erlang),
        cmocka_unit_test(machines_and_a_fitter_agree_with_the_finite_source_queue),
        cmocka_unit_test(a_drawn_constant_is_the_same_at_load_and_in_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

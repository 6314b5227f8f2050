/* Quantile functions against closed forms, uniform numbers that are handed to a run, and correlations. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "kernel/draws.h"
#include "model/load.h"
#include "tests/support/rig.h"

#define HEAD "situ: 1\ntime: {start: 2000-01-01, end: 2001-01-01}\nresources:\n"

static double normal_cdf(double z) { return erfc(-z / M_SQRT2) / 2; }
static double half_gamma(double x) { return erf(sqrt(x / 3)); }
static double erlang(double x) { return 1 - exp(-x / 3) * (1 + x / 3); }
static double beta_2_5(double x) { return 1 - pow(1 - x, 5) * (1 + 5 * x); }
static double small_beta(double x) { return pow(x, 0.05); }
static double weibull(double x) { return -expm1(-pow(x / 8, 1.5)); }
static double gumbel(double x) { return exp(-exp((40 - x) / 10)); }
static double pert(double x) { return 1 - pow((10 - x) / 9, 5); }
static double loguniform(double x) { return (log10(x) + 2) / 4; }
static double cut(double x) {
    return (normal_cdf((x - 1) / 2) - normal_cdf(-0.5)) / (normal_cdf(1.5) - normal_cdf(-0.5));
}
static double far_tail(double x) { return 1 - normal_cdf(-x) / normal_cdf(-10); }
static double exponential(double x) { return -expm1(-x / 4); }
static double lognormal(double x) { return normal_cdf(log(x / 3) / log(2)); }

static void each_quantile_inverts_its_cdf(void **state) {
    (void)state;
    const struct {
        Distribution distribution;
        double parameters[4];
        double (*cdf)(double);
    } all[] = {{DRAW_GAMMA, {0.5, 3}, half_gamma},   {DRAW_GAMMA, {2, 3}, erlang},
               {DRAW_BETA, {2, 5}, beta_2_5},        {DRAW_BETA, {0.05, 1}, small_beta},
               {DRAW_WEIBULL, {1.5, 8}, weibull},    {DRAW_GUMBEL, {40, 10}, gumbel},
               {DRAW_PERT, {1, 1, 10}, pert},        {DRAW_LOGUNIFORM, {0.01, 100}, loguniform},
               {DRAW_CUT_NORMAL, {1, 2, 0, 4}, cut}, {DRAW_CUT_NORMAL, {0, 1, 10, 1000}, far_tail},
               {DRAW_NORMAL, {0, 1}, normal_cdf},    {DRAW_EXPONENTIAL, {4}, exponential},
               {DRAW_LOGNORMAL, {3, 2}, lognormal}};
    const double shares[] = {1e-9, 0.001, 0.1, 0.49, 0.5, 0.7, 0.999, 1 - 1e-9};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        for (size_t k = 0; k < G_N_ELEMENTS(shares); k++)
            assert_true(fabs(all[i].cdf(random_quantile(all[i].distribution, shares[k], all[i].parameters)) -
                             shares[k]) < 1e-12);
}

static void counts_change_where_their_cdf_does(void **state) {
    (void)state;
    for (const double *mean = (double[]){0.1, 4, 80, 600, 0}; *mean; mean++) {
        double term = exp(-*mean), through = term;
        for (int count = 0;; count++) {
            if (count)
                through += term *= *mean / count;
            if (through >= 0.9999)
                break;
            if (through < 1e-4)
                continue;
            assert_int_equal(random_quantile(DRAW_POISSON, through - 1e-9, mean), count);
            assert_int_equal(random_quantile(DRAW_POISSON, through + 1e-9, mean), count + 1);
        }
    }
    const double picks[] = {4, 5, 4, 1, 2, 0, 0, 2, 4};
    assert_int_equal(random_quantile(DRAW_PICK, 0.19, picks), 1);
    assert_int_equal(random_quantile(DRAW_PICK, 0.21, picks), 2);
    assert_int_equal(random_quantile(DRAW_PICK, 0.61, picks), 5);
}

static double first_value(const Model *model, RunOptions options, const char *path) {
    Run *run = run_new(&model->plan, &options);
    assert_int_equal(run_advance(run, TIME_NEVER), RUN_FINISHED);
    double value = run_read(run, plan_find_resource(&model->plan, path)).value;
    run_free(run);
    return value;
}

static void a_run_takes_the_uniforms_that_it_is_handed(void **state) {
    (void)state;
    g_auto(Rig) rig =
        rig_open(HEAD "  a: {value: 'uniform(0, 10) + 100 * uniform(0, 1)'}\n  b: {value: 2 * a}\n"
                      "  c: {value: 'normal(0, 1)'}\n  d: {unit: m, initial: exponential(2 m), rate: 0 m/s}\n",
                 NULL, (LoadOptions){0});
    assert_int_equal(rig.model->plan.draw_count, 4);
    RunOptions options = {.uniforms = (double[]){0.25, 0.5, NAN, 0.5}};
    assert_true(first_value(rig.model, options, "b") == 105);
    assert_true(first_value(rig.model, options, "c") == first_value(rig.model, (RunOptions){0}, "c"));
    assert_float_equal(first_value(rig.model, options, "d"), 2 * M_LN2, 1e-6);
}

#define SHAPED                                                                                                         \
    HEAD "  delay: {unit: d, value: 'uniform(0 d, 300 d)'}\n  other: {value: 'normal(0, 1)'}\n"                        \
         "  seen: {unit: d, formula: time - start, at: [start + delay]}\n"

static void a_draw_that_shapes_the_model_is_handed_or_correlated_too(void **state) {
    (void)state;
    g_auto(Rig) handed =
        rig_open(SHAPED, NULL, (LoadOptions){.draws = &(HandedDraw){"delay", 0, 0.25}, .draw_count = 1});
    assert_int_equal(rig_run(&handed), RUN_FINISHED);
    assert_true(rig_last(&handed, "delay") == 75 && rig_last(&handed, "seen") == 75);
    g_auto(Rig) rig = rig_open(SHAPED "  a: {value: 'uniform(0, 300)'}\n"
                                      "correlations: [[a, delay, -1]]\n",
                               NULL, (LoadOptions){.replicate = 3});
    assert_int_equal(rig_run(&rig), RUN_FINISHED);
    assert_true(fabs(rig_last(&rig, "seen") + rig_last(&rig, "a") - 300) < 1e-6);
    assert_true(fabs(rig_last(&rig, "seen") - rig_last(&rig, "delay")) < 1e-9);
}

enum { REPLICATES = 2500 };

/* About their mean, and scaled to a sum of squares of 1. Equal values share a rank. */
static void rank(const double *values, double *ranks) {
    double squares = 0;
    for (int i = 0; i < REPLICATES; i++) {
        int balance = 0;
        for (int k = 0; k < REPLICATES; k++)
            balance += (values[k] < values[i]) - (values[k] > values[i]);
        ranks[i] = balance;
        squares += ranks[i] * ranks[i];
    }
    for (int i = 0; i < REPLICATES; i++)
        ranks[i] /= sqrt(squares);
}

/* Within 3.5 standard errors. Were the ties of `d` and `e` ignored, their correlation would be 0.42. */
static void constants_have_their_rank_correlations(void **state) {
    (void)state;
    g_auto(Rig) rig = rig_open(HEAD "  a: {value: exponential(10)}\n  b: {value: 'gamma(2, 1)'}\n"
                                    "  c: {value: '1 / uniform(1, 2)'}\n  d: {values: flag, value: chance(0.3)}\n"
                                    "  e: {value: 'pick(5, 1, 1, 1, 3, 1)'}\n"
                                    "correlations: [[a, b, 0.6], [c, a, -0.5], [d, e, 0.6]]\n",
                               NULL, (LoadOptions){0});
    static double values[5][REPLICATES], ranks[5][REPLICATES];
    for (uint32_t i = 0; i < REPLICATES; i++) {
        Run *run = run_new(&rig.model->plan, &(RunOptions){.replicate = i});
        assert_int_equal(run_advance(run, TIME_NEVER), RUN_FINISHED);
        for (uint32_t id = 0; id < 5; id++)
            values[id][i] = run_read(run, id).value;
        run_free(run);
    }
    const double expected[5][5] = {{0}, {0.6}, {-0.5, 0}, {0}, {0, 0, 0, 0.6}};
    for (int id = 0; id < 5; id++) {
        rank(values[id], ranks[id]);
        for (int other = 0; other < id; other++) {
            double correlation = 0;
            for (int i = 0; i < REPLICATES; i++)
                correlation += ranks[id][i] * ranks[other][i];
            assert_float_equal(correlation, expected[id][other], expected[id][other] ? 0.05 : 0.07);
        }
    }
    double mean = 0;
    for (int i = 0; i < REPLICATES; i++)
        mean += values[1][i] / REPLICATES;
    assert_float_equal(mean, 2, 0.1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_quantile_inverts_its_cdf),
        cmocka_unit_test(counts_change_where_their_cdf_does),
        cmocka_unit_test(a_run_takes_the_uniforms_that_it_is_handed),
        cmocka_unit_test(a_draw_that_shapes_the_model_is_handed_or_correlated_too),
        cmocka_unit_test(constants_have_their_rank_correlations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

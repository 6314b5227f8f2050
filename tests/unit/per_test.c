/* Criteria with `per`, against the summaries that a model can make by itself, and across snapshots. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "kernel/snapshot/snapshot.h"
#include "tests/support/rig.h"

/* The criteria come in pairs that must agree. */
static const char model[] = "situ: 1\ntime: {start: 2020-01-01, end: 2021-02-10, step: 1d}\nrecord: none\nresources:\n"
                            "  x: {unit: mm/d, wait: exponential(5 h), formula: exponential(3 mm/d)}\n"
                            "  sum: {unit: mm, every: 1mo, formula: total(x)}\n"
                            "  top: {unit: mm/d, every: 1mo, formula: highest(x)}\n"
                            "  bottom: {unit: mm/d, every: 1mo, formula: lowest(x)}\n"
                            "  wet: {every: 1mo, formula: share(x > 4 mm/d)}\n"
                            "  high: {unit: mm/d, every: 1mo, formula: 'percentile(x, 80 %)'}\n"
                            "  late: {unit: mm/d, every: 1mo, formula: 'mean(x, 3d)'}\n"
                            "criteria:\n"
                            "  a: {value: total(x), per: 1mo, across: max}\n  a2: {value: highest(sum)}\n"
                            "  b: {value: total(x), per: 1mo}\n  b2: {value: sum, per: 1mo}\n"
                            "  c: {value: highest(x), per: 1mo}\n  c2: {value: top, per: 1mo}\n"
                            "  d: {value: lowest(x), per: 1mo}\n  d2: {value: mean(bottom), per: 1mo}\n"
                            "  e: {value: share(x > 4 mm/d), per: 1mo, across: min}\n  e2: {value: lowest(wet)}\n"
                            "  f: {value: 'percentile(x, 80 %)', per: 1mo}\n  f2: {value: high, per: 1mo}\n"
                            "  g: {value: 'mean(x, 3d)', per: 1mo}\n  g2: {value: late, per: 1mo}\n"
                            "  h: {value: x, per: 1mo}\n  h2: {value: 'ago(x, 1 us)', per: 1mo}\n"
                            "  i: {value: 'percentile(x, 80 %)'}\n  i2: {value: 'percentile(x, 80 %)', per: 2yr}\n";

enum { CRITERIA = 18 };

/* The run is saved and loaded again at every `stride`. Gives the size of its last snapshot. */
static size_t evaluate(const Model *loaded, Time stride, double *values) {
    const Plan *plan = &loaded->plan;
    Run *run = run_new(plan, &(RunOptions){0});
    size_t size = 0;
    for (Time until = plan->start + stride; run_advance(run, until) == RUN_REACHED; until += stride) {
        void *bytes = snapshot_save(run, &size);
        run_free(run);
        run = run_new(plan, &(RunOptions){0});
        assert_true(snapshot_load(run, bytes, size, NULL));
        free(bytes);
    }
    assert_true(run_close_periods(run));
    for (uint32_t i = 0; i < loaded->criterion_count; i++)
        assert_true(run_evaluate(run, &loaded->criteria[i].probe, &values[i]));
    run_free(run);
    return size;
}

static void periods_agree_with_summaries_however_the_run_is_cut(void **state) {
    (void)state;
    g_auto(Rig) rig = rig_open(model, NULL, (LoadOptions){0});
    assert_int_equal(rig.model->criterion_count, CRITERIA);
    double whole[CRITERIA], cut[CRITERIA];
    evaluate(rig.model, 1000 * TIME_DAY, whole);
    for (int i = 0; i < CRITERIA; i += 2)
        assert_true(whole[i] > 0 && fabs(whole[i] - whole[i + 1]) < 1e-12 * whole[i]);
    evaluate(rig.model, 17 * TIME_DAY, cut);
    assert_memory_equal(whole, cut, sizeof whole);
}

static void a_period_that_has_ended_leaves_few_marks(void **state) {
    (void)state;
    g_auto(Rig) rig = rig_open("situ: 1\ntime: {start: 2020-01-01, end: 2024-01-01}\nrecord: none\nresources:\n"
                               "  x: {every: 1h, formula: 'uniform(0, 1)'}\ncriteria:\n"
                               "  a: {value: mean(x) + highest(x) + x, per: 1mo}\n",
                               NULL, (LoadOptions){0});
    double value = 0;
    const size_t unfolded = (size_t)3 * 1400 * 24 * 2 * sizeof(double);
    assert_true(evaluate(rig.model, 1400 * TIME_DAY, &value) < unfolded / 10);
    assert_float_equal(value, 2, 0.15);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(periods_agree_with_summaries_however_the_run_is_cut),
        cmocka_unit_test(a_period_that_has_ended_leaves_few_marks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

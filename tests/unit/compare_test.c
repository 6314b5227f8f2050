/* situ_compare(), whose jobs are threads. tests/python/studies_test.py holds its ranking against the command's. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <glib.h>
#include <glib/gstdio.h>

#include "situ/situ.h"

static const char outlets[] = "situ: 1\n"
                              "time: {start: 2021-03-01, end: 2021-03-11}\n"
                              "resources:\n"
                              "  reserve: 0\n"
                              "  inflow: {every: 1d, formula: 'uniform(1, 2) + sqrt(outlet.size - reserve)'}\n"
                              "objects:\n"
                              "  outlet: {one_of: {wide: {resources: {size: 100}}, narrow: {resources: {size: 1}}}}\n"
                              "criteria:\n"
                              "  peak: {value: highest(inflow), nominal: 0, tolerance: 1, better: lower}\n";
static const char endless[] = "situ: 1\n"
                              "time: {start: 2000-01-01, end: 9000-01-01, step: 1 s}\n"
                              "resources:\n"
                              "  count: {initial: 0, formula: prev(count) + 1}\n"
                              "criteria:\n"
                              "  last: {value: count, nominal: 0, tolerance: 1}\n";

typedef struct {
    char *folder, *model, *store;
    situ_context *context;
    int stops;
} StudyFixture;

static int ask_to_stop(void *user, G_GNUC_UNUSED double done) { return ((StudyFixture *)user)->stops; }

static int set_up(void **state) {
    StudyFixture *fixture = *state = g_new0(StudyFixture, 1);
    fixture->folder = g_dir_make_tmp("situ-test-XXXXXX", NULL);
    fixture->model = g_build_filename(fixture->folder, "model.yaml", NULL);
    fixture->store = g_build_filename(fixture->folder, "study.gpkg", NULL);
    assert_true(g_file_set_contents(fixture->model, outlets, -1, NULL));
    return situ_context_new(&(situ_context_options){sizeof(situ_context_options), ask_to_stop, fixture},
                            &fixture->context);
}

static int tear_down(void **state) {
    StudyFixture *fixture = *state;
    situ_context_free(fixture->context);
    g_unlink(fixture->model);
    g_unlink(fixture->store);
    int status = g_rmdir(fixture->folder);
    g_free(fixture->folder);
    g_free(fixture->model);
    g_free(fixture->store);
    g_free(fixture);
    return status;
}

static situ_study *compare(const StudyFixture *fixture, situ_compare_options options, situ_status expected) {
    situ_study *study;
    options.size = sizeof options;
    if (situ_compare(fixture->context, fixture->model, &options, &study) != expected)
        fail_msg("the status is not %d: %s", expected, situ_messages());
    return study;
}

static void test_threads_and_stores_change_no_bit(void **state) {
    const StudyFixture *fixture = *state;
    situ_study *alone = compare(fixture, (situ_compare_options){.replicates = 12, .jobs = 1}, SITU_OK);
    situ_study_free(compare(fixture, (situ_compare_options){.replicates = 5, .store = fixture->store}, SITU_OK));
    situ_study *spread =
        compare(fixture, (situ_compare_options){.replicates = 12, .jobs = 4, .store = fixture->store}, SITU_OK);
    assert_non_null(strstr(situ_messages(), "has 10 of the 24 runs already"));
    for (size_t i = 0; i < 2; i++) {
        const situ_situation *one = situ_study_situation(alone, i), *other = situ_study_situation(spread, i);
        assert_string_equal(one->name, i ? "outlet=wide" : "outlet=narrow");
        assert_string_equal(other->name, one->name);
        assert_int_equal(one->rank, i + 1);
        assert_in_range(one->criteria->values[0], i ? 11 : 2, i ? 11 : 2);
        assert_memory_equal(one->criteria->values, other->criteria->values, sizeof(double));
        assert_memory_equal(&one->score, &other->score, sizeof(double));
        assert_int_equal(one->run, 0);
        assert_int_equal(other->run, 2 - i);
    }
    assert_null(situ_study_situation(alone, 2));
    situ_study_free(alone);
    situ_study_free(spread);
}

static void test_failed_runs_leave_a_study(void **state) {
    situ_compare_options options = {.settings = (const char *[]){"reserve=2", NULL}, .replicates = 3, .jobs = 2};
    situ_study *study = compare(*state, options, SITU_FAILED);
    const situ_situation *last = situ_study_situation(study, 1);
    assert_string_equal(last->name, "outlet=narrow");
    assert_int_equal(last->unfinished, 3);
    assert_true(isnan(last->score));
    assert_non_null(strstr(last->cause, "inflow"));
    situ_study_free(study);
}

static void test_bad_input_leaves_nothing(void **state) {
    const StudyFixture *fixture = *state;
    situ_compare_options options = {.choices = (const char *[]){"outlet=none", NULL}, .store = fixture->store};
    assert_null(compare(fixture, options, SITU_BAD_INPUT));
    assert_false(g_file_test(fixture->store, G_FILE_TEST_EXISTS));
    assert_null(compare(fixture, (situ_compare_options){.jobs = 5000}, SITU_BAD_INPUT));
    assert_non_null(strstr(situ_messages(), "'jobs' can be at most"));
}

static void test_the_caller_stops_a_study(void **state) {
    StudyFixture *fixture = *state;
    assert_true(g_file_set_contents(fixture->model, endless, -1, NULL));
    fixture->stops = 1;
    assert_null(compare(fixture, (situ_compare_options){.replicates = 3, .jobs = 2}, SITU_INTERRUPTED));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_threads_and_stores_change_no_bit, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_failed_runs_leave_a_study, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_bad_input_leaves_nothing, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_the_caller_stops_a_study, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The times of firings come back exactly, however they are spaced and wherever a branch cuts them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "db/store/firings.h"
#include "tests/support/store_fixture.h"

static bool take_times(void *times, const FiringChunk *chunk) {
    g_array_append_vals(times, chunk->times, (guint)chunk->count);
    return true;
}

static void expect_times(const StoreFixture *f, int64_t run, const Time *times, size_t count) {
    g_autoptr(GArray) read = g_array_new(false, false, sizeof(Time));
    assert_true(store_visit_firings(f->store, run, take_times, read));
    assert_int_equal(read->len, count);
    assert_memory_equal(read->data, times, count * sizeof *times);
    g_autoptr(GString) expected = g_string_new(NULL);
    char text[TIME_TEXT_SIZE];
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(expected, "%s;", time_format(times[i], text));
    g_autofree char *query = g_strdup_printf("SELECT time FROM firings WHERE run = %d ORDER BY time", (int)run);
    assert_string_equal(store_fixture_ask(f, f->path, query), expected->str);
}

/* They are even, repeated, far apart, close together, or just too far apart for some rows to be bits. */
static int draw_gap(GRand *random, int kind) {
    static const int least[] = {3, 0, 2, 1, 1}, most[] = {3, 3, 180, 3, 15};
    return g_rand_int_range(random, least[kind], most[kind] + 1);
}

static void times_are_exact(void **state) {
    enum { COUNT = 2 * FIRINGS_IN_A_CHUNK + 7 };
    static const Time units[] = {1, 6, TIME_SECOND, 35 * TIME_SECOND};
    StoreFixture *f = *state;
    g_autoptr(GRand) random = g_rand_new_with_seed(19);
    for (int trial = 0; trial < 20; trial++) {
        Time times[COUNT], now = 0;
        StoredRun branch = store_fixture_describe(f, f->store);
        branch.parent = store_fixture_add_run(f, f->store);
        Recorder *recorder = recorder_new(f->store, branch.parent, &f->plan);
        for (size_t i = 0; i < COUNT; i++) {
            times[i] = now += draw_gap(random, trial / 4) * units[trial % 4];
            recorder_note(recorder, 0, NOTE_FIRED, f->rules[0]);
            recorder_settled(recorder, now, NULL, 0);
        }
        assert_true(recorder_commit(recorder, &(Checkpoint){.reached = now + 1, .state = STATE_STOPPED}));
        recorder_free(recorder);
        expect_times(f, branch.parent, times, COUNT);

        size_t kept = (size_t)g_rand_int_range(random, 20, COUNT);
        while (times[kept - 1] == times[kept])
            kept--;
        branch.branched = times[kept];
        expect_times(f, store_branch_run(f->store, &branch, (UnitConverter){0}), times, kept);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(times_are_exact, store_fixture_setup, store_fixture_teardown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Windows and lags against sums worked out the slow way, and the calendar under them. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <glib.h>

#include "kernel/trail_scan.h"

enum { WRITES = 1500 };

typedef struct {
    Time times[WRITES + 1];
    double values[WRITES];
} Record;

static double slowly(TrailKind kind, const Record *record, int count, Time from, Time now) {
    double result = kind == TRAIL_TOTAL ? 0 : NAN;
    for (int i = 0; i < count; i++) {
        Time begin = MAX(record->times[i], from), end = i + 1 < count ? record->times[i + 1] : now;
        if (kind == TRAIL_AGO && record->times[i] <= from)
            result = record->values[i];
        else if (kind == TRAIL_TOTAL && end > begin)
            result += record->values[i] * (double)(end - begin);
        else if (kind != TRAIL_AGO && end > begin)
            result = (kind == TRAIL_LOWEST ? fmin : fmax)(result, record->values[i]);
    }
    return result;
}

static void assert_trail_agrees(Trail trail, GRand *random) {
    static Record record;
    TrailState state;
    Time since = record.times[0] = time_from_civil((Civil){.year = 2020, .month = 1, .day = 20});
    trail_open(&trail, &state, since);
    for (int i = 0; i < WRITES; i++) {
        record.values[i] = g_rand_int_range(random, -3, 4);
        trail_add(&trail, &state, record.times[i], record.values[i], TIME_NEVER);
        Time now = record.times[i + 1] = record.times[i] + g_rand_int_range(random, 1, 14) * TIME_HOUR;
        if (g_rand_int_range(random, 0, 3) == 0)
            continue;
        Recollection past =
            trail.kind == TRAIL_AGO ? trail_lag(&trail, &state, now) : trail_window(&trail, &state, now);
        double expected = slowly(trail.kind, &record, i + 1,
                                 trail_is_open_ended(&trail) ? since : time_add(now, trail.length, -1), now);
        assert_true(past.empty ? isnan(expected) : past.value == expected);
        if (trail_is_open_ended(&trail) && g_rand_int_range(random, 0, 9) == 0)
            trail_restart(&trail, &state, since = now);
    }
    assert_true(state.capacity <= 256);
    trail_close(&state);
}

static void windows_and_lags_agree_with_the_slow_way(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    const Duration lengths[] = {{5 * TIME_HOUR, 0}, {7 * TIME_DAY, 0}, {0, 1}, {0, 0}};
    for (int kind = TRAIL_TOTAL; kind <= TRAIL_AGO; kind++)
        for (size_t i = 0; i < G_N_ELEMENTS(lengths) - (kind == TRAIL_AGO); i++)
            assert_trail_agrees((Trail){kind, .length = lengths[i]}, random);
}

/* With ties, holes, and lengths in months, which may reach further back than they did the day before. */
static void a_moving_percentile_agrees_with_one_that_goes_through_its_window(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    const Duration lengths[] = {{25 * TIME_DAY, 0}, {0, 1}, {0, 0}};
    for (size_t k = 0; k < G_N_ELEMENTS(lengths); k++) {
        Trail trail = {TRAIL_PERCENTILE, .length = lengths[k]};
        TrailState past;
        Time now = time_from_civil((Civil){.year = 2020, .month = 1, .day = 20});
        trail_open(&trail, &past, now);
        for (int i = 0; i < WRITES; i++) {
            trail_add(&trail, &past, now, g_rand_int_range(random, -40, 40), i == WRITES / 2 ? now + 1 : TIME_NEVER);
            now += g_rand_int_range(random, 1, 9) * TIME_HOUR;
            TrailSpan span = {trail_is_open_ended(&trail) ? past.since : time_add(now, trail.length, -1), now,
                              .lead = NAN, .share = g_rand_int_range(random, 0, 21) / 20.0};
            Recollection slow = trail_scan(&trail, &past, &span);
            span.moves_on = true;
            Recollection quick = trail_scan(&trail, &past, &span);
            assert_true(quick.hole == slow.hole && quick.from == slow.from);
            assert_true(slow.hole != TIME_NEVER || quick.value == slow.value);
            if (trail_is_open_ended(&trail) && i % 200 == 0)
                trail_restart(&trail, &past, now);
        }
        assert_non_null(past.sorted);
        trail_close(&past);
    }
}

static void a_huge_pulse_leaves_no_residue(void **state) {
    (void)state;
    Trail trail = {TRAIL_TOTAL, .length = {10, 0}};
    TrailState past;
    trail_open(&trail, &past, 0);
    for (Time now = 0; now < 40; now++) {
        double total = trail_window(&trail, &past, now).value;
        assert_true(now < 14 || total == 15);
        trail_add(&trail, &past, now, now == 3 ? 1e300 : (double)(1 + now % 2), TIME_NEVER);
    }
    trail_close(&past);
}

static void a_hole_is_reported_for_as_long_as_it_is_in_the_window(void **state) {
    (void)state;
    Trail trail = {TRAIL_HIGHEST, .length = {10, 0}};
    TrailState past;
    trail_open(&trail, &past, 0);
    trail_add(&trail, &past, 0, 1, 4);
    assert_int_equal(trail_window(&trail, &past, 4).hole, TIME_NEVER);
    assert_int_equal(trail_window(&trail, &past, 5).hole, 4);
    trail_add(&trail, &past, 6, 2, TIME_NEVER);
    assert_int_equal(trail_window(&trail, &past, 15).hole, 5);
    assert_int_equal(trail_window(&trail, &past, 16).hole, TIME_NEVER);
    trail_close(&past);
}

static void the_calendar_agrees_with_glib(void **state) {
    (void)state;
    for (Time time = -719162 * TIME_DAY; time < 2932000 * TIME_DAY; time += 97 * TIME_DAY + 3661 * TIME_SECOND) {
        g_autoptr(GDateTime) expected = g_date_time_new_from_unix_utc(time / TIME_SECOND);
        g_autofree char *spelt = g_date_time_format(expected, "%0Y-%m-%dT%H:%M:%S");
        char text[TIME_TEXT_SIZE];
        Time read = 0;
        assert_true(g_str_has_suffix(time_format(time, text), spelt));
        assert_true(time_parse(text, 0, &read));
        assert_int_equal(read, time);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(windows_and_lags_agree_with_the_slow_way),
        cmocka_unit_test(a_moving_percentile_agrees_with_one_that_goes_through_its_window),
        cmocka_unit_test(a_huge_pulse_leaves_no_residue),
        cmocka_unit_test(a_hole_is_reported_for_as_long_as_it_is_in_the_window),
        cmocka_unit_test(the_calendar_agrees_with_glib),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

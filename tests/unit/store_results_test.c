/* Rows come back as they went in: through a cursor, through the view, and as CSV. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/store_fixture.h"
#include "workbench/cli/csv_writer.h"

#define FIRST_YEAR (-62135596800 * TIME_SECOND)

static double random_number(GRand *random) {
    double sign = g_rand_boolean(random) ? 1 : -1;
    switch (g_rand_int_range(random, 0, 5)) {
    case 0:
        return sign * g_rand_int_range(random, 0, 100000) / pow(10, g_rand_int_range(random, 0, 8));
    case 1:
        return sign * ldexp(1 + g_rand_double(random), g_rand_int_range(random, -1074, 1023));
    case 2:
        return nextafter(ldexp(1, g_rand_int_range(random, -12, 55)), sign * INFINITY);
    case 3:
        return g_rand_boolean(random) ? ldexp(sign, g_rand_int_range(random, -12, 55))
                                      : nextafter(pow(10, g_rand_int_range(random, -5, 17)), sign * INFINITY);
    default:
        return sign * pow(10, g_rand_double_range(random, -5, 17));
    }
}

static double random_value(GRand *random, uint32_t resource) {
    if (resource == FIXTURE_DATE)
        return round(g_rand_double_range(random, FIRST_YEAR, 3e18) / (g_rand_boolean(random) ? 1 : 1e6));
    return resource == FIXTURE_LEVEL ? random_number(random) : g_rand_boolean(random);
}

/* Within a few powers of two of `size`, with `bits` significant bits; or 0. */
static double random_like(GRand *random, double size, int bits) {
    double fraction = ldexp(floor(ldexp(g_rand_double_range(random, -1, 1), bits)), -bits);
    return g_rand_int_range(random, 0, 20) ? ldexp(fraction, ilogb(size ? size : 1) - g_rand_int_range(random, 0, 4))
                                           : 0;
}

/* Stretches of one step, of any size from a microsecond to centuries, with rows missing now and then. In some the
 * values stand still, and one of those is longer than any chunk. In others they are of like size. */
static void record_at_random(StoreFixture *f, GRand *random, GArray **written) {
    Recorder *recorder = recorder_new(f->store, store_fixture_add_run(f, f->store), &f->plan);
    Time now = f->plan.start;
    for (int stretch = 0; stretch < 40; stretch++) {
        Time step = (Time)pow(10, g_rand_double_range(random, 0, 10)) * (g_rand_boolean(random) ? 1 : 1000);
        bool is_level = stretch == 20 || g_rand_int_range(random, 0, 3) == 0;
        double level = random_number(random);
        int bits = g_rand_int_range(random, -20, 58);
        for (int left = stretch == 20 ? 5000 : g_rand_int_range(random, 1, 200); left; left--, now += step) {
            Row rows[FIXTURE_RESOURCES];
            size_t count = 0;
            for (uint32_t resource = 0; resource < FIXTURE_RESOURCES; resource++) {
                if (stretch == 20 ? resource != FIXTURE_LEVEL
                                  : g_rand_int_range(random, 0, resource == FIXTURE_LEVEL ? 100 : 3) == 0)
                    continue;
                StoredSample sample = {now,
                                       is_level && resource == FIXTURE_LEVEL ? level : random_value(random, resource)};
                if (!is_level && bits > 0 && resource == FIXTURE_LEVEL)
                    sample.value = random_like(random, level, bits);
                rows[count++] = (Row){resource, sample.value};
                g_array_append_val(written[resource], sample);
            }
            recorder_settled(recorder, now, rows, count);
        }
        now += g_rand_int_range(random, 0, 2) * (INT64_C(1) << 54) + g_rand_int_range(random, 0, 2);
        if (g_rand_int_range(random, 0, 5) == 0)
            assert_true(recorder_commit(recorder, &(Checkpoint){.reached = now}));
    }
    assert_true(recorder_commit(recorder, &(Checkpoint){.reached = now, .state = STATE_FINISHED}));
    recorder_free(recorder);
}

static void check_cursor(const Results *results, uint32_t resource, const GArray *written, guint first, size_t batch) {
    const StoredSample *expected = (const StoredSample *)written->data, *samples = NULL;
    Cursor *cursor = cursor_new(results, resource, first ? expected[first].time : TIME_NONE, batch);
    for (size_t count = 0; (count = cursor_read(cursor, &samples));)
        for (size_t i = 0; i < count; i++, first++)
            assert_true(first < written->len && samples[i].time == expected[first].time &&
                        samples[i].value == expected[first].value);
    assert_true(cursor_close(cursor));
    assert_int_equal(first, written->len);
}

static void check_covering_cursor(const Results *results, uint32_t resource, const GArray *written, guint wanted) {
    const StoredSample *expected = &g_array_index(written, StoredSample, wanted), *samples = NULL;
    Time before_next = expected[1].time - 1;
    StoredSample found = {TIME_NONE, 0};
    Cursor *cursor = cursor_new_covering(results, resource, before_next, 1);
    for (size_t count = 0; (count = cursor_read(cursor, &samples)) && samples->time <= before_next;) {
        assert_in_range(count, 1, 64);
        for (size_t i = 0; i < count && samples[i].time <= before_next; i++)
            found = samples[i];
    }
    assert_true(cursor_close(cursor) && found.time == expected->time && found.value == expected->value);
}

static void check_view(const StoreFixture *f, int64_t run, const Resource *resource, const GArray *written) {
    sqlite3 *db = NULL;
    sqlite3_stmt *row = NULL;
    char text[VALUE_TEXT_SIZE];
    sqlite3_open(f->path, &db);
    sqlite3_prepare_v2(db, "SELECT time, value, text FROM results WHERE run = ? AND resource = ?", -1, &row, NULL);
    sqlite3_bind_int64(row, 1, run);
    sqlite3_bind_text(row, 2, resource->path, -1, SQLITE_STATIC);
    for (guint i = 0; i < written->len; i++) {
        StoredSample sample = g_array_index(written, StoredSample, i);
        bool is_number = resource->type->kind == VALUE_NUMBER;
        assert_int_equal(sqlite3_step(row), SQLITE_ROW);
        assert_string_equal((const char *)sqlite3_column_text(row, 0), time_format(sample.time, text));
        assert_int_equal(sqlite3_column_type(row, is_number ? 2 : 1), SQLITE_NULL);
        if (is_number)
            assert_true(sqlite3_column_type(row, 1) == SQLITE_FLOAT && sqlite3_column_double(row, 1) == sample.value);
        else
            assert_string_equal((const char *)sqlite3_column_text(row, 2),
                                value_format(resource->type, sample.value, text));
    }
    assert_int_equal(sqlite3_step(row), SQLITE_DONE);
    assert_int_equal(sqlite3_stmt_status(row, SQLITE_STMTSTATUS_FULLSCAN_STEP, 0), 0);
    sqlite3_finalize(row);
    sqlite3_close(db);
}

static void random_rows_come_back(void **state) {
    StoreFixture *f = *state;
    for (guint32 seed = 1; seed <= 8; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        GArray *written[FIXTURE_RESOURCES];
        for (int i = 0; i < FIXTURE_RESOURCES; i++)
            written[i] = g_array_new(false, false, sizeof(StoredSample));
        f->plan.start = seed % 2 ? FIRST_YEAR : -TIME_DAY;
        record_at_random(f, random, written);
        Results results;
        assert_true(results_open(f->store, 0, f->arena, &results));
        for (uint32_t i = 0; i < FIXTURE_RESOURCES; i++) {
            check_cursor(&results, i, written[i], 0, 1000);
            check_cursor(&results, i, written[i], (guint)g_rand_int_range(random, 1, (gint32)written[i]->len), 1);
            for (guint wanted = seed; wanted + 1 < written[i]->len; wanted += 397)
                check_covering_cursor(&results, i, written[i], wanted);
            check_view(f, seed, &f->resources[i], written[i]);
            g_array_free(written[i], true);
        }
        assert_string_equal(store_fixture_ask(f, f->path, "SELECT max(count) FROM situ_chunks"), "4096;");
        assert_string_equal(
            store_fixture_ask(f, f->path, "SELECT count(*) > 5 FROM situ_chunks WHERE typeof(v2) = 'blob'"), "1;");
        /* The summary that was kept as the rows came is the one that they give when read back. */
        const char *sql = "SELECT resource, count, first_time, quote(mean), min, max, last, last_text FROM summary";
        const char *kept = store_fixture_ask(f, f->path, sql);
        assert_true(store_set_state(f->store, seed, STATE_FINISHED, NULL));
        assert_string_equal(store_fixture_ask(f, f->path, sql), kept);
    }
}

static void the_widest_numbers_come_back_from_digits(void **state) {
    StoreFixture *f = *state;
    const double edges[][2] = {
        {0x1.fffffffffffffp61, 1}, {0x1p62, 1}, {0x1p1023, 0x1p962}, {0x1p-1000, 0x1p-1022}, {0x1p-1000, 0x1p-1023}};
    for (size_t edge = 0; edge < G_N_ELEMENTS(edges); edge++) {
        int64_t run = store_fixture_add_run(f, f->store);
        Recorder *recorder = recorder_new(f->store, run, &f->plan);
        g_autoptr(GArray) written = g_array_new(false, false, sizeof(StoredSample));
        for (int i = 0; i < 100; i++) {
            StoredSample sample = {i, edges[edge][i % 2] * (i % 3 ? 1 : -1)};
            recorder_settled(recorder, i, &(Row){FIXTURE_LEVEL, sample.value}, 1);
            g_array_append_val(written, sample);
        }
        assert_true(recorder_commit(recorder, &(Checkpoint){.reached = 100, .state = STATE_FINISHED}));
        recorder_free(recorder);
        Results results;
        assert_true(results_open(f->store, run, f->arena, &results));
        check_cursor(&results, FIXTURE_LEVEL, written, 0, 1);
        check_view(f, run, &f->resources[FIXTURE_LEVEL], written);
    }
    assert_string_equal(store_fixture_ask(f, f->path, "SELECT run FROM situ_chunks WHERE typeof(v2) = 'blob'"),
                        "1;3;4;");
}

static void a_reader_sees_the_instants_that_were_there_when_it_began(void **state) {
    StoreFixture *f = *state;
    Recorder *recorder = recorder_new(f->store, store_fixture_add_run(f, f->store), &f->plan);
    assert_true(store_fixture_record_days(f, recorder, 0, 100, STATE_RUNNING));
    Store *reader = store_fixture_open(f->path, STORE_READ);
    Results results;
    assert_true(results_open(reader, 0, f->arena, &results));
    Cursor *cursor = cursor_new(&results, FIXTURE_LEVEL, TIME_NONE, 1);
    const StoredSample *samples = NULL;
    size_t total = cursor_read(cursor, &samples);
    assert_in_range(total, 1, 99);
    assert_true(store_fixture_record_days(f, recorder, 100, 200, STATE_FINISHED));
    for (size_t count = 0; (count = cursor_read(cursor, &samples));)
        total += count;
    assert_int_equal(total, 100);
    assert_true(cursor_close(cursor));
    store_close(reader);
    recorder_free(recorder);
}

static void the_summary_heeds_an_answer_that_came_late(void **state) {
    StoreFixture *f = *state;
    f->resources[FIXTURE_LEVEL].supply = SUPPLY_LASTING;
    Recorder *recorder = recorder_new(f->store, store_fixture_add_run(f, f->store), &f->plan);
    assert_true(store_fixture_record_days(f, recorder, 0, 1, STATE_RUNNING));
    assert_true(store_add_answers(f->store, 1, &(Answer){TIME_DAY, FIXTURE_LEVEL, 1, {12 * TIME_HOUR, 0}}, 1));
    assert_true(store_fixture_record_days(f, recorder, 1, 2, STATE_FINISHED));
    recorder_free(recorder);
    assert_string_equal(store_fixture_ask(f, f->path, "SELECT mean * 3 FROM summary WHERE name = 'level'"), "1.0;");
}

static void a_full_recorder_asks_for_attention(void **state) {
    StoreFixture *f = *state;
    RunMonitor monitor = {0};
    Recorder *recorder = recorder_new(f->store, store_fixture_add_run(f, f->store), &f->plan);
    recorder_alert(recorder, &monitor);
    Time now = 0;
    for (; !monitor.attention && now < 1000000; now++)
        recorder_settled(recorder, now, &(Row){FIXTURE_LEVEL, 1}, 1);
    assert_true(recorder_is_full(recorder));
    assert_true(recorder_commit(recorder, &(Checkpoint){.reached = now}));
    assert_false(recorder_is_full(recorder));
    recorder_free(recorder);
}

static void csv_spells_numbers_and_times_as_the_kernel_does(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) expected = g_string_new(NULL);
    char *got = NULL, time_text[TIME_TEXT_SIZE], text[VALUE_TEXT_SIZE];
    size_t size = 0;
    FILE *stream = open_memstream(&got, &size);
    Csv csv = csv_start(stream);
    Time time = -2000 * TIME_DAY;
    for (int i = 0; i < 200000; i++) {
        double number = random_number(random);
        time += g_rand_int_range(random, 0, 20000) * (TIME_SECOND / 2);
        csv_put_time(&csv, time, ',');
        csv_put_value(&csv, &(ValueType){0}, number, '\n');
        g_string_append_printf(expected, "%s,%s\n", time_format(time, time_text), value_format_number(number, text));
    }
    csv_put_text(&csv, "=1+1", ',');
    csv_put_text(&csv, "a \"b\", c", '\n');
    g_string_append(expected, "\"'=1+1\",\"a \"\"b\"\", c\"\n");
    csv_finish(&csv);
    fclose(stream);
    assert_int_equal(size, expected->len);
    assert_memory_equal(got, expected->str, size);
    free(got);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, store_fixture_setup, store_fixture_teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(random_rows_come_back),
        TEST(the_widest_numbers_come_back_from_digits),
        TEST(a_reader_sees_the_instants_that_were_there_when_it_began),
        TEST(the_summary_heeds_an_answer_that_came_late),
        TEST(a_full_recorder_asks_for_attention),
        cmocka_unit_test(csv_spells_numbers_and_times_as_the_kernel_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

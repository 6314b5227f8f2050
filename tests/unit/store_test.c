/* Runs and what belongs to them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/store_fixture.h"

#define ASK(sql) store_fixture_ask(f, f->path, sql)

static void record_days(StoreFixture *f, int64_t run, int from, int to, RunState state) {
    Recorder *recorder = recorder_new(f->store, run, &f->plan);
    assert_true(store_fixture_record_days(f, recorder, from, to, state));
    recorder_free(recorder);
}

static StoredRun read_run(StoreFixture *f, Store *store, int64_t number) {
    StoredRun run;
    assert_true(store_read_run(store, number, f->arena, &run));
    return run;
}

static void runs_of_one_model_share_its_description(void **state) {
    StoreFixture *f = *state;
    StoredRun run = store_fixture_describe(f, f->store);
    run.seed = UINT64_MAX;
    run.settings = (const char *[]){"b=2", "a=1", NULL};
    assert_int_equal(store_fixture_add_run(f, f->store), 1);
    assert_int_equal(store_add_run(f->store, &run), 2);
    StoredRun latest = read_run(f, f->store, 0);
    assert_true(latest.number == 2 && latest.seed == UINT64_MAX && !latest.choices);
    assert_true(g_strv_equal(latest.settings, run.settings));
    assert_string_equal(ASK("SELECT seed, settings FROM runs WHERE run = 2"), "18446744073709551615|b=2; a=1;");
    assert_string_equal(ASK("SELECT count(*) FROM situ_models, situ_archives, situ_contents"), "1;");
    assert_false(store_read_run(f->store, 3, f->arena, &run));
    assert_non_null(strstr(store_error(f->store), "has no run 3, only runs 1 to 2"));
}

static void assert_refused_untouched(StoreFixture *f, const char *cause) {
    g_autofree char *before = NULL;
    size_t size = 0, size_after = 0;
    assert_true(g_file_get_contents(f->other_path, &before, &size, NULL));
    for (StoreAccess access = STORE_READ; access <= STORE_CREATE; access++) {
        g_autofree char *why = NULL, *after = NULL;
        assert_null(store_open(f->other_path, access, &why));
        assert_non_null(strstr(why, "other.gpkg"));
        assert_non_null(strstr(why, cause));
        assert_true(g_file_get_contents(f->other_path, &after, &size_after, NULL));
        assert_int_equal(size, size_after);
        assert_memory_equal(before, after, size);
    }
}

static void strange_files_are_refused_untouched(void **state) {
    StoreFixture *f = *state;
    store_fixture_ask(f, f->other_path, "CREATE TABLE wells (name)");
    assert_refused_untouched(f, "is not a Situ store");
    g_file_set_contents(f->other_path, "time,resource,value\n", -1, NULL);
    assert_refused_untouched(f, "is not a Situ store");
    g_autofree char *whole = NULL;
    size_t size = 0;
    assert_true(g_file_get_contents(f->path, &whole, &size, NULL));
    const size_t lengths[] = {100, 8192, size / 2, size - 8192, size - 1};
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
        g_file_set_contents(f->other_path, whole, (gssize)lengths[i], NULL);
        assert_refused_untouched(f, "truncated");
    }
    g_file_set_contents(f->other_path, whole, (gssize)size, NULL);
    store_fixture_ask(f, f->other_path, "UPDATE situ_store SET schema = schema + 1");
    assert_refused_untouched(f, "newer Situ");
}

static void an_older_store_gets_what_it_lacks_when_it_is_written(void **state) {
    StoreFixture *f = *state;
    const char *listing = "SELECT name, sql FROM sqlite_master ORDER BY name", *today = ASK(listing);
    ASK("UPDATE situ_store SET schema = 2; DROP VIEW situ_rows; CREATE VIEW situ_rows AS SELECT 1");
    store_close(store_fixture_open(f->path, STORE_READ));
    assert_string_not_equal(ASK(listing), today);
    store_close(store_fixture_open(f->path, STORE_WRITE));
    assert_string_equal(ASK(listing), today);
    assert_string_equal(ASK("SELECT schema FROM situ_store"), "3;");
}

static void a_changed_archive_is_noticed(void **state) {
    StoreFixture *f = *state;
    int64_t number = store_fixture_describe(f, f->store).archive;
    Archive *archive = archive_new(NULL);
    assert_true(store_restore_archive(f->store, number, archive));
    assert_string_equal(g_bytes_get_data(archive_recall(archive, "a query"), NULL), "42");
    ASK("UPDATE situ_contents SET bytes = x'3433'");
    assert_false(store_restore_archive(f->store, number, archive));
    assert_non_null(strstr(store_error(f->store), "'a query' does not match its hash"));
    archive_free(archive);
}

static void a_run_has_one_writer_and_dies_with_it(void **state) {
    StoreFixture *f = *state;
    Store *other = store_fixture_open(f->path, STORE_WRITE);
    store_fixture_add_run(f, other);
    assert_int_equal(read_run(f, f->store, 1).state, STATE_RUNNING);
    assert_int_equal(read_run(f, other, 1).state, STATE_RUNNING);
    assert_false(store_claim_run(f->store, 1));
    assert_int_equal(store_fixture_add_run(f, f->store), 2);
    store_close(other);
    assert_int_equal(read_run(f, f->store, 1).state, STATE_DIED);
    assert_true(store_claim_run(f->store, 1));
}

static void a_failed_transaction_leaves_no_run_and_no_claim(void **state) {
    StoreFixture *f = *state;
    store_begin(f->store);
    assert_int_equal(store_fixture_add_run(f, f->store), 1);
    assert_false(store_set_state(f->store, 9, STATE_FAILED, "no such run"));
    assert_false(store_commit(f->store));
    Store *other = store_fixture_open(f->path, STORE_WRITE);
    assert_int_equal(store_fixture_add_run(f, other), 1);
    store_close(other);
}

static bool record_day_by_day(const StoreFixture *f) {
    Store *store = store_fixture_open(f->other_path, STORE_CREATE);
    Recorder *recorder = recorder_new(store, store_fixture_add_run(f, store), &f->plan);
    bool sound = true;
    for (int day = 0; day < 10; day++)
        sound &= store_fixture_record_days(f, recorder, day, day + 1, day < 9 ? STATE_RUNNING : STATE_FINISHED);
    recorder_free(recorder);
    store_close(store);
    return sound;
}

static void writers_that_race_to_make_a_store_all_land(void **state) {
    StoreFixture *f = *state;
    for (int i = 0; i < 4; i++)
        if (fork() == 0)
            _exit(!record_day_by_day(f));
    for (int status = 0; wait(&status) > 0;)
        assert_int_equal(status, 0);
    assert_string_equal(store_fixture_ask(f, f->other_path, "SELECT run, count(value) FROM results GROUP BY run"),
                        "1|10;2|10;3|10;4|10;");
}

static void notes_belong_to_finished_instants(void **state) {
    StoreFixture *f = *state;
    Recorder *recorder = recorder_new(f->store, store_fixture_add_run(f, f->store), &f->plan);
    assert_true(store_fixture_record_days(f, recorder, 3, 6, STATE_RUNNING));
    recorder_note(recorder, 0, NOTE_FIRED, f->rules[0]);
    recorder_settled(recorder, 5 * TIME_DAY + TIME_HOUR, NULL, 0);
    recorder_note(recorder, 0, NOTE_FIRED, f->rules[1]);
    recorder_note(recorder, 0, NOTE_PRINTED, "unfinished");
    assert_true(recorder_commit(recorder, &(Checkpoint){.reached = 6 * TIME_DAY, .state = STATE_PAUSED}));
    recorder_free(recorder);
    const RuleFirings *rules = NULL;
    size_t count = 0;
    assert_true(store_read_firings(f->store, 1, f->arena, &rules, &count));
    assert_int_equal(count, 2);
    assert_true(rules[0].count == 4 && rules[0].first == 3 * TIME_DAY && rules[0].last == 5 * TIME_DAY + TIME_HOUR);
    assert_memory_equal(rules[0].bins, ((int64_t[FIRING_BINS]){0, 0, 0, 1, 1, 2}), FIRING_BINS * sizeof(int64_t));
    assert_string_equal(rules[1].rule, "shut");
    assert_true(rules[1].count == 0 && rules[1].first == TIME_NONE);
    assert_string_equal(ASK("SELECT DISTINCT process, text FROM situ_log"), "gate|opened;");
}

static void snapshots_are_thinned_evenly(void **state) {
    StoreFixture *f = *state;
    enum { DAYS = 1000 };
    store_begin(f->store);
    int64_t run = store_fixture_add_run(f, f->store);
    for (int day = 0; day < DAYS; day++)
        record_days(f, run, day, day + 1, STATE_RUNNING);
    assert_true(store_commit(f->store));
    assert_string_equal(ASK("SELECT count(*), max(time) / 86400000000 FROM situ_snapshots"), "48|1000;");
    for (Time time = TIME_DAY; time <= DAYS * TIME_DAY; time += TIME_DAY) {
        Time taken = 0;
        g_autoptr(GBytes) bytes = NULL;
        assert_true(store_read_snapshot(f->store, run, time, &taken, &bytes));
        assert_int_equal(*(const int *)g_bytes_get_data(bytes, NULL), taken / TIME_DAY);
        assert_in_range(time - taken, 0, 2 * TIME_DAY * DAYS / STORE_MOST_SNAPSHOTS);
    }
}

static void a_rewind_drops_what_came_later(void **state) {
    StoreFixture *f = *state;
    int64_t run = store_fixture_add_run(f, f->store);
    assert_true(store_add_log(f->store, run, (LogEntry){LOG_WARNING, TIME_NONE, NULL, "early"}));
    record_days(f, run, 0, 2, STATE_RUNNING);
    record_days(f, run, 2, 5, STATE_STOPPED);
    Results before;
    assert_true(results_open(f->store, run, f->arena, &before));
    assert_false(store_rewind_run(f->store, run, 3 * TIME_DAY));
    assert_true(store_rewind_run(f->store, run, 2 * TIME_DAY));
    assert_string_equal(ASK("SELECT value FROM results WHERE resource = 'level'; SELECT sum(count) FROM situ_firings;"
                            "SELECT text FROM situ_log; SELECT count(*) FROM situ_snapshots, situ_journal;"
                            "SELECT state, reached FROM runs; SELECT * FROM summary"),
                        "0.0;1.0;2;early;opened;opened;1;running|1970-01-03T00:00:00;");
    Cursor *cursor = cursor_new(&before, FIXTURE_LEVEL, TIME_NONE, 10);
    assert_int_equal(cursor_read(cursor, &(const StoredSample *){NULL}), 0);
    assert_false(cursor_close(cursor));
}

static void instants_are_not_recorded_twice(void **state) {
    StoreFixture *f = *state;
    record_days(f, store_fixture_add_run(f, f->store), 0, 5, STATE_STOPPED);
    Recorder *recorder = recorder_new(f->store, 1, &f->plan);
    assert_false(store_fixture_record_days(f, recorder, 4, 6, STATE_STOPPED));
    recorder_free(recorder);
}

static bool metres_to_centimetres(void *context, const char *from, const char *to, Conversion *conversion) {
    (void)context;
    *conversion = (Conversion){100, 1, 0};
    return strcmp(from, "m") == 0 && strcmp(to, "cm") == 0;
}

static int64_t branch(StoreFixture *f, int64_t parent, int day) {
    StoredRun run = store_fixture_describe(f, f->store);
    run.parent = parent;
    run.branched = day * TIME_DAY;
    return store_branch_run(f->store, &run, (UnitConverter){NULL, metres_to_centimetres});
}

static void a_branch_inherits_in_its_own_units_and_words(void **state) {
    StoreFixture *f = *state;
    record_days(f, store_fixture_add_run(f, f->store), 0, 3, STATE_STOPPED);
    Answer given[] = {{TIME_DAY, FIXTURE_LEVEL, 7, {0}}, {TIME_DAY, FIXTURE_STATE, 0, {0}}};
    assert_true(store_add_answers(f->store, 1, given, 2));
    const char *parent = ASK("SELECT * FROM results");
    f->resources[FIXTURE_LEVEL].type = &(ValueType){.unit = "cm"};
    f->resources[FIXTURE_STATE].type = &(ValueType){VALUE_CATEGORY, 2, (const char *[]){"high", "flood"}, ""};
    assert_int_equal(branch(f, 1, 2), 2);
    record_days(f, 2, 2, 4, STATE_FINISHED);
    assert_string_equal(ASK("SELECT coalesce(value, text) FROM results WHERE run = 2 ORDER BY resource, time"),
                        "0.0;100.0;2.0;3.0;low;high;high;flood;");
    assert_string_equal(ASK("SELECT * FROM results WHERE run = 1"), parent);
    assert_string_equal(ASK("SELECT sum(count) FROM situ_firings WHERE run = 2"), "4;");
    const Answer *answers = NULL;
    size_t count = 0;
    assert_true(store_read_answers(f->store, 2, f->arena, &answers, &count));
    assert_true(count == 1 && answers[0].value == 700);
}

static void what_a_branch_loses_keeps_its_rows(void **state) {
    StoreFixture *f = *state;
    record_days(f, store_fixture_add_run(f, f->store), 0, 2, STATE_STOPPED);
    f->resources[FIXTURE_LEVEL].path = "height";
    record_days(f, branch(f, 1, 2), 2, 4, STATE_STOPPED);
    f->resources[FIXTURE_LEVEL].path = "level";
    record_days(f, branch(f, 2, 4), 4, 5, STATE_FINISHED);
    assert_string_equal(ASK("SELECT resource, count, mean FROM summary WHERE run = 3 AND unit = 'm' ORDER BY fid"),
                        "height|2|2.5;level|3|1.66666666666667;");
}

static void a_copy_is_whole(void **state) {
    StoreFixture *f = *state;
    Store *other = store_fixture_open(f->other_path, STORE_CREATE);
    f->plan.name = "another model";
    store_fixture_add_run(f, other);
    f->plan.name = NULL;
    record_days(f, store_fixture_add_run(f, f->store), 0, 100, STATE_FINISHED);
    assert_int_equal(store_copy_run(other, f->store, 1, 0), 2);
    assert_int_equal(store_copy_run(other, f->store, 1, 0), 3);
    assert_int_equal(store_copy_run(other, f->store, 2, 0), 0);
    store_close(other);
    const char *everything = "SELECT DISTINCT resource, time, value, text FROM results;"
                             "SELECT DISTINCT resource, mean FROM summary; SELECT DISTINCT time, text FROM situ_log;"
                             "SELECT DISTINCT time, hex(bytes) FROM situ_snapshots;"
                             "SELECT DISTINCT time, hex(bytes) FROM situ_journal;"
                             "SELECT DISTINCT time, rule FROM situ_firings; SELECT count(*) FROM situ_contents";
    assert_string_equal(store_fixture_ask(f, f->other_path, everything), ASK(everything));
    assert_string_equal(store_fixture_ask(f, f->other_path, "SELECT model FROM situ_runs"), "1;2;2;");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, store_fixture_setup, store_fixture_teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(runs_of_one_model_share_its_description),
        TEST(strange_files_are_refused_untouched),
        TEST(an_older_store_gets_what_it_lacks_when_it_is_written),
        TEST(a_changed_archive_is_noticed),
        TEST(a_run_has_one_writer_and_dies_with_it),
        TEST(a_failed_transaction_leaves_no_run_and_no_claim),
        TEST(writers_that_race_to_make_a_store_all_land),
        TEST(notes_belong_to_finished_instants),
        TEST(snapshots_are_thinned_evenly),
        TEST(a_rewind_drops_what_came_later),
        TEST(instants_are_not_recorded_twice),
        TEST(a_branch_inherits_in_its_own_units_and_words),
        TEST(what_a_branch_loses_keeps_its_rows),
        TEST(a_copy_is_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* A session that is driven in steps, in memory and after it has moved into a temporary store. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>
#include <glib/gstdio.h>
#include <sqlite3.h>

#include "db/store/results.h"
#include "engine/answers.h"
#include "engine/explain/inquiry.h"
#include "engine/pause.h"
#include "engine/session.h"
#include "tests/support/random_model.h"
#include "tests/support/rig.h"

#define FIVE_DAYS "situ: 1\ntime: {start: 2021-03-01, end: 2021-03-06}\n"

static const char gauge[] = FIVE_DAYS "resources:\n"
                                      "  factor: 2\n"
                                      "  depth: {unit: m, ask: Depth at the staff gauge, valid: 1d}\n"
                                      "  scaled: {unit: m, formula: depth * factor}\n";
static const char counter[] = FIVE_DAYS "resources:\n"
                                        "  gain: 1\n"
                                        "  sum: {initial: 0, formula: prev(sum) + gain}\n";

typedef struct {
    Time time;
    Row row;
} TimedRow;

/* A session with a host that keeps its messages, and a sink that keeps its rows. */
typedef struct {
    Rig rig;
    EngineHost host;
    RunMonitor monitor;
    GString *messages;
    GArray *rows;
    Time interrupt_at;
    Session *session;
} Driver;

static void keep_message(void *context, const Message *message) {
    g_string_append_printf(((Driver *)context)->messages, "%s\n", message->text);
}

static bool is_interrupted(void *context) {
    Driver *driver = context;
    driver->interrupt_at = TIME_NEVER;
    return true;
}

static void keep_rows(void *context, Time now, const Row *rows, size_t count) {
    Driver *driver = context;
    for (size_t i = 0; i < count; i++)
        g_array_append_vals(driver->rows, (&(TimedRow){now, rows[i]}), 1);
    if (now >= driver->interrupt_at)
        driver->monitor.attention = 1;
}

static void copy_rows(void *context, const Sink *to) {
    const GArray *rows = ((Driver *)context)->rows;
    for (guint i = 0; i < rows->len; i++)
        to->settled(to->context, g_array_index(rows, TimedRow, i).time, &g_array_index(rows, TimedRow, i).row, 1);
}

static Driver *driver_new(const char *text, const char *data) {
    Driver *driver = g_new(Driver, 1);
    *driver = (Driver){.rig = rig_open(text, data, (LoadOptions){0}),
                       .host = {.context = driver,
                                .message = keep_message,
                                .interrupted = is_interrupted,
                                .monitor = &driver->monitor},
                       .messages = g_string_new(NULL),
                       .rows = g_array_new(false, false, sizeof(TimedRow)),
                       .interrupt_at = TIME_NEVER};
    Model *model = driver->rig.model;
    driver->session = session_start_in_memory(&driver->host, &(RunSetup){.model = model, .seed = model->plan.seed},
                                              &(Sink){.context = driver, .settled = keep_rows, .copy_rows = copy_rows});
    return driver;
}

static void driver_free(Driver *driver) {
    session_free(driver->session);
    rig_close(&driver->rig);
    g_string_free(driver->messages, true);
    g_array_unref(driver->rows);
    g_free(driver);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Driver, driver_free)

/* Days count from 0 at the start. */
static Time day(const Session *session, double days) {
    return session_replay(session)->plan->start + (Time)(days * TIME_DAY);
}

static situ_status advance(Session *session, Time until) {
    return session_advance(session, (Stop){.until = until, .state = STATE_STOPPED});
}

static situ_status answer(Session *session, const char *text) {
    const Replay *replay = session_replay(session);
    Answer parsed = {.time = replay->stored.reached, .resource = NO_ID};
    g_autofree char *why = NULL;
    assert_true(answers_parse(replay->model, text, &parsed, &why));
    return session_answer(session, &parsed, 1);
}

/* Of Sample. */
static GArray *stored_samples(Session *session, uint32_t resource) {
    Store *store = session_store(session);
    Arena *arena = arena_new();
    Results results;
    assert_true(store && results_open(store, session_replay(session)->stored.number, arena, &results));
    GArray *all = g_array_new(false, false, sizeof(Sample));
    Cursor *cursor = cursor_new(&results, resource, TIME_NONE, 64);
    const StoredSample *samples;
    for (size_t count; (count = cursor_read(cursor, &samples));)
        for (size_t i = 0; i < count; i++)
            g_array_append_vals(all, (&(Sample){samples[i].time, samples[i].value}), 1);
    assert_true(cursor_close(cursor));
    arena_free(arena);
    return all;
}

static void assert_values(Session *session, const char *path, const char *expected) {
    g_autoptr(GArray) samples = stored_samples(session, plan_find_resource(session_replay(session)->plan, path));
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < samples->len; i++)
        g_string_append_printf(text, "%s%g", i ? " " : "", g_array_index(samples, Sample, i).value);
    assert_string_equal(text->str, expected);
}

static char *explain(Driver *driver, const char *path, Time time) {
    Store *store = session_store(driver->session);
    Inquiry *inquiry = inquiry_new(store, &driver->host, session_replay(driver->session)->stored.number);
    const Reason *reason;
    assert_int_equal(inquiry_ask(inquiry, path, time, 3, &reason), SITU_OK);
    char *text = reason_text(reason, time, NULL);
    inquiry_free(inquiry);
    return text;
}

static void a_run_in_memory_goes_in_steps_without_a_store(void **state) {
    (void)state;
    g_autoptr(Driver) driver = driver_new(counter, NULL);
    Session *session = driver->session;
    const Replay *replay = session_replay(session);
    assert_int_equal(advance(session, day(session, 2)), SITU_OK);
    assert_int_equal(advance(session, day(session, 1)), SITU_OK);
    assert_int_equal(replay->stored.reached, day(session, 2));
    assert_true(run_read(replay->run, plan_find_resource(replay->plan, "sum")).value == 2);
    driver->interrupt_at = day(session, 2);
    assert_int_equal(advance(session, TIME_NEVER), SITU_INTERRUPTED);
    assert_true(run_read(replay->run, plan_find_resource(replay->plan, "sum")).value == 3);
    assert_int_equal(advance(session, TIME_NEVER), SITU_OK);
    assert_int_equal(advance(session, TIME_NEVER), SITU_OK);
    assert_int_equal(replay->stored.state, STATE_FINISHED);
    assert_null(replay->store);
    assert_values(session, "sum", "1 2 3 4 5");
    assert_string_equal(driver->messages->str, "");
}

static void a_pause_is_returned_and_answered(void **state) {
    (void)state;
    g_autoptr(Driver) driver = driver_new(gauge, NULL);
    Session *session = driver->session;
    const Replay *replay = session_replay(session);
    assert_int_equal(advance(session, TIME_NEVER), SITU_PAUSED);
    assert_int_equal(advance(session, TIME_NEVER), SITU_PAUSED);
    assert_string_equal(replay->stored.message,
                        "'depth' has no value at 2021-03-01T00:00:00\n  Depth at the staff gauge");
    assert_int_equal(answer(session, "depth=50 cm for 2d"), SITU_OK);
    assert_int_equal(advance(session, TIME_NEVER), SITU_PAUSED);
    g_autofree char *text = pause_describe(replay->plan, replay->run);
    assert_non_null(strstr(text, "last known value: 0.5 m, from 2021-03-01T00:00:00"));
    assert_int_equal(answer(session, "depth=2 for ever"), SITU_OK);
    assert_int_equal(advance(session, day(session, 4)), SITU_OK);
    assert_string_equal(driver->messages->str, "");

    assert_int_equal(answer(session, "depth=4 at 2021-03-02 for now"), SITU_OK);
    assert_non_null(strstr(driver->messages->str, "lies in the past"));
    assert_int_equal(advance(session, TIME_NEVER), SITU_OK);
    assert_values(session, "scaled", "1 8 4 4 4");
    assert_int_equal(answer(session, "depth=9"), SITU_BAD_INPUT);
    assert_non_null(strstr(driver->messages->str, "has finished"));
}

static void a_run_in_memory_is_explained_and_goes_on(void **state) {
    (void)state;
    g_autoptr(Driver) driver = driver_new(counter, NULL);
    assert_int_equal(advance(driver->session, day(driver->session, 3)), SITU_OK);
    g_autofree char *early = explain(driver, "sum", day(driver->session, 1));
    assert_true(g_str_has_prefix(early, "sum = 2 at 2021-03-02T00:00:00"));
    assert_int_equal(advance(driver->session, TIME_NEVER), SITU_OK);
    g_autofree char *late = explain(driver, "sum", day(driver->session, 4));
    assert_true(g_str_has_prefix(late, "sum = 5 at 2021-03-05T00:00:00"));
}

static void a_branch_and_its_parent_go_on_apart(void **state) {
    (void)state;
    g_autoptr(Driver) driver = driver_new(counter, NULL);
    assert_int_equal(advance(driver->session, day(driver->session, 2)), SITU_OK);
    Store *store = session_store(driver->session);
    Session *branch = NULL;
    ModelEdit wrong = {.settings = (char *[]){"loss=10", NULL}}, edit = {.settings = (char *[]){"gain=10", NULL}};
    assert_int_equal(session_branch(&driver->host, store, 1, &wrong, &branch), SITU_BAD_INPUT);
    assert_int_equal(session_branch(&driver->host, store, 1, &edit, &branch), SITU_OK);
    assert_non_null(strstr(driver->messages->str, "run 2 takes over from run 1 at 2021-03-03T00:00:00"));
    assert_int_equal(advance(driver->session, TIME_NEVER), SITU_OK);
    assert_values(driver->session, "sum", "1 2 3 4 5");
    g_clear_pointer(&driver->session, session_free);
    assert_int_equal(advance(branch, TIME_NEVER), SITU_OK);
    assert_values(branch, "sum", "1 2 12 22 32");
    session_free(branch);
}

static void execute(const char *path, const char *sql) {
    sqlite3 *db;
    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}

static void a_run_in_memory_keeps_what_a_database_answered(void **state) {
    (void)state;
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL), *lab = g_build_filename(folder, "lab.sqlite", NULL);
    execute(lab, "CREATE TABLE t(v REAL); INSERT INTO t VALUES (1)");
    g_autofree char *text = g_strdup_printf(FIVE_DAYS "sources: {lab: '%s'}\n"
                                                      "resources:\n"
                                                      "  v: {sql: {source: lab, query: SELECT v FROM t}}\n"
                                                      "  sum: {initial: 0, formula: prev(sum) + v}\n"
                                                      "  asked: {ask: What}\n"
                                                      "  late: {from: 2021-03-03, every: 1d, formula: asked}\n",
                                            lab);
    g_autoptr(Driver) driver = driver_new(text, NULL);
    assert_int_equal(advance(driver->session, TIME_NEVER), SITU_PAUSED);
    execute(lab, "UPDATE t SET v = 10");
    assert_int_equal(answer(driver->session, "asked=0 for ever"), SITU_OK);
    assert_int_equal(advance(driver->session, TIME_NEVER), SITU_OK);
    assert_values(driver->session, "sum", "1 2 12 22 32");
    g_unlink(lab);
    g_rmdir(folder);
}

static void a_stored_run_is_resumed_by_another_session(void **state) {
    (void)state;
    g_autoptr(Driver) driver = driver_new(gauge, NULL);
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL), *path = g_build_filename(folder, "r.gpkg", NULL);
    Store *store = host_open_store(&driver->host, path, STORE_CREATE);
    Session *session = session_start_in_store(&driver->host, &(RunSetup){.model = driver->rig.model}, store);
    assert_int_equal(answer(session, "depth=1 for 2d"), SITU_OK);
    assert_int_equal(advance(session, TIME_NEVER), SITU_PAUSED);
    assert_int_equal(answer(session, "depth=3 for ever"), SITU_OK);
    session_free(session);
    store_close(store);

    store = host_open_store(&driver->host, path, STORE_WRITE);
    StoredRun left;
    assert_true(store_read_run(store, 1, session_replay(driver->session)->arena, &left));
    assert_int_equal(left.state, STATE_STOPPED);
    assert_int_equal(session_resume(&driver->host, store, 0, &session), SITU_OK);
    assert_int_equal(advance(session, TIME_NEVER), SITU_OK);
    assert_values(session, "scaled", "2 2 6 6 6");
    session_free(session);
    store_close(store);
    g_unlink(path);
    g_rmdir(folder);
}

/* An empty list of answers still has the run repeated up to where it stands. */
static void steps_and_the_move_into_a_store_change_no_bit(void **state) {
    (void)state;
    for (guint32 seed = 1; seed <= 12; seed++) {
        g_autofree char *data = NULL, *text = random_model((Recipe){seed, .shared = seed % 2}, &data);
        g_autoptr(Driver) driver = driver_new(text, data);
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        Session *session = driver->session;
        while (session_replay(session)->stored.state != STATE_FINISHED) {
            if (g_rand_int_range(random, 0, 3) == 0)
                assert_int_equal(session_answer(session, NULL, 0), SITU_OK);
            Time until = session_replay(session)->stored.reached + g_rand_int_range(random, 1, 400) * TIME_HOUR;
            assert_int_equal(advance(session, until), SITU_OK);
        }
        assert_int_equal(rig_run(&driver->rig), RUN_FINISHED);
        const Plan *plan = &driver->rig.model->plan;
        guint compared = 0;
        for (uint32_t id = 0; id < plan->named_count; id++) {
            const GArray *expected = g_tree_lookup(driver->rig.rows, plan->resources[id].path);
            g_autoptr(GArray) got = stored_samples(session, id);
            assert_int_equal(got->len, expected ? expected->len : 0);
            if (expected)
                assert_memory_equal(got->data, expected->data, got->len * sizeof(Sample));
            compared += got->len;
        }
        assert_true(compared > 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_in_memory_goes_in_steps_without_a_store),
        cmocka_unit_test(a_pause_is_returned_and_answered),
        cmocka_unit_test(a_run_in_memory_is_explained_and_goes_on),
        cmocka_unit_test(a_branch_and_its_parent_go_on_apart),
        cmocka_unit_test(a_run_in_memory_keeps_what_a_database_answered),
        cmocka_unit_test(a_stored_run_is_resumed_by_another_session),
        cmocka_unit_test(steps_and_the_move_into_a_store_change_no_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

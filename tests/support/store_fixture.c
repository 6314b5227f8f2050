#include "tests/support/store_fixture.h"

#include <sqlite3.h>

#include "base/scratch.h"
#include "executors/rules/type.h"

static const char *const rules[] = {"open", "shut"};
static const Executor rule_set = {.rules = rules, .rule_count = 2};
static const Step step = {.type = &RULES_EXECUTOR, .executor = (Executor *)&rule_set, .origin = "gate.clp"};
static const Process gate = {.steps = &step, .step_count = 1, .trigger = TRIGGER_WAIT, .path = "gate"};
static const Object root = {.path = "", .name = "", .parent = NO_ID};
static const char *const paths[] = {"date", "flag", "level", "state"};
static const ValueType types[] = {
    {.kind = VALUE_DATE, .unit = ""},
    {.kind = VALUE_FLAG, .unit = ""},
    {.kind = VALUE_NUMBER, .unit = "m"},
    {.kind = VALUE_CATEGORY, .unit = "", .word_count = 2, .words = (const char *const[]){"low", "high"}},
};

Store *store_fixture_open(const char *path, StoreAccess access) {
    char *why = NULL;
    Store *store = store_open(path, access, &why);
    g_assert_cmpstr(why, ==, NULL);
    return store;
}

int store_fixture_setup(void **state) {
    StoreFixture *fixture = *state = g_new0(StoreFixture, 1);
    for (int i = 0; i < FIXTURE_RESOURCES; i++)
        fixture->resources[i] = (Resource){.supply = SUPPLY_TIMED,
                                           .recorded = true,
                                           .type = &types[i],
                                           .path = paths[i],
                                           .details = &NO_RESOURCE_DETAILS};
    fixture->plan = (Plan){
        .end = 64 * TIME_DAY,
        .objects = &root,
        .resources = fixture->resources,
        .processes = &gate,
        .object_count = 1,
        .named_count = FIXTURE_RESOURCES,
        .resource_count = FIXTURE_RESOURCES,
        .process_count = 1,
    };
    fixture->rules = rules;
    fixture->arena = arena_new();
    fixture->folder = scratch_new(NULL);
    fixture->path = arena_printf(fixture->arena, "%s/one.gpkg", fixture->folder);
    fixture->other_path = arena_printf(fixture->arena, "%s/other.gpkg", fixture->folder);
    fixture->store = store_fixture_open(fixture->path, STORE_CREATE);
    return 0;
}

int store_fixture_teardown(void **state) {
    StoreFixture *fixture = *state;
    store_close(fixture->store);
    scratch_free(fixture->folder);
    arena_free(fixture->arena);
    g_free(fixture);
    return 0;
}

StoredRun store_fixture_describe(const StoreFixture *fixture, Store *store) {
    Archive *archive = archive_new(NULL);
    g_autoptr(GBytes) memo = g_bytes_new_static("42", 2);
    archive_remember(archive, "a query", memo);
    StoredRun run = {.reached = fixture->plan.start, .file = "model.yaml"};
    run.model = store_add_model(store, &fixture->plan, &(Geography){.crs.name = "local"});
    run.archive = store_add_archive(store, archive);
    archive_free(archive);
    return run;
}

int64_t store_fixture_add_run(const StoreFixture *fixture, Store *store) {
    store_begin(store);
    StoredRun run = store_fixture_describe(fixture, store);
    int64_t number = store_add_run(store, &run);
    return store_commit(store) ? number : 0;
}

bool store_fixture_record_days(const StoreFixture *fixture, Recorder *recorder, int from, int to, RunState state) {
    for (int day = from; day < to; day++) {
        recorder_note(recorder, 0, NOTE_FIRED, fixture->rules[0]);
        recorder_note(recorder, 0, NOTE_PRINTED, "opened");
        recorder_settled(recorder, day * TIME_DAY, (Row[]){{FIXTURE_STATE, day % 2}, {FIXTURE_LEVEL, day}}, 2);
    }
    return recorder_commit(recorder, &(Checkpoint){.reached = to * TIME_DAY,
                                                   .state = state,
                                                   .snapshot = &to,
                                                   .snapshot_size = sizeof to,
                                                   .journal = {from * TIME_DAY, to * TIME_DAY, &from, sizeof from}});
}

static int append_row(void *text, int count, char **cells, char **names) {
    (void)names;
    for (int i = 0; i < count; i++)
        g_string_append_printf(text, "%s%c", cells[i] ? cells[i] : "", i + 1 < count ? '|' : ';');
    return 0;
}

const char *store_fixture_ask(const StoreFixture *fixture, const char *path, const char *sql) {
    sqlite3 *db = NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    if (sqlite3_open(path, &db) != SQLITE_OK || sqlite3_exec(db, sql, append_row, text, NULL) != SQLITE_OK)
        g_string_append(text, sqlite3_errmsg(db));
    sqlite3_close(db);
    return arena_text(fixture->arena, text->str, text->len);
}

/* A small plan and a scratch folder, for the store's tests. */
#ifndef TESTS_SUPPORT_STORE_FIXTURE_H
#define TESTS_SUPPORT_STORE_FIXTURE_H

#include "db/store/recorder.h"
#include "db/store/results.h"

enum { FIXTURE_DATE, FIXTURE_FLAG, FIXTURE_LEVEL, FIXTURE_STATE, FIXTURE_RESOURCES };

/* It runs for 64 days from 1970. Its resources are `date`, `flag`, `level` in m and `state`, which is `low` or `high`.
 * Its one process, `gate`, has the rules `open` and `shut`. */
typedef struct {
    Plan plan;
    Resource resources[FIXTURE_RESOURCES];
    const char *const *rules;
    char *folder, *path, *other_path;
    Store *store; /* at `path` */
    Arena *arena;
} StoreFixture;

/* For cmocka. */
int store_fixture_setup(void **state);
int store_fixture_teardown(void **state);

/* Fails the test unless it opens. */
Store *store_fixture_open(const char *path, StoreAccess access);
/* A new run of the plan as it stands. Gives what the store gave. */
StoredRun store_fixture_describe(const StoreFixture *fixture, Store *store);
int64_t store_fixture_add_run(const StoreFixture *fixture, Store *store);
/* Settles the days `from <= day < to`, with `level` at the day's number and `open` firing on each, and commits them
 * with a snapshot and a journal span. */
bool store_fixture_record_days(const StoreFixture *fixture, Recorder *recorder, int from, int to, RunState state);
/* What a plain SQLite connection answers: cells parted by `|`, and each row ended by `;`. It lives in the arena. */
const char *store_fixture_ask(const StoreFixture *fixture, const char *path, const char *sql);

#endif

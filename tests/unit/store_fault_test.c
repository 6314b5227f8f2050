/* Fails each write to the store in turn, through a file system that stands between SQLite and the real one. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib/gstdio.h>
#include <sqlite3.h>
#include <string.h>

#include "tests/support/store_fixture.h"

typedef enum {
    FAULT_ONCE,  /* one write fails */
    FAULT_FULL,  /* no file grows from then on */
    FAULT_DEATH, /* the write is torn, and nothing more reaches the disk */
    FAULT_COUNT,
} Fault;

typedef struct {
    sqlite3_vfs vfs;
    sqlite3_vfs *real;
    Fault fault;
    int writes, failing_write; /* 0 fails none */
    int syncs;
} Shim;

/* The real file's methods with three replaced, and the way back. It lies after the real file. */
typedef struct {
    sqlite3_io_methods methods;
    const sqlite3_io_methods *real;
    Shim *shim;
} ShimFile;

static bool fails(Shim *shim, bool grows) {
    shim->writes++;
    if (!shim->failing_write || shim->writes < shim->failing_write)
        return false;
    if (shim->fault == FAULT_ONCE)
        return shim->writes == shim->failing_write;
    return shim->fault == FAULT_DEATH || grows;
}

static int shim_write(sqlite3_file *file, const void *bytes, int count, sqlite3_int64 offset) {
    const ShimFile *own = (const ShimFile *)file->pMethods;
    sqlite3_int64 size = 0;
    own->real->xFileSize(file, &size);
    if (!fails(own->shim, offset + count > size))
        return own->real->xWrite(file, bytes, count, offset);
    if (own->shim->fault == FAULT_DEATH && own->shim->writes == own->shim->failing_write)
        own->real->xWrite(file, bytes, count / 2, offset);
    return own->shim->fault == FAULT_FULL ? SQLITE_FULL : SQLITE_IOERR_WRITE;
}

static int shim_truncate(sqlite3_file *file, sqlite3_int64 size) {
    const ShimFile *own = (const ShimFile *)file->pMethods;
    return fails(own->shim, false) ? SQLITE_IOERR_TRUNCATE : own->real->xTruncate(file, size);
}

/* A real sync would only take time. */
static int shim_sync(sqlite3_file *file, int flags) {
    (void)flags;
    Shim *shim = ((const ShimFile *)file->pMethods)->shim;
    shim->syncs++;
    return fails(shim, false) ? SQLITE_IOERR_FSYNC : SQLITE_OK;
}

static int shim_open(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *out_flags) {
    Shim *shim = (Shim *)vfs;
    int code = shim->real->xOpen(shim->real, name, file, flags, out_flags);
    if (code != SQLITE_OK)
        return code;
    ShimFile *own = (ShimFile *)((char *)file + shim->real->szOsFile);
    *own = (ShimFile){*file->pMethods, file->pMethods, shim};
    own->methods.xWrite = shim_write;
    own->methods.xTruncate = shim_truncate;
    own->methods.xSync = shim_sync;
    file->pMethods = &own->methods;
    return SQLITE_OK;
}

static int shim_delete(sqlite3_vfs *vfs, const char *name, int sync) {
    (void)sync;
    Shim *shim = (Shim *)vfs;
    return fails(shim, false) ? SQLITE_IOERR_DELETE : shim->real->xDelete(shim->real, name, 0);
}

static void install(Shim *shim) {
    sqlite3_vfs *real = sqlite3_vfs_find(NULL);
    *shim = (Shim){.vfs = *real, .real = real};
    shim->vfs.zName = "faulty";
    shim->vfs.szOsFile += sizeof(ShimFile);
    shim->vfs.xOpen = shim_open;
    shim->vfs.xDelete = shim_delete;
    sqlite3_vfs_register(&shim->vfs, true);
}

static bool record(const StoreFixture *f, Store *store, int64_t run, int from, int to, RunState state) {
    Recorder *recorder = recorder_new(store, run, &f->plan);
    bool sound = store_fixture_record_days(f, recorder, from, to, state);
    recorder_free(recorder);
    return sound;
}

enum { STEPS = 7 };

/* The life of a store. Each step is one transaction; the first makes the file. */
static bool take_step(const StoreFixture *f, Store *store, int step) {
    switch (step) {
    case 1:
        store_begin(store);
        record(f, store, store_fixture_add_run(f, store), 0, 10, STATE_FINISHED);
        return store_commit(store);
    case 2:
        store_begin(store);
        record(f, store, store_fixture_add_run(f, store), 0, 100, STATE_RUNNING);
        return store_commit(store);
    case 3:
        return record(f, store, 2, 100, 600, STATE_PAUSED);
    case 4:
        return store_rewind_run(store, 2, 100 * TIME_DAY);
    case 5:
        return store_branch_run(store, &(StoredRun){.model = 1, .archive = 1, .parent = 2, .branched = 100 * TIME_DAY},
                                (UnitConverter){0});
    case 6:
        return record(f, store, 3, 100, 110, STATE_FINISHED);
    default:
        return true;
    }
}

static bool open_and_step(const StoreFixture *f, int step) {
    g_autofree char *why = NULL;
    Store *store = store_open(f->other_path, STORE_CREATE, &why);
    bool sound = store && take_step(f, store, step);
    if (!sound)
        assert_non_null(strstr(store ? store_error(store) : why, "other.gpkg"));
    store_close(store);
    return sound;
}

static const char *contents(const StoreFixture *f) {
    store_close(store_fixture_open(f->other_path, STORE_CREATE));
    return store_fixture_ask(f, f->other_path,
                             "PRAGMA integrity_check; SELECT run, state, reached FROM runs;"
                             "SELECT run, count(*), total(number) FROM situ_rows GROUP BY run;"
                             "SELECT run, resource, mean FROM summary; SELECT run, time FROM situ_snapshots;"
                             "SELECT run, time FROM situ_journal; SELECT count(*) FROM situ_log;"
                             "SELECT total(count) FROM situ_firings");
}

static void put_back(const StoreFixture *f, const char *bytes, size_t size) {
    g_autofree char *journal = g_strconcat(f->other_path, "-journal", NULL);
    g_remove(journal);
    g_remove(f->other_path);
    assert_true(g_file_set_contents_full(f->other_path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666, NULL));
}

/* After each failure the store is as it was before the step, and the step then works. Gives the failures seen. */
static int fail_step_at_each_write(const StoreFixture *f, Shim *shim, int step) {
    g_autofree char *file = NULL;
    size_t size = 0;
    assert_true(g_file_get_contents(f->other_path, &file, &size, NULL));
    const char *before = contents(f);
    put_back(f, file, size);
    shim->writes = 0;
    assert_true(open_and_step(f, step));
    int write_count = shim->writes, failures = 0;
    const char *after = contents(f);
    assert_true(g_str_has_prefix(after, "ok;") && (step == 0 || strcmp(before, after) != 0));
    for (int write = 1; write <= write_count; write++) {
        put_back(f, file, size);
        shim->writes = 0;
        shim->failing_write = write;
        /* A page takes three writes in the journal, so each kind of fault comes to each of them. */
        shim->fault = (write + write / FAULT_COUNT) % FAULT_COUNT;
        bool done = open_and_step(f, step);
        shim->failing_write = 0;
        failures += !done;
        assert_string_equal(contents(f), done ? after : before);
        assert_true(done || open_and_step(f, step));
    }
    assert_string_equal(contents(f), after);
    return failures;
}

static void no_failed_write_harms_the_store(void **state) {
    StoreFixture *f = *state;
    Shim shim;
    install(&shim);
    put_back(f, "", 0);
    for (int step = 0; step < STEPS; step++)
        assert_true(fail_step_at_each_write(f, &shim, step) > 10);
    sqlite3_vfs_unregister(&shim.vfs);
}

static bool enter_run(const StoreFixture *f, Store *store) {
    store_begin_first_run(store);
    store_fixture_add_run(f, store);
    return store_commit(store);
}

static void only_a_store_with_no_results_goes_unsynced(void **state) {
    const StoreFixture *f = *state;
    static Shim shim;
    install(&shim);
    Store *store = store_fixture_open(f->other_path, STORE_CREATE);
    assert_true(enter_run(f, store));
    assert_int_equal(shim.syncs, 0);
    assert_true(record(f, store, 1, 0, 10, STATE_FINISHED));
    assert_int_not_equal(shim.syncs, 0);
    shim.syncs = 0;
    assert_true(enter_run(f, store));
    assert_int_not_equal(shim.syncs, 0);
    g_autofree char *backup = g_strconcat(f->other_path, ".backup", NULL);
    store_close(store);
    g_autofree char *vacuum = g_strdup_printf("VACUUM INTO '%s'", backup);
    sqlite3 *db = NULL;
    assert_int_equal(sqlite3_open(f->other_path, &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, vacuum, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
    store = store_fixture_open(backup, STORE_WRITE);
    shim.syncs = 0;
    assert_true(enter_run(f, store));
    assert_int_not_equal(shim.syncs, 0);
    store_close(store);
    assert_int_equal(remove(backup), 0);
    sqlite3_vfs_unregister(&shim.vfs);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(no_failed_write_harms_the_store, store_fixture_setup, store_fixture_teardown),
        cmocka_unit_test_setup_teardown(only_a_store_with_no_results_goes_unsynced, store_fixture_setup,
                                        store_fixture_teardown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

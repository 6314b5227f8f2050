/* Copies a run from one store to another, table by table. */
#include <string.h>

#include "db/store/parts.h"
#include "db/store/scores.h"

/* The copy of a row has the new `run`, and gets its own `fid`. Columns go by name, since a GIS may have added some. */
static const char *insert_for(sqlite3_stmt *row, const char *table) {
    g_autoptr(GString) names = g_string_new(NULL), values = g_string_new(NULL);
    for (int i = 0; i < sqlite3_column_count(row); i++) {
        const char *name = sqlite3_column_name(row, i);
        char *quoted = sqlite3_mprintf("%s\"%w\"", i ? ", " : "", name);
        g_string_append(names, quoted);
        sqlite3_free(quoted);
        g_string_append(values, i ? ", " : "");
        if (strcmp(name, "fid") == 0)
            g_string_append(values, "NULL");
        else
            g_string_append_printf(values, "?%d", strcmp(name, "run") == 0 ? 1 : i + 2);
    }
    g_autofree char *sql = g_strdup_printf("INSERT INTO %s (%s) VALUES (%s)", table, names->str, values->str);
    return g_intern_string(sql); /* statements are cached by the address of their text */
}

static void copy_rows(Store *store, int64_t run, const char *table, Store *from, sqlite3_stmt *row) {
    sqlite3_stmt *insert = NULL;
    while (!store->failed && store_step(from, row)) {
        if (!insert)
            insert = store_query(store, insert_for(row, table), BIND(INTEGER(run)));
        sqlite3_reset(insert);
        for (int i = 0; insert && i < sqlite3_column_count(row); i++)
            store_check(store, sqlite3_bind_value(insert, i + 2, sqlite3_column_value(row, i)));
        store_step(store, insert);
    }
}

static const char *read_text(Store *store, const char *sql, int64_t key, Arena *arena) {
    sqlite3_stmt *row = store_query(store, sql, BIND(INTEGER(key)));
    return store_step(store, row) ? store_column_text(row, 0, arena) : NULL;
}

static int64_t copy_model(Store *store, Store *from, int64_t number, Arena *arena) {
    const char *sha256 = read_text(from, "SELECT sha256 FROM situ_models WHERE model = ?", number, arena);
    int64_t copy = store_integer(store, "SELECT model FROM situ_models WHERE sha256 = ?", BIND(TEXT(sha256)));
    StoredModel model;
    if (!copy && store_read_model(from, number, MODEL_WHOLE, arena, &model))
        copy = model_write(store, &model);
    return copy;
}

static int64_t copy_archive(Store *store, Store *from, int64_t number, Arena *arena) {
    const char *sha256 = read_text(from, "SELECT sha256 FROM situ_archives WHERE archive = ?", number, arena);
    int64_t copy = store_integer(store, "SELECT archive FROM situ_archives WHERE sha256 = ?", BIND(TEXT(sha256)));
    if (!copy) {
        Archive *archive = archive_new(NULL);
        if (store_restore_archive(from, number, archive))
            copy = store_add_archive(store, archive);
        archive_free(archive);
    }
    return copy;
}

#define RUN_TABLE(name)                                                                                                \
    { name, "SELECT * FROM " name " WHERE run = ?" }

static int64_t make_room(Store *store, int64_t into, const StoredRun *run) {
    static const char *const steps[] = {"DELETE FROM situ_answers WHERE run = ?", "DELETE FROM situ_log WHERE run = ?",
                                        "DELETE FROM situ_snapshots WHERE run = ?",
                                        "DELETE FROM situ_shapes WHERE run = ?",
                                        "DELETE FROM situ_options WHERE run = ? AND option = 'override'"};
    store_claim_run(store, into);
    store_rewind_run(store, into,
                     store_integer(store, "SELECT start FROM situ_models WHERE model = ?", BIND(INTEGER(run->model))));
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        store_execute(store, steps[i], BIND(INTEGER(into)));
    runs_update(store, into, run->state, run->reached, run->message);
    return into;
}

static int64_t copy_run(Store *store, Store *from, StoredRun run, int64_t into, Arena *arena) {
    static const struct {
        const char *into, *select;
    } tables[] = {
        RUN_TABLE("situ_answers"),
        RUN_TABLE("situ_snapshots"),
        RUN_TABLE("situ_journal"),
        RUN_TABLE("situ_log"),
        RUN_TABLE("situ_firings"),
        RUN_TABLE("situ_shapes"),
        RUN_TABLE("summary"),
        {"situ_options", "SELECT * FROM situ_options WHERE run = ? AND option IN ('override', 'structure', 'gone')"},
        {"situ_chunks", "SELECT chunk.*" FROM_CHUNKS " ORDER BY head.resource, head.time, chunk.fid"},
    };
    run.model = copy_model(store, from, run.model, arena);
    run.archive = copy_archive(store, from, run.archive, arena);
    run.parent = 0;
    if (run.state == STATE_DIED)
        run.state = STATE_RUNNING;
    int64_t copy = into ? make_room(store, into, &run) : store_add_run(store, &run);
    if (copy)
        store_release_run(store, copy);
    store_execute(store, "UPDATE situ_runs SET created = ?, identity = ?, revision = ? WHERE run = ?",
                  BIND(TEXT(run.created), TEXT(run.identity), INTEGER(run.revision), INTEGER(copy)));
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        copy_rows(store, copy, tables[i].into, from, store_query(from, tables[i].select, BIND(INTEGER(run.number))));
    if (copy && run.state != STATE_RUNNING)
        scores_write(store, copy);
    return copy;
}

int64_t store_copy_run(Store *store, Store *from, int64_t run, int64_t into) {
    Arena *arena = arena_new();
    StoredRun stored;
    store_begin(store);
    store_begin_reading(from);
    int64_t copy = store_read_run(from, run, arena, &stored) ? copy_run(store, from, stored, into, arena) : 0;
    if (!store_commit(from))
        store_fail(store, "cannot take in a run: %s", store_error(from));
    arena_free(arena);
    return store_commit(store) ? copy : 0;
}

/* The way back into a run: its snapshots and its journal. */
#include "db/store/parts.h"

/* A bound blob would be copied whole on its way, and a snapshot may be most of a run's memory. */
static void fill_snapshot(Store *store, int64_t row, const Checkpoint *checkpoint) {
    sqlite3_blob *blob = NULL;
    if (!store->failed)
        store_check(store, sqlite3_blob_open(store->db, "main", "situ_snapshots", "bytes", row, true, &blob));
    if (!store->failed)
        store_check(store, sqlite3_blob_write(blob, checkpoint->snapshot, (int)checkpoint->snapshot_size, 0));
    store_check(store, sqlite3_blob_close(blob));
}

static void add_snapshot(Store *store, int64_t run, const Checkpoint *checkpoint) {
    int64_t earlier =
        store_integer(store, "SELECT ordinal FROM situ_snapshots WHERE run = ? AND time < ? ORDER BY time DESC LIMIT 1",
                      BIND(INTEGER(run), INTEGER(checkpoint->reached)));
    int64_t row = store_insert(
        store, "INSERT OR REPLACE INTO situ_snapshots VALUES (?, ?, ?, zeroblob(?))",
        BIND(INTEGER(run), INTEGER(checkpoint->reached), INTEGER(earlier + 1), INTEGER(checkpoint->snapshot_size)));
    fill_snapshot(store, row, checkpoint);
    if (store_integer(store, "SELECT count(*) FROM situ_snapshots WHERE run = ?", BIND(INTEGER(run))) >
        STORE_MOST_SNAPSHOTS)
        store_execute(store,
                      "DELETE FROM situ_snapshots WHERE run = ?1 AND time = (SELECT time FROM ("
                      " SELECT time, lead(ordinal) OVER taken - lag(ordinal) OVER taken AS gap FROM situ_snapshots"
                      " WHERE run = ?1 WINDOW taken AS (ORDER BY time)) WHERE gap ORDER BY gap, time LIMIT 1)",
                      BIND(INTEGER(run)));
}

void history_add(Store *store, int64_t run, const Checkpoint *checkpoint) {
    if (checkpoint->snapshot)
        add_snapshot(store, run, checkpoint);
    const JournalSpan *span = &checkpoint->journal;
    if (span->size)
        store_execute(store, "INSERT INTO situ_journal VALUES (?, ?, ?, ?)",
                      BIND(INTEGER(run), INTEGER(span->from), INTEGER(span->to), BLOB(span->bytes, span->size)));
}

bool store_read_snapshot(Store *store, int64_t run, Time time, Time *taken, GBytes **bytes) {
    store_begin_reading(store);
    *bytes = NULL;
    sqlite3_stmt *row =
        store_query(store, "SELECT time, bytes FROM situ_snapshots WHERE run = ? AND time <= ? ORDER BY time DESC",
                    BIND(INTEGER(run), INTEGER(time)));
    if (store_step(store, row)) {
        *taken = sqlite3_column_int64(row, 0);
        const void *data = sqlite3_column_blob(row, 1);
        *bytes = g_bytes_new(data, (size_t)sqlite3_column_bytes(row, 1));
    }
    if (!store_commit(store))
        g_clear_pointer(bytes, g_bytes_unref);
    return !store->failed;
}

bool store_list_snapshots(Store *store, int64_t run, Arena *arena, const Time **times, size_t *count) {
    store_begin_reading(store);
    sqlite3_stmt *row =
        store_query(store, "SELECT time FROM situ_snapshots WHERE run = ? ORDER BY time", BIND(INTEGER(run)));
    GArray *found = g_array_new(false, false, sizeof(Time));
    while (store_step(store, row))
        g_array_append_vals(found, &(Time){sqlite3_column_int64(row, 0)}, 1);
    *times = store_keep_array(arena, found, count);
    return store_commit(store);
}

bool store_read_journal(Store *store, int64_t run, Time from, Time to, Arena *arena, const JournalSpan **spans,
                        size_t *count) {
    store_begin_reading(store);
    sqlite3_stmt *row = store_query(
        store, "SELECT time, until, bytes FROM situ_journal WHERE run = ? AND time < ? AND until > ? ORDER BY time",
        BIND(INTEGER(run), INTEGER(to), INTEGER(from)));
    GArray *found = g_array_new(false, false, sizeof(JournalSpan));
    while (store_step(store, row)) {
        const void *data = sqlite3_column_blob(row, 2);
        size_t size = (size_t)sqlite3_column_bytes(row, 2);
        JournalSpan span = {sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1), arena_copy(arena, data, size),
                            size};
        g_array_append_val(found, span);
    }
    *spans = store_keep_array(arena, found, count);
    return store_commit(store);
}

/* Only there does no chunk or span reach across. A finished run may have rows at the time of its last snapshot. */
static bool can_rewind(Store *store, const Bound *run_and_time) {
    return store_integer(store,
                         "SELECT ?2 = start AND parent IS NULL OR NOT (state = 'finished' AND ?2 = reached)"
                         " AND EXISTS (SELECT 1 FROM situ_snapshots WHERE run = ?1 AND time = ?2)"
                         " FROM situ_runs JOIN situ_models USING (model) WHERE run = ?1",
                         run_and_time);
}

bool store_rewind_run(Store *store, int64_t run, Time time) {
    static const char *const steps[] = {
        /* Readers need to know only if rows that they may have seen are gone. */
        "UPDATE situ_runs SET rewinds = rewinds + (reached > ?2), reached = ?2 WHERE run = ?1",
        "DELETE FROM situ_chunks WHERE fid IN (SELECT chunk.fid" FROM_CHUNKS " AND head.time >= ?2)",
        "DELETE FROM situ_log WHERE run = ? AND time >= ?",
        "DELETE FROM situ_firings WHERE run = ? AND time >= ?",
        "DELETE FROM situ_journal WHERE run = ? AND time >= ?",
        "DELETE FROM situ_options WHERE run = ? AND id >= ? AND option IN ('structure', 'gone')",
        "DELETE FROM situ_snapshots WHERE run = ? AND time > ?",
    };
    const Bound *run_and_time = BIND(INTEGER(run), INTEGER(time));
    char text[TIME_TEXT_SIZE];
    store_begin(store);
    if (!can_rewind(store, run_and_time))
        store_fail(store, "cannot take run %" G_GINT64_FORMAT " back to %s", run, time_format(time, text));
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        store_execute(store, steps[i], run_and_time);
    runs_update(store, run, STATE_RUNNING, time, NULL);
    return store_commit(store);
}

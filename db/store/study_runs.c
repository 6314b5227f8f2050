/* The runs of a study, and what came of each. */
#include <math.h>

#include "db/store/sql.h"
#include "db/store/study_write.h"

#define NOT_BEGUN "its study has not yet begun it"

static void enter(Store *store, int64_t run, int64_t study, uint32_t situation, uint32_t replicate) {
    store_execute(store,
                  "INSERT OR REPLACE INTO situ_replicates (run, study, situation, replicate) VALUES (?, ?, ?, ?)",
                  BIND(INTEGER(run), INTEGER(study), INTEGER(situation), INTEGER(replicate)));
}

int64_t store_add_replicate(Store *store, int64_t study, uint32_t situation, const StoredRun *run) {
    StoredRun waiting = *run;
    waiting.state = STATE_INTERRUPTED;
    waiting.message = NOT_BEGUN;
    store_begin(store);
    int64_t number = store_add_run(store, &waiting);
    enter(store, number, study, situation, run->replicate);
    return store_commit(store) ? number : 0;
}

bool store_drop_replicate(Store *store, int64_t run) {
    store_begin(store);
    store_execute(store, "DELETE FROM situ_replicates WHERE run = ?", BIND(INTEGER(run)));
    return store_commit(store);
}

static RunState column_state(sqlite3_stmt *row, int column) {
    const char *name = (const char *)sqlite3_column_text(row, column);
    RunState state = STATE_FAILED;
    while (state != STATE_RUNNING && g_strcmp0(name, store_state_name(state)) != 0)
        state--;
    return state;
}

bool store_read_replicates(Store *store, int64_t study, Arena *arena, const Replicate **replicates, size_t *count) {
    store_begin_reading(store);
    sqlite3_stmt *row = store_query(store,
                                    "SELECT run, situation, r.replicate, message IS '" NOT_BEGUN "', done, state, cause"
                                    " FROM situ_replicates AS r JOIN situ_runs USING (run)"
                                    " WHERE study = ?1 AND situation >= 0 AND r.replicate >= 0"
                                    " AND situation < (SELECT count(*) FROM situ_situations WHERE study = ?1)"
                                    " ORDER BY situation, r.replicate",
                                    BIND(INTEGER(study)));
    GArray *found = g_array_new(false, false, sizeof(Replicate));
    while (store_step(store, row)) {
        Replicate replicate = {.run = sqlite3_column_int64(row, 0),
                               .situation = (uint32_t)sqlite3_column_int(row, 1),
                               .replicate = (uint32_t)sqlite3_column_int(row, 2),
                               .untouched = sqlite3_column_int(row, 3),
                               .done = sqlite3_column_int(row, 4),
                               .state = column_state(row, 5),
                               .cause = store_column_text(row, 6, arena)};
        g_array_append_val(found, replicate);
    }
    *replicates = store_keep_array(arena, found, count);
    return store_commit(store);
}

static void mark_done(Store *store, int64_t run, const char *cause) {
    store_execute(store, "UPDATE situ_replicates SET done = 1, cause = ? WHERE run = ?",
                  BIND(TEXT(cause), INTEGER(run)));
}

static void add_value(Store *store, int64_t run, int64_t criterion, double value) {
    store_execute(store, "INSERT OR REPLACE INTO situ_values VALUES (?, ?, ?)",
                  BIND(INTEGER(run), INTEGER(criterion), REAL(value)));
}

static void add_means(Store *store, int64_t run, const void *bytes, size_t size) {
    if (size)
        store_execute(store, "INSERT OR REPLACE INTO situ_means (run, bytes) VALUES (?, ?)",
                      BIND(INTEGER(run), BLOB(bytes, size)));
}

bool store_add_yield(Store *store, int64_t run, const Yield *yield) {
    store_begin(store);
    mark_done(store, run, yield->cause);
    for (size_t i = 0; i < yield->value_count; i++)
        add_value(store, run, (int64_t)i, yield->values[i]);
    add_means(store, run, yield->means, yield->mean_count * sizeof(double));
    return store_commit(store);
}

bool store_copy_replicate(Store *store, int64_t study, int64_t run, Store *from, const Replicate *replicate) {
    const Bound *original = BIND(INTEGER(replicate->run));
    store_begin(store);
    store_begin_reading(from);
    run = store_copy_run(store, from, replicate->run, run);
    enter(store, run, study, replicate->situation, replicate->replicate);
    if (replicate->done)
        mark_done(store, run, replicate->cause);
    store_execute(store, "DELETE FROM situ_means WHERE run = ?", BIND(INTEGER(run)));
    sqlite3_stmt *row = store_query(from, "SELECT criterion, value FROM situ_values WHERE run = ?", original);
    while (store_step(from, row))
        add_value(store, run, sqlite3_column_int64(row, 0), sqlite3_column_double(row, 1));
    row = store_query(from, "SELECT bytes FROM situ_means WHERE run = ? AND time IS NULL", original);
    if (store_step(from, row)) {
        const void *bytes = sqlite3_column_blob(row, 0);
        add_means(store, run, bytes, (size_t)sqlite3_column_bytes(row, 0));
    }
    if (!store_commit(from))
        store_fail(store, "cannot take in a run: %s", store_error(from));
    return store_commit(store);
}

bool store_read_values(Store *store, const Study *study, uint32_t situation, double *values) {
    store_begin_reading(store);
    sqlite3_stmt *row = store_query(
        store,
        "SELECT criterion * ?3 + replicate, value FROM situ_replicates JOIN situ_values USING (run) WHERE study = ?1"
        " AND situation = ?2 AND replicate BETWEEN 0 AND ?3 - 1 AND criterion BETWEEN 0 AND ?4 - 1",
        BIND(INTEGER(study->number), INTEGER(situation), INTEGER(study->replicates), INTEGER(study->criterion_count)));
    size_t count = 0;
    for (; store_step(store, row); count++)
        values[sqlite3_column_int64(row, 0)] = sqlite3_column_double(row, 1);
    if (count != (size_t)study->replicates * study->criterion_count)
        store_fail_damaged(store);
    return store_commit(store);
}

bool store_read_run_values(Store *store, int64_t run, uint32_t count, double *values) {
    for (uint32_t i = 0; i < count; i++)
        values[i] = NAN;
    int64_t study = 0;
    store_begin_reading(store);
    if (store_find_study(store, run, &study) && study) {
        sqlite3_stmt *row = store_query(
            store, "SELECT criterion, value FROM situ_values WHERE run = ? AND criterion BETWEEN 0 AND ? - 1",
            BIND(INTEGER(run), INTEGER(count)));
        while (store_step(store, row))
            values[sqlite3_column_int64(row, 0)] = sqlite3_column_double(row, 1);
    }
    return store_commit(store);
}

bool store_find_first_replicate(Store *store, int64_t run, int64_t *first) {
    int64_t study = *first = 0;
    store_begin_reading(store);
    if (store_find_study(store, run, &study) && study)
        *first = store_integer(store,
                               "SELECT first.run FROM situ_replicates AS own JOIN situ_replicates AS first"
                               " USING (study, situation) WHERE own.run = ? AND first.replicate = 0",
                               BIND(INTEGER(run)));
    return store_commit(store);
}

bool store_study_has_queried(Store *store, int64_t study, bool *has) {
    store_begin_reading(store);
    *has = store_integer(store, "SELECT 1 FROM situ_journal CROSS JOIN situ_replicates USING (run) WHERE study = ?",
                         BIND(INTEGER(study)));
    return store_commit(store);
}

bool store_keep_sums(Store *store, int64_t run, Time time, GBytes *sums) {
    store_begin(store);
    store_execute(store, "INSERT OR REPLACE INTO situ_means SELECT run, ?, rewinds, ? FROM situ_runs WHERE run = ?",
                  BIND(INTEGER(time), BLOB(g_bytes_get_data(sums, NULL), g_bytes_get_size(sums)), INTEGER(run)));
    return store_commit(store);
}

bool store_read_sums(Store *store, int64_t run, Time *time, GBytes **sums) {
    store_begin_reading(store);
    *sums = NULL;
    sqlite3_stmt *row =
        store_query(store, "SELECT time, bytes FROM situ_means JOIN situ_runs USING (run, rewinds) WHERE run = ?",
                    BIND(INTEGER(run)));
    if (store_step(store, row)) {
        *time = sqlite3_column_int64(row, 0);
        const void *bytes = sqlite3_column_blob(row, 1);
        *sums = g_bytes_new(bytes, (size_t)sqlite3_column_bytes(row, 1));
    }
    if (store_commit(store))
        return true;
    g_clear_pointer(sums, g_bytes_unref);
    return false;
}

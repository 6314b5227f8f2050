/* Runs and their states. */
#include <errno.h>

#include "base/secrets.h"
#include "db/store/parts.h"

static const char *const state_names[] = {
    [STATE_RUNNING] = "running",         [STATE_FINISHED] = "finished", [STATE_STOPPED] = "stopped",
    [STATE_PAUSED] = "paused",           [STATE_FAILED] = "failed",     [STATE_DIED] = "died",
    [STATE_INTERRUPTED] = "interrupted",
};

const char *store_state_name(RunState state) { return state_names[state]; }

static void write_options(Store *store, int64_t run, const char *option, const char *const *texts) {
    for (int i = 0; texts && texts[i]; i++)
        store_execute(store, "INSERT INTO situ_options VALUES (?, ?, ?, ?)",
                      BIND(INTEGER(run), TEXT(option), INTEGER(i), TEXT(texts[i])));
}

static const char *const *read_options(Store *store, int64_t run, const char *option, Arena *arena) {
    sqlite3_stmt *row = store_query(store, "SELECT text FROM situ_options WHERE run = ? AND option = ? ORDER BY id",
                                    BIND(INTEGER(run), TEXT(option)));
    GArray *texts = g_array_new(true, false, sizeof(char *));
    while (store_step(store, row)) {
        const char *text = store_column_text(row, 0, arena);
        g_array_append_val(texts, text);
    }
    size_t count = 0;
    const char *const *list = store_keep_array(arena, texts, &count);
    return count ? list : NULL;
}

int64_t store_add_run(Store *store, const StoredRun *run) {
    store_begin(store);
    int64_t number = store_insert(
        store,
        "INSERT INTO situ_runs (model, archive, state, reached, message, parent, branched, seed, replicate, file,"
        " directory, version, build) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        BIND(INTEGER(run->model), INTEGER(run->archive), TEXT(state_names[run->state]), INTEGER(run->reached),
             TEXT(run->message), run->parent ? INTEGER(run->parent) : NOTHING,
             run->parent ? INTEGER(run->branched) : NOTHING, INTEGER(run->seed), INTEGER(run->replicate),
             TEXT(run->file), TEXT(run->directory), TEXT(run->version), TEXT(run->build)));
    write_options(store, number, "set", run->settings);
    write_options(store, number, "choose", run->choices);
    write_options(store, number, "record", run->record);
    write_options(store, number, "changed", run->changed);
    g_autofree char *here = g_canonicalize_filename(store->path, NULL);
    write_options(store, number, "origin", (const char *[]){run->origin ? run->origin : here, NULL});
    if (!store->first_added)
        store->first_added = number;
    if (run->state == STATE_RUNNING)
        store_claim_run(store, number);
    return store_commit(store) ? number : 0;
}

bool store_count_runs(Store *store, int64_t *count) {
    store_begin_reading(store);
    *count = store_integer(store, "SELECT max(run) FROM situ_runs", NULL);
    return store_commit(store);
}

static void fail_no_run(Store *store, int64_t number) {
    int64_t count = 0;
    store_count_runs(store, &count);
    if (count == 0)
        store_fail(store, "has no runs");
    else if (count == 1)
        store_fail(store, "has no run %" G_GINT64_FORMAT ", only run 1", number);
    else
        store_fail(store, "has no run %" G_GINT64_FORMAT ", only runs 1 to %" G_GINT64_FORMAT, number, count);
}

static StoredRun run_of_row(Store *store, sqlite3_stmt *row, Arena *arena) {
    return (StoredRun){
        .number = sqlite3_column_int64(row, 0),
        .model = sqlite3_column_int64(row, 1),
        .archive = sqlite3_column_int64(row, 2),
        .state = store_column_choice(store, row, 3, state_names, G_N_ELEMENTS(state_names)),
        .reached = sqlite3_column_int64(row, 4),
        .message = store_column_text(row, 5, arena),
        .parent = sqlite3_column_int64(row, 6),
        .branched = sqlite3_column_int64(row, 7),
        .seed = (uint64_t)sqlite3_column_int64(row, 8),
        .replicate = (uint32_t)sqlite3_column_int64(row, 9),
        .file = store_column_text(row, 10, arena),
        .directory = store_column_text(row, 11, arena),
        .version = store_column_text(row, 12, arena),
        .build = store_column_text(row, 13, arena),
        .created = store_column_text(row, 14, arena),
        .identity = store_column_text(row, 15, arena),
        .revision = sqlite3_column_int64(row, 16),
        .rewinds = sqlite3_column_int64(row, 17),
    };
}

bool store_read_run(Store *store, int64_t number, Arena *arena, StoredRun *run) {
    store_begin_reading(store);
    *run = (StoredRun){0};
    if (number == 0)
        store_count_runs(store, &number);
    sqlite3_stmt *row = store_query(store, "SELECT * FROM situ_runs WHERE run = ?", BIND(INTEGER(number)));
    if (store_step(store, row)) {
        *run = run_of_row(store, row, arena);
        run->settings = read_options(store, number, "set", arena);
        run->choices = read_options(store, number, "choose", arena);
        run->record = read_options(store, number, "record", arena);
        run->changed = read_options(store, number, "changed", arena);
        const char *const *origin = read_options(store, number, "origin", arena);
        run->origin = origin ? *origin : NULL;
        /* Our read lock keeps the writer from finishing between the two looks. */
        if (run->state == STATE_RUNNING && !claims_is_held(store, number))
            run->state = STATE_DIED;
    } else {
        fail_no_run(store, number);
    }
    return store_commit(store);
}

void runs_update(Store *store, int64_t run, RunState state, Time reached, const char *message) {
    /* A failed run that goes on repeats its last instant, and counts that instant's firings again. */
    if (state != STATE_FAILED)
        store_execute(store,
                      "DELETE FROM situ_firings WHERE run = ?1"
                      " AND time >= (SELECT reached FROM situ_runs WHERE run = ?1 AND state = 'failed')",
                      BIND(INTEGER(run)));
    g_autofree char *safe = message ? secrets_strip(message) : NULL;
    store_execute(store,
                  "UPDATE situ_runs SET state = ?, reached = max(reached, ?), message = ?, revision = random()"
                  " WHERE run = ?",
                  BIND(TEXT(state_names[state]), INTEGER(reached), TEXT(safe), INTEGER(run)));
    if (!store->failed && sqlite3_changes(store->db) == 0)
        fail_no_run(store, run);
    store_execute(store, "DELETE FROM summary WHERE run = ?", BIND(INTEGER(run)));
}

bool store_claim_run(Store *store, int64_t run) {
    store_begin_reading(store);
    if (!store->failed && !claims_take(store, run)) {
        if (errno == EAGAIN || errno == EACCES)
            store_fail(store, "has run %" G_GINT64_FORMAT " in use: another situ is running it", run);
        else
            store_fail(store, "cannot be locked: %s", g_strerror(errno));
    }
    return store_commit(store);
}

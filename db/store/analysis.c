#include "db/store/analysis.h"

#include <math.h>

#include "db/store/sql.h"

static const char schema[] = {
#include "embedded/db/store/analysis.sql.inc"
};

static bool has_analyses(Store *store) {
    return store_integer(store, "SELECT count(*) FROM sqlite_master WHERE name = 'situ_analyses'", NULL);
}

bool store_find_analysis(Store *store, const char *identity, int64_t *number) {
    store_begin_reading(store);
    *number = 0;
    if (has_analyses(store))
        *number = store_integer(store, "SELECT max(analysis) FROM situ_analyses WHERE ?1 IS NULL OR identity = ?1",
                                BIND(TEXT(identity)));
    return store_commit(store);
}

int64_t store_add_analysis(Store *store, const StoredAnalysis *analysis) {
    store_begin(store);
    if (!has_analyses(store))
        store_script(store, schema);
    int64_t number = store_insert(
        store, "INSERT INTO situ_analyses (identity, command, method, seed) VALUES (?, ?, ?, ?)",
        BIND(TEXT(analysis->identity), TEXT(analysis->command), TEXT(analysis->method), INTEGER(analysis->seed)));
    return store_commit(store) ? number : 0;
}

static const char *text_or_empty(sqlite3_stmt *row, int column, Arena *arena) {
    const char *text = store_column_text(row, column, arena);
    return text ? text : "";
}

static const char *const *read_texts(Store *store, int64_t analysis, const char *list, Arena *arena) {
    GPtrArray *texts = arena_pointers(arena);
    sqlite3_stmt *row =
        store_query(store, "SELECT text FROM situ_analysis_texts WHERE analysis = ? AND list = ? ORDER BY id",
                    BIND(INTEGER(analysis), TEXT(list)));
    while (store_step(store, row))
        g_ptr_array_add(texts, (char *)text_or_empty(row, 0, arena));
    g_ptr_array_add(texts, NULL);
    return (const char *const *)texts->pdata;
}

static void read_findings(Store *store, Arena *arena, StoredAnalysis *analysis) {
    GArray *findings = g_array_new(false, false, sizeof(Finding));
    sqlite3_stmt *row =
        store_query(store, "SELECT name, quantity, value, text, unit FROM situ_findings WHERE analysis = ? ORDER BY id",
                    BIND(INTEGER(analysis->number)));
    while (store_step(store, row)) {
        Finding finding = {text_or_empty(row, 0, arena), text_or_empty(row, 1, arena),
                           sqlite3_column_type(row, 2) == SQLITE_NULL ? NAN : sqlite3_column_double(row, 2),
                           store_column_text(row, 3, arena), text_or_empty(row, 4, arena)};
        g_array_append_val(findings, finding);
    }
    analysis->findings = store_keep_array(arena, findings, &analysis->finding_count);
}

bool store_read_analysis(Store *store, int64_t number, Arena *arena, StoredAnalysis *analysis) {
    store_begin_reading(store);
    sqlite3_stmt *row = store_query(store,
                                    "SELECT identity, command, method, seed, status, run, is_table, may_be_stale,"
                                    " situation, details FROM situ_analyses WHERE analysis = ?",
                                    BIND(INTEGER(number)));
    if (store_step(store, row)) {
        *analysis = (StoredAnalysis){.number = number,
                                     .identity = text_or_empty(row, 0, arena),
                                     .command = text_or_empty(row, 1, arena),
                                     .method = text_or_empty(row, 2, arena),
                                     .seed = (uint64_t)sqlite3_column_int64(row, 3),
                                     .is_finished = sqlite3_column_type(row, 4) != SQLITE_NULL,
                                     .status = sqlite3_column_int(row, 4),
                                     .run = sqlite3_column_int64(row, 5),
                                     .is_table = sqlite3_column_int(row, 6),
                                     .may_be_stale = sqlite3_column_int(row, 7),
                                     .situation = (uint32_t)sqlite3_column_int(row, 8),
                                     .details = store_column_text(row, 9, arena)};
        read_findings(store, arena, analysis);
        analysis->remarks = read_texts(store, number, "remark", arena);
        analysis->settings = read_texts(store, number, "set", arena);
        analysis->choices = read_texts(store, number, "choose", arena);
    } else {
        store_fail(store, "has no analysis %" G_GINT64_FORMAT, number);
    }
    return store_commit(store);
}

static void add_texts(Store *store, int64_t analysis, const char *list, const char *const *texts) {
    for (size_t i = 0; texts[i]; i++)
        store_execute(store, "INSERT INTO situ_analysis_texts VALUES (?, ?, ?, ?)",
                      BIND(INTEGER(analysis), TEXT(list), INTEGER(i), TEXT(texts[i])));
}

bool store_finish_analysis(Store *store, const StoredAnalysis *analysis) {
    store_begin(store);
    store_execute(store,
                  "UPDATE situ_analyses SET status = ?, is_table = ?, may_be_stale = ?, situation = ?, details = ?"
                  " WHERE analysis = ?",
                  BIND(INTEGER(analysis->status), INTEGER(analysis->is_table), INTEGER(analysis->may_be_stale),
                       INTEGER(analysis->situation), TEXT(analysis->details), INTEGER(analysis->number)));
    for (size_t i = 0; i < analysis->finding_count; i++) {
        const Finding *finding = &analysis->findings[i];
        store_execute(store, "INSERT INTO situ_findings VALUES (?, ?, ?, ?, ?, ?, ?)",
                      BIND(INTEGER(analysis->number), INTEGER(i), TEXT(finding->name), TEXT(finding->quantity),
                           REAL(finding->value), TEXT(finding->text), TEXT(finding->unit)));
    }
    add_texts(store, analysis->number, "remark", analysis->remarks);
    add_texts(store, analysis->number, "set", analysis->settings);
    add_texts(store, analysis->number, "choose", analysis->choices);
    store_execute(store, "DELETE FROM situ_trials WHERE analysis = ?", BIND(INTEGER(analysis->number)));
    bool is_mostly_empty =
        store_integer(store, "PRAGMA freelist_count", NULL) > store_integer(store, "PRAGMA page_count", NULL) / 2;
    if (!store_commit(store))
        return false;
    /* This only gives back the room that the trials took, so it may fail. */
    if (is_mostly_empty)
        sqlite3_exec(store->db, "VACUUM", NULL, NULL, NULL);
    return true;
}

bool store_set_analysis_run(Store *store, int64_t analysis, int64_t run) {
    store_begin(store);
    store_execute(store, "UPDATE situ_analyses SET run = ? WHERE analysis = ?", BIND(INTEGER(run), INTEGER(analysis)));
    return store_commit(store);
}

bool store_add_trials(Store *store, int64_t analysis, int64_t page, const void *bytes, size_t size) {
    store_begin(store);
    store_execute(store, "INSERT INTO situ_trials VALUES (?, ?, ?)",
                  BIND(INTEGER(analysis), INTEGER(page), BLOB(bytes, size)));
    return store_commit(store);
}

bool store_read_trials(Store *store, int64_t analysis, int64_t page,
                       void (*each)(void *context, const void *bytes, size_t size), void *context) {
    store_begin_reading(store);
    sqlite3_stmt *row =
        store_query(store, "SELECT bytes FROM situ_trials WHERE analysis = ? AND page = ? AND length(bytes) > 0",
                    BIND(INTEGER(analysis), INTEGER(page)));
    while (store_step(store, row)) {
        const void *bytes = sqlite3_column_blob(row, 0);
        each(context, bytes, (size_t)sqlite3_column_bytes(row, 0));
    }
    return store_commit(store);
}

bool store_last_trial_page(Store *store, int64_t analysis, int64_t *page) {
    store_begin_reading(store);
    *page = store_integer(store, "SELECT coalesce(max(page), -1) FROM situ_trials WHERE analysis = ?",
                          BIND(INTEGER(analysis)));
    return store_commit(store);
}

bool store_copy_trials(Store *store, int64_t analysis, Store *from, int64_t own_analysis) {
    store_begin_reading(from);
    store_begin(store);
    sqlite3_stmt *row =
        store_query(from, "SELECT page, bytes FROM situ_trials WHERE analysis = ?", BIND(INTEGER(own_analysis)));
    while (store_step(from, row)) {
        const void *bytes = sqlite3_column_blob(row, 1);
        store_add_trials(store, analysis, sqlite3_column_int64(row, 0), bytes, (size_t)sqlite3_column_bytes(row, 1));
    }
    bool is_read = store_commit(from);
    return store_commit(store) && is_read;
}

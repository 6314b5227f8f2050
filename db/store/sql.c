#include "db/store/sql.h"

#include <string.h>

#include "db/store/parts.h"

void store_fail(Store *store, const char *format, ...) {
    if (store->failed)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *phrase = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_free(store->error);
    store->error = g_strdup_printf("the store '%s' %s", store->path, phrase);
    store->failed = true;
}

void store_fail_damaged(Store *store) { store_fail(store, "is truncated or damaged"); }

const char *store_error(const Store *store) { return store->error; }

void store_check(Store *store, int code) {
    switch (code) {
    case SQLITE_OK:
        return;
    case SQLITE_NOTADB:
        store_fail(store, "is not a Situ store");
        return;
    case SQLITE_CORRUPT:
        store_fail_damaged(store);
        return;
    case SQLITE_BUSY:
        store_fail(store, "was locked by another program for %d s", STORE_BUSY_SECONDS);
        return;
    case SQLITE_FULL:
        store_fail(store, "cannot grow: the disk is full");
        return;
    case SQLITE_READONLY:
        store_fail(store, "cannot be written: it or its folder is read-only");
        return;
    default:
        break;
    }
    int cause = code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite3_system_errno(store->db) : 0;
    store_fail(store, "cannot be %s: %s", store->access == STORE_READ ? "read" : "written",
               cause ? g_strerror(cause) : sqlite3_errmsg(store->db));
}

/* SQLite's own handler backs off to 100 ms, and so misses the short pauses of a writer that is always busy. */
static int wait_briefly(void *context, int tries) {
    Store *store = context;
    if (tries == 0)
        store->busy_since = g_get_monotonic_time();
    g_usleep(1000);
    return g_get_monotonic_time() - store->busy_since < STORE_BUSY_SECONDS * G_TIME_SPAN_SECOND;
}

void store_wait_when_busy(Store *store) { sqlite3_busy_handler(store->db, wait_briefly, store); }

static int bind(sqlite3_stmt *statement, int index, const Bound *value) {
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, index, value->integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(statement, index, value->real);
    case SQLITE_TEXT:
        return sqlite3_bind_text(statement, index, value->bytes, -1, SQLITE_STATIC);
    case SQLITE_BLOB:
        return sqlite3_bind_blob64(statement, index, value->bytes, value->size, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, index);
    }
}

sqlite3_stmt *store_query(Store *store, const char *sql, const Bound *values) {
    g_assert(store->depth > 0);
    if (store->failed)
        return NULL;
    sqlite3_stmt *statement = g_hash_table_lookup(store->statements, sql);
    if (!statement) {
        store_check(store, sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL));
        if (store->failed)
            return NULL;
        g_hash_table_insert(store->statements, (void *)sql, statement);
    }
    sqlite3_reset(statement);
    for (int i = 0; values && values[i].type; i++)
        store_check(store, bind(statement, i + 1, &values[i]));
    return store->failed ? NULL : statement;
}

bool store_step(Store *store, sqlite3_stmt *statement) {
    if (store->failed)
        return false;
    int code = sqlite3_step(statement);
    if (code != SQLITE_ROW && code != SQLITE_DONE)
        store_check(store, code);
    return code == SQLITE_ROW;
}

void store_execute(Store *store, const char *sql, const Bound *values) {
    store_step(store, store_query(store, sql, values));
}

int64_t store_integer(Store *store, const char *sql, const Bound *values) {
    sqlite3_stmt *row = store_query(store, sql, values);
    int64_t integer = store_step(store, row) ? sqlite3_column_int64(row, 0) : 0;
    sqlite3_reset(row);
    return integer;
}

int64_t store_insert(Store *store, const char *sql, const Bound *values) {
    store_execute(store, sql, values);
    return store->failed ? 0 : sqlite3_last_insert_rowid(store->db);
}

void store_script(Store *store, const char *sql) {
    if (!store->failed)
        store_check(store, sqlite3_exec(store->db, sql, NULL, NULL, NULL));
}

static void begin(Store *store, const char *sql) {
    if (store->depth++)
        return;
    store->failed = false;
    store->first_added = 0;
    store_execute(store, sql, NULL);
}

void store_begin_reading(Store *store) { begin(store, "BEGIN"); }

void store_begin(Store *store) { begin(store, store->access == STORE_READ ? "BEGIN" : "BEGIN IMMEDIATE"); }

/* A statement that was not read to its end would keep its lock. */
static void reset_statements(Store *store) {
    for (sqlite3_stmt *each = NULL; (each = sqlite3_next_stmt(store->db, each));)
        if (sqlite3_stmt_busy(each))
            sqlite3_reset(each);
}

bool store_commit(Store *store) {
    if (store->depth == 1) {
        reset_statements(store);
        store_execute(store, "COMMIT", NULL);
        if (store->failed) {
            if (store->first_added)
                claims_release_from(store, store->first_added);
            reset_statements(store);
            /* If this fails too, the next reader rolls the journal back. */
            sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
        }
        if (store->is_unsynced && sqlite3_exec(store->db, "PRAGMA synchronous = FULL", NULL, NULL, NULL) == SQLITE_OK)
            store->is_unsynced = false;
    }
    store->depth--;
    return !store->failed;
}

const char *store_column_text(sqlite3_stmt *row, int column, Arena *arena) {
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? arena_text(arena, text, (size_t)sqlite3_column_bytes(row, column)) : NULL;
}

int store_column_choice(Store *store, sqlite3_stmt *row, int column, const char *const *names, size_t count) {
    const char *text = (const char *)sqlite3_column_text(row, column);
    for (size_t i = 0; text && i < count; i++)
        if (strcmp(text, names[i]) == 0)
            return (int)i;
    store_fail_damaged(store);
    return 0;
}

void *store_keep_array(Arena *arena, GArray *array, size_t *count) {
    *count = array->len;
    return arena_own(arena, g_array_free(array, false), g_free);
}

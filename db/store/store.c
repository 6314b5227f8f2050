/* Opens a store: makes a new one, or checks that the file is one of ours. */
#include <sys/stat.h>

#include "db/store/extent.h"
#include "db/store/parts.h"

enum { SCHEMA = 2 };

static const char geopackage_schema[] = {
#include "embedded/db/layers/core.sql.inc"
};
static const char schema[] = {
#include "embedded/db/store/schema.sql.inc"
};
static const char shapes_schema[] = {
#include "embedded/db/store/shapes.sql.inc"
};
static const char firings_schema[] = {
#include "embedded/db/store/firings.sql.inc"
};

/* time_format() in plain SQL. SQLite's calendar is sound for the years 1600 to 9999, so others are moved into that
 * range by whole cycles of 400 years. */
#define MICROS "(\\1 % 1000000 + 1000000) % 1000000"
#define SECONDS "(\\1 - " MICROS ") / 1000000"
#define IN_CYCLE "(" SECONDS " % 12622780800 + 12622780800) % 12622780800"
static const char time_text[] =
    "CASE WHEN \\1 % 1000000 = 0 AND \\1 BETWEEN -11676096000000000 AND 253402300799000000"
    " THEN strftime('%Y-%m-%dT%H:%M:%S', \\1 / 1000000, 'unixepoch')"
    " ELSE printf('%04d', strftime('%Y', " IN_CYCLE ", 'unixepoch') + (" SECONDS " - " IN_CYCLE ") / 12622780800 * 400)"
    " || strftime('-%m-%dT%H:%M:%S', " IN_CYCLE ", 'unixepoch') || rtrim(rtrim(printf('.%06d', " MICROS "), '0'), '.')"
    " END";

static void define(Store *store, const char *script) {
    g_autoptr(GRegex) call = g_regex_new("TIME_TEXT\\((\\w+(\\([^()]*\\))?)\\)", G_REGEX_RAW, 0, NULL);
    g_autofree char *sql = g_regex_replace(call, script, -1, 0, time_text, 0, NULL);
    store_script(store, sql);
}

static void create_schema(Store *store) {
    define(store, geopackage_schema);
    define(store, schema);
    define(store, shapes_schema);
    define(store, firings_schema);
    store_execute(store, "INSERT INTO situ_store VALUES (?)", BIND(INTEGER(SCHEMA)));
}

static void migrate_from_1(Store *store) {
    store_script(store, "DROP VIEW results");
    define(store, shapes_schema);
    store_script(store, "CREATE TABLE situ_old_firings AS SELECT * FROM situ_firings; DROP TABLE situ_firings");
    define(store, firings_schema);
    store_script(store, "INSERT INTO situ_firings (run, time, process, rule, last, count)"
                        " SELECT run, time, process, rule, last, count FROM situ_old_firings;"
                        "DROP TABLE situ_old_firings; UPDATE situ_store SET schema = 2");
}

/* A store that is only read stays as it is. */
static bool migrate(Store *store) {
    store_begin(store);
    if (store_integer(store, "SELECT schema FROM situ_store", NULL) == 1) /* another process may have been quicker */
        migrate_from_1(store);
    return store_commit(store);
}

static off_t file_size(const Store *store) {
    struct stat file;
    return fstat(store->probe, &file) == 0 ? file.st_size : 0;
}

/* Whether it is an older one. */
static bool check_schema(Store *store) {
    if (!store_integer(store, "SELECT count(*) FROM sqlite_master WHERE name = 'situ_store'", NULL))
        store_fail(store, file_size(store) ? "is not a Situ store" : "is an empty file");
    /* SQLite takes a last page that was cut short for a whole one. */
    int64_t page_size = store_integer(store, "PRAGMA page_size", NULL);
    if (page_size && file_size(store) % page_size)
        store_fail_damaged(store);
    int64_t found = store_integer(store, "SELECT schema FROM situ_store", NULL);
    if (found > SCHEMA)
        store_fail(store, "is from a newer Situ: its schema is %" G_GINT64_FORMAT ", and this Situ reads up to %d",
                   found, SCHEMA);
    else if (found < 1)
        store_fail_damaged(store);
    return found < SCHEMA;
}

static bool prepare_schema(Store *store) {
    store_begin_reading(store);
    store_integer(store, "PRAGMA schema_version", NULL); /* rolls back a creation that was cut short */
    bool is_new = store->access == STORE_CREATE && file_size(store) == 0;
    bool is_old = !is_new && check_schema(store);
    if (!store_commit(store))
        return false;
    if (!is_new)
        return !is_old || store->access == STORE_READ || migrate(store);
    store_script(store, "PRAGMA page_size = 8192");
    store_begin(store);
    if (file_size(store) == 0) /* another process may have been quicker */
        create_schema(store);
    else
        check_schema(store);
    return store_commit(store);
}

static bool open_database(Store *store) {
    /* SQLite gives a meaning to `:memory:` and to names that start with `file:`. */
    g_autofree char *name = g_strconcat(g_path_is_absolute(store->path) ? "" : "./", store->path, NULL);
    /* Even a reader must be able to roll back the journal of a writer that was killed. */
    store_check(store, sqlite3_open_v2(name, &store->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL));
    if (store->failed)
        return false;
    store_wait_when_busy(store);
    store_check(store, store_extent_define(store->db));
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    if (store->access == STORE_READ)
        store_script(store, "PRAGMA query_only = ON");
    if (!prepare_schema(store))
        return false;
    /* A GIS may have put the store in WAL mode; a foreign file's log is not ours to fold in. */
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, store->access == STORE_READ, NULL);
    return true;
}

static void finalize(void *statement) { sqlite3_finalize(statement); }

static Store *new_store(const char *path, StoreAccess access) {
    Store *store = g_new(Store, 1);
    *store = (Store){.path = g_strdup(path), .access = access, .claims = -1, .probe = -1};
    store->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize);
    return store;
}

static Store *give_up(Store *store, char **why) {
    *why = g_steal_pointer(&store->error);
    store_close(store);
    return NULL;
}

Store *store_open(const char *path, StoreAccess access, char **why) {
    Store *store = new_store(path, access);
    return descriptors_open(store) && open_database(store) ? store : give_up(store, why);
}

/* With no tables yet. */
static Store *new_temporary_store(void) {
    Store *store = new_store("(memory)", STORE_WRITE);
    store->is_temporary = true;
    store_check(store, sqlite3_open_v2(":memory:", &store->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL));
    if (!store->failed)
        store_check(store, store_extent_define(store->db));
    return store;
}

Store *store_open_temporary(char **why) {
    Store *store = new_temporary_store();
    if (store->failed)
        return give_up(store, why);
    store_begin(store);
    create_schema(store);
    return store_commit(store) ? store : give_up(store, why);
}

bool store_is_temporary(const Store *store) { return store->is_temporary; }

Store *store_reopen(Store *store, char **why) {
    if (!store->is_temporary)
        return store_open(sqlite3_db_filename(store->db, "main"), STORE_WRITE, why);
    Store *copy = new_temporary_store();
    sqlite3_backup *backup = copy->failed ? NULL : sqlite3_backup_init(copy->db, "main", store->db, "main");
    if (backup)
        sqlite3_backup_step(backup, -1);
    if (!copy->failed)
        store_check(copy, backup ? sqlite3_backup_finish(backup) : sqlite3_errcode(copy->db));
    return copy->failed ? give_up(copy, why) : copy;
}

void store_close(Store *store) {
    if (!store)
        return;
    g_hash_table_destroy(store->statements);
    sqlite3_close(store->db);
    descriptors_close(store);
    g_free(store->error);
    g_free(store->path);
    g_free(store);
}

const char *store_path(const Store *store) { return store->path; }

/* Opens a store: makes a new one, or checks that the file is one of ours. */
#include "db/store/extent.h"
#include "db/store/parts.h"

enum { SCHEMA = 3 }; /* as schema.sql has it */

/* What has changed is dropped, and comes back as it is today. */
static void migrate_from(Store *store, int64_t schema) {
    store_script(store, "DROP VIEW IF EXISTS situ_rows; DROP VIEW IF EXISTS situ_fired");
    if (schema == 1)
        store_script(store, "DROP VIEW IF EXISTS results;"
                            "CREATE TABLE situ_old_firings AS SELECT * FROM situ_firings; DROP TABLE situ_firings");
    blank_add_missing(store);
    if (schema == 1)
        store_script(store, "INSERT INTO situ_firings (run, time, process, rule, last, count)"
                            " SELECT run, time, process, rule, last, count FROM situ_old_firings;"
                            "DROP TABLE situ_old_firings");
    store_execute(store, "UPDATE situ_store SET schema = ?", BIND(INTEGER(SCHEMA)));
}

/* A store that is only read stays as it is. */
static bool migrate(Store *store) {
    store_begin(store);
    int64_t schema = store_integer(store, "SELECT schema FROM situ_store", NULL);
    if (schema < SCHEMA) /* another process may have been quicker */
        migrate_from(store, schema);
    return store_commit(store);
}

/* Whether it is an older one. */
static bool check_schema(Store *store) {
    if (!store_integer(store, "SELECT count(*) FROM sqlite_master WHERE name = 'situ_store'", NULL))
        store_fail(store, descriptors_file_size(store) ? "is not a Situ store" : "is an empty file");
    /* SQLite takes a last page that was cut short for a whole one. */
    int64_t page_size = store_integer(store, "PRAGMA page_size", NULL);
    if (page_size && descriptors_file_size(store) % page_size)
        store_fail_damaged(store);
    int64_t found = store_integer(store, "SELECT schema FROM situ_store", NULL);
    if (found > SCHEMA)
        store_fail(store, "is from a newer Situ: its schema is %" G_GINT64_FORMAT ", and this Situ reads up to %d",
                   found, SCHEMA);
    else if (found < 1)
        store_fail_damaged(store);
    return found < SCHEMA;
}

/* A blank store holds nothing that a power cut could lose, and the first results in it sync the whole file. */
static bool create_if_empty(Store *store) {
    store_begin_reading(store);
    store_integer(store, "PRAGMA schema_version", NULL); /* rolls back a creation that was cut short */
    bool is_empty = descriptors_file_size(store) == 0;
    if (!store_commit(store) || !is_empty)
        return !store->failed;
    store_script(store, "PRAGMA synchronous = OFF");
    blank_copy(store);
    store_script(store, "PRAGMA synchronous = FULL");
    return !store->failed;
}

static bool prepare_schema(Store *store) {
    if (store->access == STORE_CREATE && !create_if_empty(store))
        return false;
    store_begin_reading(store);
    bool is_old = check_schema(store);
    return store_commit(store) && (!is_old || store->access == STORE_READ || migrate(store));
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
    if (!store->failed)
        blank_copy(store);
    return store->failed ? give_up(store, why) : store;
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

/* The blank store, which the build makes of the schema. A new store is a copy of it, which is quicker than running the
 * schema, and an older store gets from it what it lacks. */
#include <string.h>
#include <unistd.h>

#include "db/store/parts.h"

static const char image[] = {
#include "embedded/blank.gpkg.inc"
};

/* It must be closed, also after a failure. */
static sqlite3 *open_blank(Store *store) {
    sqlite3 *blank = NULL;
    sqlite3_int64 size = sizeof image - 1;
    if (sqlite3_open_v2(":memory:", &blank, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK ||
        sqlite3_deserialize(blank, "main", (unsigned char *)image, size, size, SQLITE_DESERIALIZE_READONLY) !=
            SQLITE_OK)
        store_fail(store, "cannot be set up: %s", sqlite3_errmsg(blank));
    sqlite3_exec(blank, "PRAGMA mmap_size = 100000000", NULL, NULL, NULL); /* its pages are then read in place */
    return blank;
}

void blank_copy(Store *store) {
    sqlite3 *blank = open_blank(store);
    sqlite3_backup *backup = store->failed ? NULL : sqlite3_backup_init(store->db, "main", blank, "main");
    int code = backup ? sqlite3_backup_step(backup, 0) : sqlite3_errcode(store->db); /* this only takes the lock */
    if (backup && code == SQLITE_OK && descriptors_file_size(store) == 0)
        code = sqlite3_backup_step(backup, -1);
    sqlite3_backup_finish(backup);
    store_check(store, code == SQLITE_DONE ? SQLITE_OK : code);
    sqlite3_close(blank);
}

/* The header is left out, since SQLite writes its own into a copy. Its count of transactions would not do: that also
 * starts afresh in a backup of a full store. */
static bool is_unwritten(const Store *store) {
    enum { HEADER = 100 };
    const off_t size = sizeof image - 1;
    if (descriptors_file_size(store) != size)
        return false;
    char bytes[1 << 14];
    for (off_t at = HEADER; at < size; at += (off_t)sizeof bytes) {
        size_t count = MIN(sizeof bytes, (size_t)(size - at));
        if (pread(store->probe, bytes, count, at) != (ssize_t)count || memcmp(bytes, image + at, count) != 0)
            return false;
    }
    return true;
}

void store_begin_first_run(Store *store) {
    if (!store->depth && is_unwritten(store)) {
        store->failed = false;
        store_script(store, "PRAGMA synchronous = OFF");
        store->is_unsynced = true;
        store_begin(store);
        if (is_unwritten(store)) /* another process may have been quicker */
            return;
        store_commit(store);
    }
    store_begin(store);
}

void blank_add_missing(Store *store) {
    sqlite3 *blank = open_blank(store);
    sqlite3_stmt *row = NULL;
    int code =
        sqlite3_prepare_v2(blank, "SELECT name, sql FROM sqlite_master WHERE name NOT GLOB 'sqlite_*'", -1, &row, NULL);
    while (code == SQLITE_OK && sqlite3_step(row) == SQLITE_ROW)
        if (!store_integer(store, "SELECT 1 FROM sqlite_master WHERE name = ? COLLATE NOCASE",
                           BIND(TEXT(sqlite3_column_text(row, 0)))))
            store_script(store, (const char *)sqlite3_column_text(row, 1));
    if (sqlite3_finalize(row) != SQLITE_OK || code != SQLITE_OK)
        store_fail(store, "cannot be brought up to date: %s", sqlite3_errmsg(blank));
    sqlite3_close(blank);
}

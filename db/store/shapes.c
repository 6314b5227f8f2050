#include "db/store/shapes.h"

#include "db/store/sql.h"

static char *read_shape(Store *store, int64_t run, double key, bool is_needed) {
    store_begin_reading(store);
    sqlite3_stmt *row =
        store_query(store, "SELECT wkt FROM situ_shapes WHERE run = ? AND key = ?", BIND(INTEGER(run), REAL(key)));
    char *wkt = store_step(store, row) ? g_strdup((const char *)sqlite3_column_text(row, 0)) : NULL;
    if (!wkt && is_needed)
        store_fail_damaged(store);
    if (!store_commit(store))
        g_clear_pointer(&wkt, g_free);
    return wkt;
}

char *store_read_shape(Store *store, int64_t run, double key) { return read_shape(store, run, key, true); }

char *store_find_shape(Store *store, int64_t run, double key) { return read_shape(store, run, key, false); }

void shapes_write(Store *store, int64_t run, double key, const char *wkt) {
    store_execute(store, "INSERT OR IGNORE INTO situ_shapes VALUES (?, ?, ?)",
                  BIND(INTEGER(run), REAL(key), TEXT(wkt)));
}

void shapes_inherit(Store *store, int64_t run, int64_t parent) {
    store_execute(store, "INSERT INTO situ_shapes SELECT ?, key, wkt FROM situ_shapes WHERE run = ?",
                  BIND(INTEGER(run), INTEGER(parent)));
}

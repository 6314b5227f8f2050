/* For the store's own files: statements and transactions. The first failure in a transaction is kept, and makes all
 * that follows do nothing, so only the end of a transaction need be checked. */
#ifndef DB_STORE_SQL_H
#define DB_STORE_SQL_H

#include <sqlite3.h>

#include "db/store/store.h"

enum { STORE_BUSY_SECONDS = 30 };

struct Store {
    char *path;
    sqlite3 *db;
    StoreAccess access;
    bool is_temporary;      /* it is in memory, and has no descriptors */
    bool is_unsynced;       /* see store_begin_first_run() */
    GHashTable *statements; /* by the address of their text */
    int depth;              /* of transactions */
    bool failed;
    char *error;
    gint64 busy_since;
    int claims, probe;   /* descriptors of the file: one holds our claims, the other sees everybody's */
    int64_t first_added; /* the first run that this transaction added, or 0 */
};

/* A value to bind. Texts and blobs are not copied; NULL ones are SQL's NULL. */
typedef struct {
    int type; /* SQLITE_INTEGER and so on; 0 ends a list */
    int64_t integer;
    double real;
    const void *bytes;
    size_t size;
} Bound;

#define INTEGER(x) ((Bound){.type = SQLITE_INTEGER, .integer = (int64_t)(x)})
#define REAL(x) ((Bound){.type = SQLITE_FLOAT, .real = (x)})
#define TEXT(x) ((Bound){.type = SQLITE_TEXT, .bytes = (x)})
#define BLOB(x, length) ((Bound){.type = SQLITE_BLOB, .bytes = (x), .size = (length)})
#define NOTHING ((Bound){.type = SQLITE_NULL})
#define BIND(...) ((const Bound[]){__VA_ARGS__, {0}})

/* Like store_begin(), but it keeps no writer from starting. End it with store_commit(). */
void store_begin_reading(Store *store);

/* Fails the transaction. The message is the store's name and this phrase. */
void store_fail(Store *store, const char *format, ...) G_GNUC_PRINTF(2, 3);
void store_fail_damaged(Store *store);

/* These work within a transaction. `sql` is one statement in static memory, and `values` may be NULL. */

/* Ready for store_step(); NULL after a failure. Running the same text again starts it over. */
sqlite3_stmt *store_query(Store *store, const char *sql, const Bound *values);
/* Whether there is another row. */
bool store_step(Store *store, sqlite3_stmt *statement);
void store_execute(Store *store, const char *sql, const Bound *values);
/* The first column of the first row, or 0. */
int64_t store_integer(Store *store, const char *sql, const Bound *values);
/* Executes an INSERT, and gives the new row's key. */
int64_t store_insert(Store *store, const char *sql, const Bound *values);
/* Any statements, from any memory. */
void store_script(Store *store, const char *sql);

/* A copy of a column in the arena; NULL for NULL. */
const char *store_column_text(sqlite3_stmt *row, int column, Arena *arena);
/* Which of `names` a column holds. Anything else fails as damage, and gives 0. */
int store_column_choice(Store *store, sqlite3_stmt *row, int column, const char *const *names, size_t count);
/* Hands an array over to the arena, and gives its items. */
void *store_keep_array(Arena *arena, GArray *array, size_t *count);

/* Has SQLite wait for other connections, for at most STORE_BUSY_SECONDS. */
void store_wait_when_busy(Store *store);
/* Fails the transaction with SQLite's last error, unless `code` is SQLITE_OK. */
void store_check(Store *store, int code);

#endif

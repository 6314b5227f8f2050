#include "db/source/driver.h"

#include <string.h>

#include "db/source/spatialite.h"
#include "db/source/sql_text.h"
#include "db/source/sqlite_times.h"

enum { STEPS_BETWEEN_CLOCK_READS = 20000, SAMPLED_STAMPS = 1000 };

/* A query, prepared for the arguments that are times. */
typedef struct {
    char *times; /* a 't' for each of them, and a '-' for any other */
    sqlite3_stmt *statement;
    bool needs_sampling;
} Prepared;

typedef struct {
    Connection connection;
    sqlite3 *database;
    GHashTable *statements; /* an array of Prepared, by the address of their text */
    SqliteTimes times;
    Spatialite *spatialite; /* once it is needed */
    int seconds;
    gint64 deadline; /* 0 until the running query has taken some time */
    bool writing, wants_spatialite;
} Sqlite;

static int is_overdue(void *context) {
    Sqlite *sqlite = context;
    gint64 now = g_get_monotonic_time();
    if (!sqlite->deadline)
        sqlite->deadline = now + (gint64)sqlite->seconds * G_USEC_PER_SEC;
    return now > sqlite->deadline || watchdog_stops(sqlite->connection.watchdog);
}

/* Some of SpatiaLite's functions write, even from within a SELECT. */
static int vetoes_commit(void *context) { return !((Sqlite *)context)->writing; }

static bool fail(Sqlite *sqlite, char **why) {
    const char *message = sqlite3_errmsg(sqlite->database);
    sqlite->wants_spatialite = strstr(message, "no such function") || strstr(message, "no such module");
    if (sqlite3_errcode(sqlite->database) != SQLITE_INTERRUPT)
        *why = g_strdup(message);
    else if (watchdog_stops(sqlite->connection.watchdog))
        *why = watchdog_cause(sqlite->connection.watchdog);
    else
        *why = g_strdup_printf(DRIVER_TOO_SLOW, sqlite->seconds);
    return false;
}

static void prepared_clear(void *data) {
    Prepared *prepared = data;
    g_free(prepared->times);
    sqlite3_finalize(prepared->statement);
}

static Prepared *find_prepared(Sqlite *sqlite, SourceRequest request) {
    GArray *variants = g_hash_table_lookup(sqlite->statements, request.sql);
    if (!variants) {
        variants = g_array_new(FALSE, FALSE, sizeof(Prepared));
        g_array_set_clear_func(variants, prepared_clear);
        g_hash_table_insert(sqlite->statements, (char *)request.sql, variants);
    }
    char times[SQL_MOST_PARAMETERS + 1];
    for (size_t i = 0; i < request.argument_count; i++)
        times[i] = !sqlite->writing && rows_is_time(request.arguments[i]) ? 't' : '-';
    times[request.argument_count] = '\0';
    guint index = 0;
    while (index < variants->len && !g_str_equal(g_array_index(variants, Prepared, index).times, times))
        index++;
    if (index == variants->len)
        g_array_append_vals(variants, &(Prepared){.times = g_strdup(times)}, 1);
    return &g_array_index(variants, Prepared, index);
}

static Prepared *prepare(Sqlite *sqlite, SourceRequest request, char **why) {
    Prepared *prepared = find_prepared(sqlite, request);
    sqlite->deadline = 0;
    if (!prepared->statement) {
        bool has_times = strchr(prepared->times, 't');
        if (has_times && sqlite_times_in_arithmetic(request)) {
            *why = g_strdup("SQLite would add or subtract with the year of a time; write datetime(:time, '-1 day') or "
                            "julianday(:time) - julianday(taken), or CAST(:time AS INTEGER) for the year");
            return NULL;
        }
        g_autofree char *sql = has_times ? sqlite_times_rewrite(request, &prepared->needs_sampling) : NULL;
        if (sqlite3_prepare_v3(sqlite->database, sql ? sql : request.sql, -1, SQLITE_PREPARE_PERSISTENT,
                               &prepared->statement, NULL)) {
            fail(sqlite, why);
            return NULL;
        }
    }
    sqlite3_stmt *statement = prepared->statement;
    for (int i = 0; i < (int)request.argument_count; i++) {
        SqlValue value = request.arguments[i];
        if (value.kind == SQL_TEXT)
            sqlite3_bind_text(statement, i + 1, value.text, -1, SQLITE_TRANSIENT);
        else if (value.kind == SQL_REAL)
            sqlite3_bind_double(statement, i + 1, value.number);
        else if (value.kind == SQL_INTEGER)
            sqlite3_bind_int64(statement, i + 1, value.integer);
        else
            sqlite3_bind_null(statement, i + 1);
    }
    return prepared;
}

static bool put_blob(Sqlite *sqlite, sqlite3_stmt *statement, int column, GString *answer) {
    const unsigned char *blob = sqlite3_column_blob(statement, column);
    size_t size = (size_t)sqlite3_column_bytes(statement, column);
    bool is_geometry = spatialite_is_geometry(blob, size);
    if (is_geometry && !sqlite->spatialite) {
        sqlite->wants_spatialite = true;
        return false;
    }
    g_autofree char *ewkb =
        is_geometry ? spatialite_to_ewkb(sqlite->spatialite, sqlite3_column_value(statement, column)) : NULL;
    g_autofree char *digits = ewkb ? NULL : rows_hexadecimal(blob, size);
    rows_put(answer, (SqlValue){.kind = SQL_TEXT, .text = ewkb ? ewkb : digits});
    return true;
}

static bool put_cell(Sqlite *sqlite, sqlite3_stmt *statement, int column, GString *answer) {
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_BLOB)
        return put_blob(sqlite, statement, column, answer);
    SqlValue value = {.kind = SQL_NULL};
    if (type == SQLITE_INTEGER)
        value = (SqlValue){.kind = SQL_INTEGER, .integer = sqlite3_column_int64(statement, column)};
    else if (type == SQLITE_FLOAT)
        value = (SqlValue){.kind = SQL_REAL, .number = sqlite3_column_double(statement, column)};
    else if (type == SQLITE_TEXT)
        value = (SqlValue){.kind = SQL_TEXT, .text = (const char *)sqlite3_column_text(statement, column)};
    rows_put(answer, value);
    return true;
}

static bool collect(Sqlite *sqlite, sqlite3_stmt *statement, GString *answer, char **why) {
    int status = sqlite3_step(statement), columns = sqlite3_column_count(statement);
    rows_put(answer, (SqlValue){.kind = SQL_INTEGER, .integer = columns});
    for (int i = 0; i < columns; i++)
        rows_put(answer, (SqlValue){.kind = SQL_TEXT, .text = sqlite3_column_name(statement, i)});
    for (; status == SQLITE_ROW; status = sqlite3_step(statement))
        for (int i = 0; i < columns; i++)
            if (!put_cell(sqlite, statement, i, answer) || answer->len > DRIVER_MOST_BYTES) {
                *why = g_strdup(sqlite->wants_spatialite ? "a geometry is in SpatiaLite's layout" : DRIVER_TOO_LARGE);
                return false;
            }
    return status == SQLITE_DONE || fail(sqlite, why);
}

/* An index would hide the stamps that are numbers, or in another format, so some rows are first read without it. */
static bool sample_stamps(Sqlite *sqlite, Prepared *prepared, char **why) {
    sqlite->times.samples = SAMPLED_STAMPS;
    sqlite->times.sampled = false;
    int status = SQLITE_ROW;
    while (status == SQLITE_ROW)
        status = sqlite3_step(prepared->statement);
    bool sound = status == SQLITE_DONE || sqlite->times.sampled || fail(sqlite, why);
    sqlite3_reset(prepared->statement);
    sqlite->times.samples = 0;
    prepared->needs_sampling = !sound;
    return sound;
}

static bool attempt(Sqlite *sqlite, SourceRequest request, GString *answer, char **why) {
    sqlite->wants_spatialite = false;
    Prepared *prepared = prepare(sqlite, request, why);
    if (!prepared)
        return false;
    if (!sqlite3_stmt_readonly(prepared->statement)) {
        *why = g_strdup("sources are read-only, and this query writes");
        return false;
    }
    bool done = (!prepared->needs_sampling || sample_stamps(sqlite, prepared, why)) &&
                collect(sqlite, prepared->statement, answer, why);
    sqlite3_reset(prepared->statement);
    return done;
}

static bool query(Connection *connection, SourceRequest request, GString *answer, char **why) {
    Sqlite *sqlite = (Sqlite *)connection;
    if (attempt(sqlite, request, answer, why))
        return true;
    if (!sqlite->wants_spatialite || sqlite->spatialite)
        return false;
    g_autofree char *first_cause = g_steal_pointer(why);
    g_autofree char *load_cause = NULL;
    sqlite->spatialite = spatialite_load(sqlite->database, &load_cause);
    if (!sqlite->spatialite) {
        *why = g_strdup_printf("%s; %s", first_cause, load_cause);
        return false;
    }
    return attempt(sqlite, request, g_string_truncate(answer, 0), why);
}

bool sqlite_source_write(Connection *connection, SourceRequest request, char **why) {
    Sqlite *sqlite = (Sqlite *)connection;
    sqlite->writing = true;
    const Prepared *prepared = prepare(sqlite, request, why);
    sqlite3_stmt *statement = prepared ? prepared->statement : NULL;
    bool done = statement && (sqlite3_step(statement) == SQLITE_DONE || fail(sqlite, why));
    sqlite3_reset(statement);
    sqlite->writing = false;
    return done;
}

bool sqlite_source_has_moved(Connection *connection) {
    int has_moved = 0;
    sqlite3_file_control(((Sqlite *)connection)->database, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    return has_moved;
}

static void close_sqlite(Connection *connection) {
    Sqlite *sqlite = (Sqlite *)connection;
    g_hash_table_unref(sqlite->statements);
    spatialite_free(sqlite->spatialite);
    sqlite3_close_v2(sqlite->database);
    g_free(sqlite);
}

static void unhex(sqlite3_context *context, int count, sqlite3_value **arguments) {
    (void)count;
    const char *digits = (const char *)sqlite3_value_text(arguments[0]);
    size_t size = digits ? strlen(digits) / 2 : 0;
    unsigned char *bytes = g_malloc(size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (unsigned char)(g_ascii_xdigit_value(digits[2 * i]) * 16 + g_ascii_xdigit_value(digits[2 * i + 1]));
    sqlite3_result_blob64(context, bytes, size, g_free);
}

static void restrict_to_reading(Sqlite *sqlite) {
    sqlite3 *database = sqlite->database;
    sqlite3_db_config(database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
    /* Otherwise a misspelt column in double quotes is silently a string. */
    sqlite3_db_config(database, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_limit(database, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, DRIVER_MOST_BYTES / 2);
    sqlite3_commit_hook(database, vetoes_commit, sqlite);
    sqlite3_busy_timeout(database, sqlite->seconds * 1000);
    sqlite3_progress_handler(database, STEPS_BETWEEN_CLOCK_READS, is_overdue, sqlite);
}

Connection *sqlite_source_open(const char *path, int seconds, Time zone, char **why) {
    if (path && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        *why = g_strdup(g_file_test(path, G_FILE_TEST_EXISTS) ? "it is not a regular file" : "there is no such file");
        return NULL;
    }
    Sqlite *sqlite = g_new(Sqlite, 1);
    *sqlite = (Sqlite){.connection = {.query = query, .close = close_sqlite},
                       .statements = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                       .times = {.zone = zone},
                       .seconds = seconds};
    int flags = SQLITE_OPEN_NOMUTEX | (path ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE);
    if (sqlite3_open_v2(path ? path : ":memory:", &sqlite->database, flags, NULL) != SQLITE_OK) {
        fail(sqlite, why);
        close_sqlite(&sqlite->connection);
        return NULL;
    }
    restrict_to_reading(sqlite);
    sqlite_times_install(sqlite->database, &sqlite->times);
    if (!path)
        sqlite3_create_function(sqlite->database, "unhex", 1, SQLITE_UTF8, NULL, unhex, NULL, NULL);
    return &sqlite->connection;
}

/* Each query runs in a read-only transaction of its own, which is rolled back. The commands go in one pipeline, and so
 * cost one round trip. A pooler hands its sessions to other clients, so there the settings last for the transaction and
 * no statement is named. A session that ends with the connection keeps both, which is several times as fast. */
#include "db/source/driver.h"

#include <poll.h>
#include <string.h>

#include "db/source/libpq.h"
#include "db/source/postgresql_types.h"

enum { MILLISECONDS_BETWEEN_WATCHDOG_CALLS = 100 };

typedef struct {
    Connection connection;
    Libpq pq;
    PGconn *server;
    char *settings;      /* the statement that makes them in each transaction; NULL if the session has them */
    GHashTable *queries; /* TypedQuery, by typed_query_key() */
    GHashTable *names;   /* of the prepared statements, by their TypedQuery */
    int seconds;
    gint64 deadline;
} Postgresql;

/* Where results go; each may be NULL. */
typedef struct {
    GString *answer;
    GArray *types; /* of the parameters */
} Wanted;

static char *too_slow(const Postgresql *source) { return g_strdup_printf(DRIVER_TOO_SLOW, source->seconds); }

static char *describe_loss(Postgresql *source) {
    source->connection.was_lost = true;
    return libpq_error(&source->pq, source->server, NULL);
}

static bool wait_for_result(Postgresql *source, char **why) {
    const Libpq *pq = &source->pq;
    while (pq->PQisBusy(source->server)) {
        int unsent = pq->PQflush(source->server);
        gint64 left = (source->deadline - g_get_monotonic_time()) / 1000;
        struct pollfd watched = {pq->PQsocket(source->server), (short)(POLLIN | (unsent ? POLLOUT : 0)), 0};
        Watchdog *watchdog = source->connection.watchdog;
        if (unsent >= 0 && (left <= 0 || watchdog_stops(watchdog))) {
            *why = left <= 0 ? too_slow(source) : watchdog_cause(watchdog);
            return false;
        }
        if (unsent >= 0 && poll(&watched, 1, (int)MIN(left, MILLISECONDS_BETWEEN_WATCHDOG_CALLS)) == 0)
            continue;
        if (unsent < 0 || !pq->PQconsumeInput(source->server)) {
            *why = describe_loss(source);
            return false;
        }
    }
    return true;
}

/* Of an interval such as `1 year 2 mons -3 days +04:05:06.5`. Months and years have their mean lengths. */
static double interval_seconds(const char *text) {
    double seconds = 0;
    for (char *end = NULL; *text; text = end + strspn(end, " abcdefghijklmnopqrstuvwxyz")) {
        double sign = *text == '-' ? -1 : 1, number = g_ascii_strtod(text, &end);
        if (end == text)
            break;
        if (*end == ':') {
            double minutes = g_ascii_strtod(end + 1, &end);
            return seconds + number * 3600 + sign * (minutes * 60 + g_ascii_strtod(end + (*end == ':'), NULL));
        }
        Time unit = g_str_has_prefix(end, " year")  ? 12 * TIME_MEAN_MONTH
                    : g_str_has_prefix(end, " mon") ? TIME_MEAN_MONTH
                                                    : TIME_DAY;
        seconds += number * ((double)unit / TIME_SECOND);
    }
    return seconds;
}

static SqlValue read_cell(const Libpq *pq, const PGresult *row, int column) {
    const char *text = pq->PQgetvalue(row, 0, column);
    Oid type = pq->PQftype(row, column);
    if (pq->PQgetisnull(row, 0, column))
        return (SqlValue){.kind = SQL_NULL};
    if (type == OID_BOOL)
        return (SqlValue){.kind = SQL_FLAG, .integer = *text == 't'};
    if (type == OID_INTERVAL)
        return (SqlValue){.kind = SQL_DURATION, .number = interval_seconds(text)};
    bool is_whole = type == OID_NUMERIC && strlen(text) <= 18 && !strpbrk(text, ".NI");
    if (type == OID_INT2 || type == OID_INT4 || type == OID_INT8 || is_whole)
        return (SqlValue){.kind = SQL_INTEGER, .integer = g_ascii_strtoll(text, NULL, 10)};
    if (type == OID_FLOAT4 || type == OID_FLOAT8 || type == OID_NUMERIC)
        return (SqlValue){.kind = SQL_REAL, .number = g_ascii_strtod(text, NULL)};
    return (SqlValue){.kind = SQL_TEXT, .text = type == OID_BYTEA ? text + strlen("\\x") : text};
}

static void put_result(const Libpq *pq, const PGresult *result, GString *answer) {
    int columns = pq->PQnfields(result);
    if (answer->len == 0) {
        rows_put(answer, (SqlValue){.kind = SQL_INTEGER, .integer = columns});
        for (int i = 0; i < columns; i++)
            rows_put(answer, (SqlValue){.kind = SQL_TEXT, .text = pq->PQfname(result, i)});
    }
    for (int i = 0; i < columns && pq->PQntuples(result) > 0; i++)
        rows_put(answer, read_cell(pq, result, i));
}

static bool is_late(const Postgresql *source) { return g_get_monotonic_time() >= source->deadline - G_USEC_PER_SEC; }

static char *describe_failure(const Postgresql *source, const PGresult *result) {
    const char *state = source->pq.PQresultErrorField(result, PG_DIAG_SQLSTATE);
    bool timed_out = g_strcmp0(state, "57014") == 0 && is_late(source);
    return timed_out ? too_slow(source) : libpq_error(&source->pq, source->server, result);
}

static void take_result(Postgresql *source, const PGresult *result, Wanted wanted, char **refusal) {
    const Libpq *pq = &source->pq;
    ExecStatusType status = pq->PQresultStatus(result);
    if (status == PGRES_FATAL_ERROR && !*refusal)
        *refusal = describe_failure(source, result);
    else if (wanted.answer && (status == PGRES_SINGLE_TUPLE || status == PGRES_TUPLES_OK))
        put_result(pq, result, wanted.answer);
    for (int i = 0; wanted.types && i < MIN(pq->PQnparams(result), (int)wanted.types->len); i++)
        g_array_index(wanted.types, Oid, i) = pq->PQparamtype(result, i);
}

/* Ends the commands that were `sent`, and reads all their results. Those of the first `unwanted` are dropped. */
static Exchange exchange(Postgresql *source, bool sent, int unwanted, Wanted wanted, char **why) {
    const Libpq *pq = &source->pq;
    g_autofree char *refusal = NULL;
    /* The server gives up a second sooner, if it still can. */
    source->deadline = g_get_monotonic_time() + (gint64)(source->seconds + 1) * G_USEC_PER_SEC;
    if (!sent || !pq->PQpipelineSync(source->server)) {
        *why = describe_loss(source);
        return EXCHANGE_BROKEN;
    }
    for (bool ended = false; !ended;) {
        if (!wait_for_result(source, why))
            return EXCHANGE_BROKEN;
        PGresult *result = pq->PQgetResult(source->server);
        ended = result && pq->PQresultStatus(result) == PGRES_PIPELINE_SYNC;
        if (result)
            take_result(source, result, unwanted > 0 ? (Wanted){0} : wanted, &refusal);
        else if (--unwanted == 0 && wanted.answer)
            pq->PQsetSingleRowMode(source->server); /* for the command whose turn has come */
        pq->PQclear(result);
        bool too_large = wanted.answer && wanted.answer->len > DRIVER_MOST_BYTES;
        if (too_large || pq->PQstatus(source->server) != CONNECTION_OK) {
            *why = too_large ? g_strdup(DRIVER_TOO_LARGE) : describe_loss(source);
            return EXCHANGE_BROKEN;
        }
    }
    *why = g_steal_pointer(&refusal);
    return !*why ? EXCHANGE_DONE : is_late(source) ? EXCHANGE_BROKEN : EXCHANGE_REFUSED;
}

static bool send_command(Postgresql *source, const char *sql) {
    return source->pq.PQsendQueryParams(source->server, sql, 0, NULL, NULL, NULL, NULL, 0);
}

static bool begin(Postgresql *source) {
    return send_command(source, "BEGIN READ ONLY") && (!source->settings || send_command(source, source->settings));
}

/* After a refusal the server passes over the rest of the pipeline, and so over the ROLLBACK. */
static Exchange end(Postgresql *source, bool sent, Wanted wanted, char **why) {
    Exchange outcome =
        exchange(source, sent && send_command(source, "ROLLBACK"), source->settings ? 2 : 1, wanted, why);
    g_autofree char *later_cause = NULL;
    if (outcome == EXCHANGE_REFUSED &&
        exchange(source, send_command(source, "ROLLBACK"), 0, (Wanted){0}, &later_cause) != EXCHANGE_DONE)
        outcome = EXCHANGE_BROKEN;
    source->connection.is_broken = outcome == EXCHANGE_BROKEN;
    return outcome;
}

static bool send_prepare(Postgresql *source, const char *name, const TypedQuery *query) {
    return source->pq.PQsendPrepare(source->server, name, query->sql->str, (int)query->types->len,
                                    (const Oid *)query->types->data);
}

static Exchange describe(void *context, TypedQuery *query, char **why) {
    Postgresql *source = context;
    bool sent =
        begin(source) && send_prepare(source, "", query) && source->pq.PQsendDescribePrepared(source->server, "");
    return end(source, sent, (Wanted){.types = query->types}, why);
}

static const TypedQuery *find_query(Postgresql *source, SourceRequest request, char **why) {
    g_autofree char *key = typed_query_key(request);
    TypedQuery *query = g_hash_table_lookup(source->queries, key);
    if (!query && (query = typed_query_new(request, describe, source, why)))
        g_hash_table_insert(source->queries, g_steal_pointer(&key), query);
    return query;
}

static const char *find_name(Postgresql *source, const TypedQuery *query, char **why) {
    const char *known = g_hash_table_lookup(source->names, query);
    if (known)
        return known;
    g_autofree char *name = g_strdup_printf("situ%u", g_hash_table_size(source->names));
    if (end(source, begin(source) && send_prepare(source, name, query), (Wanted){0}, why) != EXCHANGE_DONE)
        return NULL;
    g_hash_table_insert(source->names, (void *)query, name);
    return g_steal_pointer(&name);
}

static bool ask(Connection *connection, SourceRequest request, GString *answer, char **why) {
    Postgresql *source = (Postgresql *)connection;
    const TypedQuery *query = find_query(source, request, why);
    const char *name = query && !source->settings ? find_name(source, query, why) : "";
    if (!query || !name)
        return false;
    size_t count = query->types->len;
    g_autofree char *numbers = g_malloc(count * VALUE_TEXT_SIZE);
    g_autofree const char **values = g_new0(const char *, count);
    for (size_t i = 0; i < count; i++) {
        SqlValue argument = request.arguments[g_array_index(query->arguments, int, i)];
        values[i] = argument.kind == SQL_NULL ? NULL : rows_text(argument, numbers + i * VALUE_TEXT_SIZE);
    }
    const Libpq *pq = &source->pq;
    bool sent =
        begin(source) && (*name ? pq->PQsendQueryPrepared(source->server, name, (int)count, values, NULL, NULL, 0)
                                : pq->PQsendQueryParams(source->server, query->sql->str, (int)count,
                                                        (const Oid *)query->types->data, values, NULL, NULL, 0));
    return end(source, sent, (Wanted){.answer = answer}, why) == EXCHANGE_DONE;
}

static void close_postgresql(Connection *connection) {
    Postgresql *source = (Postgresql *)connection;
    source->pq.PQfinish(source->server);
    g_hash_table_unref(source->names);
    g_hash_table_unref(source->queries);
    g_free(source->settings);
    g_free(source);
}

/* So that no setting of the server's changes what an answer looks like. The sign after the brackets is POSIX's, which
 * counts westwards. */
static char *write_settings(Time zone, int seconds, bool for_transaction) {
    int minutes = (int)(ABS(zone) / TIME_MINUTE);
    return g_strdup_printf(
        "SELECT count(set_config(name, setting, %s)) FROM (VALUES ('TimeZone', '<LOCAL>%c%02d:%02d'), "
        "('statement_timeout', '%ds'), ('DateStyle', 'ISO'), ('IntervalStyle', 'postgres'), "
        "('extra_float_digits', '3'), ('bytea_output', 'hex'), "
        "('standard_conforming_strings', 'on')) AS settings (name, setting)",
        for_transaction ? "true" : "false", zone > 0 ? '-' : '+', minutes / 60, minutes % 60, seconds);
}

/* A pooler greets its client with a made-up process number. */
static bool set_up(Postgresql *source, Time zone, char **why) {
    const Libpq *pq = &source->pq;
    g_autoptr(GString) answer = g_string_new("");
    bool sent = pq->PQsetnonblocking(source->server, 1) == 0 && pq->PQenterPipelineMode(source->server) &&
                send_command(source, "SELECT pg_backend_pid()");
    if (exchange(source, sent, 0, (Wanted){.answer = answer}, why) != EXCHANGE_DONE)
        return false;
    g_autoptr(GBytes) bytes = g_bytes_new_static(answer->str, answer->len);
    g_autofree SqlRows *rows = rows_decode(bytes);
    bool is_pooled = !rows || !rows->row_count || rows->cells[0].integer != pq->PQbackendPID(source->server);
    g_autofree char *settings = write_settings(zone, source->seconds, is_pooled);
    if (is_pooled)
        source->settings = g_steal_pointer(&settings);
    return is_pooled || exchange(source, send_command(source, settings), 0, (Wanted){0}, why) == EXCHANGE_DONE;
}

Connection *postgresql_source_open(const char *url, int seconds, Time zone, char **why) {
    Libpq pq;
    PGconn *server = libpq_connect(&pq, url, why);
    if (!server)
        return NULL;
    Postgresql *source = g_new(Postgresql, 1);
    *source = (Postgresql){.connection = {.query = ask, .close = close_postgresql},
                           .pq = pq,
                           .server = server,
                           .names = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                           .queries =
                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)typed_query_free),
                           .seconds = seconds};
    if (set_up(source, zone, why))
        return &source->connection;
    close_postgresql(&source->connection);
    return NULL;
}

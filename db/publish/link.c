#include "db/publish/link.h"

#include <poll.h>
#include <string.h>

enum { SEND_BYTES = 1 << 18 };

#define YEAR_2000 (946684800 * TIME_SECOND) /* from which PostgreSQL counts */

void link_fail(ServerLink *link, char *why) {
    if (link->why)
        g_free(why);
    else
        link->why = why;
}

static void check(ServerLink *link, bool sound) {
    if (!sound)
        link_fail(link, libpq_error(&link->pq, link->connection, NULL));
}

void link_open(ServerLink *link, const char *url) {
    *link = (ServerLink){.pending = g_string_new(NULL)};
    link->connection = libpq_connect(&link->pq, url, &link->why);
    if (link->connection)
        check(link, link->pq.PQsetnonblocking(link->connection, 1) == 0);
}

char *link_close(ServerLink *link) {
    if (link->connection)
        link->pq.PQfinish(link->connection);
    g_string_free(link->pending, true);
    return link->why;
}

static void await(ServerLink *link, short events) {
    struct pollfd socket = {.fd = link->pq.PQsocket(link->connection), .events = events};
    if (poll(&socket, 1, LINK_SILENCE_SECONDS * 1000) == 0)
        link_fail(link, g_strdup_printf("the server did not answer for %d s", LINK_SILENCE_SECONDS));
    else
        check(link, link->pq.PQconsumeInput(link->connection));
}

static void flush(ServerLink *link) {
    for (int left = 0; !link->why && (left = link->pq.PQflush(link->connection));) {
        check(link, left > 0);
        if (left > 0)
            await(link, POLLIN | POLLOUT);
    }
}

/* Reads the answers to what was sent, up to the start of a COPY. */
static int64_t receive(ServerLink *link) {
    const Libpq *pq = &link->pq;
    int64_t first_cell = 0;
    flush(link);
    for (ExecStatusType status = PGRES_COMMAND_OK; !link->why && status != PGRES_COPY_IN;) {
        if (pq->PQisBusy(link->connection)) {
            await(link, POLLIN);
            continue;
        }
        PGresult *result = pq->PQgetResult(link->connection);
        if (!result)
            break;
        status = pq->PQresultStatus(result);
        if (status == PGRES_TUPLES_OK && pq->PQntuples(result))
            first_cell = g_ascii_strtoll(pq->PQgetvalue(result, 0, 0), NULL, 10);
        else if (status != PGRES_TUPLES_OK && status != PGRES_COMMAND_OK && status != PGRES_COPY_IN)
            link_fail(link, libpq_error(pq, link->connection, result));
        pq->PQclear(result);
    }
    return first_cell;
}

int64_t link_execute(ServerLink *link, const char *sql, const char *const *arguments, int count) {
    if (link->why)
        return 0;
    check(link, arguments ? link->pq.PQsendQueryParams(link->connection, sql, count, NULL, arguments, NULL, NULL, 0)
                          : link->pq.PQsendQuery(link->connection, sql));
    return receive(link);
}

static void send_pending(ServerLink *link) {
    if (!link->why)
        check(link, link->pq.PQputCopyData(link->connection, link->pending->str, (int)link->pending->len) == 1);
    g_string_truncate(link->pending, 0);
    flush(link);
}

static void append_int32(ServerLink *link, int32_t integer) {
    int32_t big = GINT32_TO_BE(integer);
    g_string_append_len(link->pending, (const char *)&big, sizeof big);
}

void link_begin_copy(ServerLink *link, const char *sql) {
    static const char signature[] = "PGCOPY\n\377\r\n";
    link_execute(link, sql, NULL, 0);
    g_string_append_len(link->pending, signature, sizeof signature);
    append_int32(link, 0); /* flags */
    append_int32(link, 0); /* the length of an extension */
}

void link_put_row(ServerLink *link, int fields) {
    if (link->pending->len >= SEND_BYTES)
        send_pending(link);
    int16_t big = GINT16_TO_BE((int16_t)fields);
    g_string_append_len(link->pending, (const char *)&big, sizeof big);
}

void link_end_copy(ServerLink *link) {
    link_put_row(link, -1);
    send_pending(link);
    if (!link->why)
        check(link, link->pq.PQputCopyEnd(link->connection, NULL) == 1);
    receive(link);
}

void link_put_bytes(ServerLink *link, const void *bytes, size_t size) {
    append_int32(link, bytes ? (int32_t)size : -1);
    if (bytes)
        g_string_append_len(link->pending, bytes, (gssize)size);
}

void link_put_text(ServerLink *link, const char *text) { link_put_bytes(link, text, text ? strlen(text) : 0); }

void link_put_int32(ServerLink *link, int32_t integer) {
    append_int32(link, sizeof integer);
    append_int32(link, integer);
}

void link_put_int64(ServerLink *link, int64_t integer) {
    int64_t big = GINT64_TO_BE(integer);
    link_put_bytes(link, &big, sizeof big);
}

void link_put_double(ServerLink *link, double number) {
    int64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    link_put_int64(link, bits);
}

void link_put_time(ServerLink *link, Time time) { link_put_int64(link, time - YEAR_2000); }

void link_begin_array(ServerLink *link, ElementType type, size_t count) {
    link->array_start = link->pending->len;
    /* Its size, to be filled in; one dimension; no NULLs; the type; the length; the first index. */
    const int32_t heading[] = {0, 1, 0, type, (int32_t)count, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(heading); i++)
        append_int32(link, heading[i]);
}

void link_end_array(ServerLink *link) {
    int32_t big = GINT32_TO_BE((int32_t)(link->pending->len - link->array_start - sizeof big));
    memcpy(link->pending->str + link->array_start, &big, sizeof big);
}

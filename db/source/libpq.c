#include "db/source/libpq.h"

#include <dlfcn.h>
#include <glib.h>
#include <stddef.h>
#include <string.h>

#include "base/secrets.h"
#include "base/symbols.h"

#define LIBPQ_SYMBOL(name) {#name, offsetof(Libpq, name)},

static bool load(Libpq *pq, char **why) {
    static const Symbol symbols[] = {LIBPQ_FUNCTIONS(LIBPQ_SYMBOL)};
    if (symbols_load("libpq.so.5", symbols, G_N_ELEMENTS(symbols), pq))
        return true;
    *why = g_strdup_printf("cannot load PostgreSQL's client library: %s", dlerror());
    return false;
}

static void drop_notice(void *context, const char *message) {
    (void)context;
    (void)message;
}

/* libpq's own complaint would quote the URL, and a bare `@` or `/` in a password turns part of it into the host. */
static bool url_is_sound(const Libpq *pq, const char *url) {
    PQconninfoOption *options = pq->PQconninfoParse(url, NULL);
    bool sound = options != NULL;
    for (const PQconninfoOption *option = options; sound && option->keyword; option++) {
        const char *at = option->val ? strchr(option->val, '@') : NULL;
        if (at && at != option->val &&
            g_strv_contains((const char *[]){"host", "port", "dbname", NULL}, option->keyword))
            sound = false;
    }
    pq->PQconninfoFree(options);
    return sound;
}

PGconn *libpq_connect(Libpq *pq, const char *url, char **why) {
    if (!load(pq, why))
        return NULL;
    if (!url_is_sound(pq, url)) {
        *why = g_strdup("the URL is malformed: write postgresql://USER@HOST:PORT/DATABASE, with any '@', '/' or '%' "
                        "in a password as %40, %2F or %25");
        return NULL;
    }
    g_autofree char *seconds = g_getenv("PGCONNECT_TIMEOUT") ? NULL : g_strdup_printf("%d", LIBPQ_CONNECT_SECONDS);
    const char *keys[] = {"connect_timeout", "fallback_application_name", "dbname", "client_encoding", NULL};
    const char *values[] = {seconds, "situ", url, "UTF8", NULL};
    PGconn *connection = pq->PQconnectdbParams(keys, values, 1);
    if (pq->PQstatus(connection) != CONNECTION_OK) {
        *why = libpq_error(pq, connection, NULL);
        pq->PQfinish(connection);
        return NULL;
    }
    pq->PQsetNoticeProcessor(connection, drop_notice, NULL);
    return connection;
}

char *libpq_error(const Libpq *pq, const PGconn *connection, const PGresult *result) {
    const char *message = result ? pq->PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY) : NULL;
    const char *hint = result ? pq->PQresultErrorField(result, PG_DIAG_MESSAGE_HINT) : NULL;
    g_autofree char *words =
        g_strconcat(message ? message : pq->PQerrorMessage(connection), hint ? ". " : NULL, hint, NULL);
    g_autoptr(GRegex) spaces = g_regex_new("\\s*\\n\\s*", G_REGEX_RAW, 0, NULL);
    g_autofree char *line = g_regex_replace_literal(spaces, g_strstrip(words), -1, 0, "; ", 0, NULL);
    return secrets_strip(line);
}

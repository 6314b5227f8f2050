/* libpq, loaded on first use: linking it would add 5 ms to every command. */
#ifndef DB_SOURCE_LIBPQ_H
#define DB_SOURCE_LIBPQ_H

#include <libpq-fe.h>
#include <stdbool.h>

// clang-format off
#define LIBPQ_FUNCTIONS(F) \
    F(PQconnectdbParams) F(PQstatus) F(PQfinish) F(PQerrorMessage) F(PQsetNoticeProcessor) F(PQconninfoParse) \
    F(PQconninfoFree) F(PQsocket) F(PQsetnonblocking) F(PQflush) F(PQconsumeInput) F(PQisBusy) F(PQgetResult) \
    F(PQsendQuery) F(PQsendPrepare) F(PQsendDescribePrepared) F(PQsendQueryParams) F(PQsetSingleRowMode) \
    F(PQenterPipelineMode) F(PQpipelineSync) F(PQexec) F(PQexecParams) F(PQputCopyData) F(PQputCopyEnd) \
    F(PQresultStatus) F(PQresultErrorField) F(PQclear) F(PQntuples) F(PQnfields) F(PQfname) F(PQftype) \
    F(PQgetvalue) F(PQgetisnull) F(PQnparams) F(PQparamtype) F(PQsendQueryPrepared) F(PQbackendPID)
// clang-format on

#define LIBPQ_MEMBER(name) __typeof__ (&(name))(name);
typedef struct {
    LIBPQ_FUNCTIONS(LIBPQ_MEMBER)
} Libpq;

enum { LIBPQ_CONNECT_SECONDS = 10 }; /* unless the URL or the environment says otherwise */

/* Fills `pq` and connects, speaking UTF-8 and dropping notices. On NULL, `*why` is a cause without the password, to
 * g_free(). */
PGconn *libpq_connect(Libpq *pq, const char *url, char **why);
/* The server's words about a failed result, or else the connection's, on one line. Free it with g_free(). */
char *libpq_error(const Libpq *pq, const PGconn *connection, const PGresult *result);

#endif

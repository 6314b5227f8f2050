/* Gives the parameters of a query their types. Left to guess, the server takes `$1 / 2` for a division of integers, and
 * a time for a date if it first meets it beside one. */
#ifndef DB_SOURCE_POSTGRESQL_TYPES_H
#define DB_SOURCE_POSTGRESQL_TYPES_H

#include <postgres_ext.h>

#include "db/source/driver.h"

enum { OID_BOOL = 16, OID_BYTEA = 17, OID_INT8 = 20, OID_INT2 = 21, OID_INT4 = 23, OID_FLOAT4 = 700 };
enum { OID_FLOAT8 = 701, OID_TIMESTAMP = 1114, OID_INTERVAL = 1186, OID_NUMERIC = 1700 };

/* A query as it is sent. An argument has a parameter for each type that it is used in. */
typedef struct {
    GString *sql;
    GArray *types;     /* an Oid for each parameter, or 0 to leave it to the server */
    GArray *arguments; /* an int for each */
} TypedQuery;

typedef enum { EXCHANGE_DONE, EXCHANGE_REFUSED, EXCHANGE_BROKEN } Exchange;

/* Has the server parse the query, and puts the types that it chose in the place of the zeros. */
typedef Exchange Describe(void *server, TypedQuery *query, char **why);

/* Requests with equal keys take the same TypedQuery. Free it with g_free(). */
char *typed_query_key(SourceRequest request);
/* On NULL, `*why` is a cause to g_free(). */
TypedQuery *typed_query_new(SourceRequest request, Describe *describe, void *server, char **why);
void typed_query_free(TypedQuery *query);

#endif

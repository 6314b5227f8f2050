/* Statements and binary COPY on a connection to PostgreSQL. The first failure is kept, and all that follows it does
 * nothing. */
#ifndef DB_PUBLISH_LINK_H
#define DB_PUBLISH_LINK_H

#include <glib.h>

#include "db/source/libpq.h"
#include "kernel/time.h"

enum { LINK_SILENCE_SECONDS = 120 };

typedef struct {
    Libpq pq;
    PGconn *connection;
    char *why; /* NULL while all is well */
    GString *pending;
    size_t array_start;
} ServerLink;

void link_open(ServerLink *link, const char *url);
/* Gives the failure to g_free(), or NULL. What was not committed is undone. */
char *link_close(ServerLink *link);
/* Takes `why` over. */
void link_fail(ServerLink *link, char *why);

/* The first cell of the answer as a number, or 0. With no `arguments`, `sql` may be several statements. */
int64_t link_execute(ServerLink *link, const char *sql, const char *const *arguments, int count);

void link_begin_copy(ServerLink *link, const char *sql);
void link_end_copy(ServerLink *link);

/* A row is followed by so many fields. NULL texts and bytes are SQL's NULL. */
void link_put_row(ServerLink *link, int fields);
void link_put_bytes(ServerLink *link, const void *bytes, size_t size);
void link_put_text(ServerLink *link, const char *text);
void link_put_int32(ServerLink *link, int32_t integer);
void link_put_int64(ServerLink *link, int64_t integer);
void link_put_double(ServerLink *link, double number);
void link_put_time(ServerLink *link, Time time);

/* PostgreSQL's numbers for the types. */
typedef enum { ELEMENT_TEXT = 25, ELEMENT_DOUBLE = 701, ELEMENT_TIME = 1114 } ElementType;

/* One field, made of the `count` that are put between these. */
void link_begin_array(ServerLink *link, ElementType type, size_t count);
void link_end_array(ServerLink *link);

#endif

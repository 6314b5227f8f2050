/* What db/source/sources.c asks of a kind of database. On failure `*why` is a cause to g_free(). */
#ifndef DB_SOURCE_DRIVER_H
#define DB_SOURCE_DRIVER_H

#include "base/watchdog.h"
#include "tables/rows.h"

#define DRIVER_MOST_BYTES ((size_t)1 << 29)
#define DRIVER_TOO_LARGE "the answer is larger than the limit of 512 MiB"
#define DRIVER_TOO_SLOW "no answer came within %d s; SITU_QUERY_SECONDS sets this limit"

typedef struct {
    const char *sql; /* it outlives the connection, which knows it again by its address */
    const SqlValue *arguments;
    size_t argument_count;
} SourceRequest;

/* The first member of a driver's own struct. */
typedef struct Connection Connection;
struct Connection {
    /* Appends the answer as tables/rows.h lays it out. */
    bool (*query)(Connection *self, SourceRequest request, GString *answer, char **why);
    void (*close)(Connection *self);
    Watchdog *watchdog; /* may stop a long query; or NULL */
    /* After a failure: it is only good for closing; and that is because the other end has gone. */
    bool is_broken, was_lost;
};

/* `seconds` limits each query, and stamps with no offset are taken to be in `zone`. A NULL `path` makes an empty
 * database in memory, for sqlite_source_write() to fill. */
Connection *sqlite_source_open(const char *path, int seconds, Time zone, char **why);
bool sqlite_source_write(Connection *connection, SourceRequest request, char **why);
/* Whether its path leads to another file by now, or to none. */
bool sqlite_source_has_moved(Connection *connection);

Connection *postgresql_source_open(const char *url, int seconds, Time zone, char **why);

#endif

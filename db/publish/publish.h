/* Copies runs from a store to PostgreSQL. */
#ifndef DB_PUBLISH_PUBLISH_H
#define DB_PUBLISH_PUBLISH_H

#include "db/store/store.h"

typedef enum {
    PUBLISHED_NEW,
    PUBLISHED_UPDATED,
    PUBLISHED_BESIDE, /* a published copy of it has gone further, or another way */
    PUBLISHED_ALREADY,
} PublishedHow;

typedef struct {
    int64_t run;    /* in the store */
    int64_t number; /* on the server: the same, unless another run has it */
    PublishedHow how;
    int64_t rows; /* that were sent */
} Published;

/* Publishes the `count` runs that `runs[i].run` name, in one transaction, and fills in the rest. On false the server is
 * as it was, and `*why` is a cause without the password, to g_free(). */
bool publish_runs(Store *store, const char *url, Published *runs, size_t count, char **why);

#endif

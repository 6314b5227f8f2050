/* SQLite has no type for times, and holds `2021-01-02 09:00` to be before `2021-01-02T00:00`. This makes a query
 * compare its arguments that are times as times. */
#ifndef DB_SOURCE_SQLITE_TIMES_H
#define DB_SOURCE_SQLITE_TIMES_H

#include <sqlite3.h>

#include "db/source/driver.h"

typedef struct {
    Time zone; /* of stamps with no offset */
    /* While this is not 0, a query also looks at the rows that an index lets it pass over, for stamps that are no
     * times. It fails, with `sampled` set, once it has seen so many. */
    int samples;
    bool sampled;
} SqliteTimes;

/* `times` must outlive the database. */
void sqlite_times_install(sqlite3 *database, SqliteTimes *times);
/* Whether the query adds to a time or subtracts with one, where SQLite would take its year. */
bool sqlite_times_in_arithmetic(SourceRequest request);
/* The text to prepare for such arguments, to g_free(). `*checks` tells whether it looks at a column's stamps. */
char *sqlite_times_rewrite(SourceRequest request, bool *checks);

#endif

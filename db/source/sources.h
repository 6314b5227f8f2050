/* The read-only databases that a model names. Each is opened at its first query. */
#ifndef DB_SOURCE_SOURCES_H
#define DB_SOURCE_SOURCES_H

#include "base/diagnostics.h"
#include "base/watchdog.h"
#include "db/source/sql_text.h"
#include "tables/rows.h"

typedef struct Sources Sources;
/* One query on one source, prepared once. Its Sources owns it. */
typedef struct Statement Statement;

#define SOURCES_MODEL "model" /* always exists, in memory */

/* The archive must outlive it. */
Sources *sources_new(Archive *archive);
/* The same sources, with no connection or statement in common, for another run. `watchdog` may stop its queries. */
Sources *sources_copy(const Sources *sources, Watchdog *watchdog);
void sources_free(Sources *sources);
/* Closes each SQLite file that has been removed or replaced since it was opened. */
void sources_refresh(Sources *sources);
size_t sources_statement_count(const Sources *sources);
/* Closes the files and connections, as must be done before a fork. The next query opens its source again. */
void sources_close(Sources *sources);
/* The zone in which the sources read and write stamps, for connections that are yet to be opened. */
void sources_set_zone(Sources *sources, Time zone);

/* `address` is a `postgresql://` URL, or an SQLite file relative to `where.file`. It reports a name that is taken and
 * an address of another kind. */
bool sources_add(Sources *sources, Diagnostics *diagnostics, const char *name, const char *address, Location where);
/* Whether there is such a source. If not, it reports so at `where`, with a suggestion. */
bool sources_check(const Sources *sources, Diagnostics *diagnostics, const char *name, Location where);
/* Of a source that exists. */
Dialect sources_dialect(const Sources *sources, const char *name);

/* Opens nothing, and is quick for a text that it has seen. It refuses one with a password. On NULL, `*why` is a cause
 * to g_free(). */
Statement *sources_statement(Sources *sources, const char *source, const char *query, char **why);
/* The names of the parameters without their `:` or `$`, in the order of statement_run()'s arguments; NULL ends them.
 * Numbered ones are "1", "2" and so on, up to the highest. */
const char *const *statement_parameters(const Statement *statement);
size_t statement_parameter_count(const Statement *statement);
/* The source and the query. */
const char *statement_identity(const Statement *statement);
/* The answer, as tables/rows.h lays it out. On NULL, `*why` is a cause to g_free(), with the source's name and no
 * password.
 */
GBytes *statement_run(Statement *statement, const SqlValue *arguments, char **why);

/* Runs a statement that may write on the source `model`, to fill it. `sql` must outlive the sources. */
bool sources_fill_model(Sources *sources, const char *sql, const SqlValue *arguments, size_t count, char **why);

#endif

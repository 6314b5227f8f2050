#include "db/source/sources.h"

#include <string.h>

#include "base/confinement.h"
#include "base/secrets.h"
#include "base/trust.h"
#include "db/source/driver.h"

/* The default is below the limit on one execution, so that a silent server is named before the worker is stopped. */
enum { DEFAULT_SECONDS = 15, MOST_SECONDS = 1000000 };

typedef struct {
    char *name;
    char *address; /* a URL or a resolved path; NULL for `model` */
    bool is_fixed; /* its path was written in full, and so does not move with the project */
    Dialect dialect;
    Connection *connection; /* or NULL */
    GHashTable *statements; /* by the user's text */
    Sources *sources;
} Source;

struct Statement {
    Source *source;
    char *sql, *identity;
    GPtrArray *parameters;
};

struct Sources {
    Archive *archive;
    Time zone;
    Watchdog *watchdog; /* or NULL */
    GPtrArray *items;   /* `model` first */
    GHashTable *by_name;
};

static void statement_free(void *data) {
    Statement *statement = data;
    g_free(statement->sql);
    g_free(statement->identity);
    g_ptr_array_unref(statement->parameters);
    g_free(statement);
}

static void disconnect(Source *source) {
    if (source->connection)
        source->connection->close(source->connection);
    source->connection = NULL;
}

static void source_free(void *data) {
    Source *source = data;
    disconnect(source);
    g_hash_table_unref(source->statements);
    g_free(source->name);
    g_free(source->address);
    g_free(source);
}

static Source *add(Sources *sources, const char *name, const char *address, Dialect dialect) {
    Source *source = g_new(Source, 1);
    *source = (Source){.name = g_strdup(name),
                       .address = g_strdup(address),
                       .dialect = dialect,
                       .statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, statement_free),
                       .sources = sources};
    g_ptr_array_add(sources->items, source);
    g_hash_table_insert(sources->by_name, source->name, source);
    return source;
}

Sources *sources_new(Archive *archive) {
    Sources *sources = g_new(Sources, 1);
    *sources = (Sources){.archive = archive,
                         .items = g_ptr_array_new_with_free_func(source_free),
                         .by_name = g_hash_table_new(g_str_hash, g_str_equal)};
    add(sources, SOURCES_MODEL, NULL, DIALECT_SQLITE);
    return sources;
}

Sources *sources_copy(const Sources *sources, Watchdog *watchdog) {
    Sources *copy = sources_new(sources->archive);
    copy->zone = sources->zone;
    copy->watchdog = watchdog;
    for (guint i = 1; i < sources->items->len; i++) {
        const Source *source = g_ptr_array_index(sources->items, i);
        add(copy, source->name, source->address, source->dialect)->is_fixed = source->is_fixed;
    }
    return copy;
}

void sources_free(Sources *sources) {
    if (!sources)
        return;
    g_hash_table_unref(sources->by_name);
    g_ptr_array_unref(sources->items);
    g_free(sources);
}

void sources_close(Sources *sources) {
    for (guint i = 1; sources && i < sources->items->len; i++)
        disconnect(g_ptr_array_index(sources->items, i));
}

void sources_refresh(Sources *sources) {
    for (guint i = 1; i < sources->items->len; i++) {
        Source *source = g_ptr_array_index(sources->items, i);
        if (source->connection && source->dialect == DIALECT_SQLITE && sqlite_source_has_moved(source->connection))
            disconnect(source);
    }
}

size_t sources_statement_count(const Sources *sources) {
    size_t count = 0;
    for (guint i = 0; i < sources->items->len; i++)
        count += g_hash_table_size(((const Source *)g_ptr_array_index(sources->items, i))->statements);
    return count;
}

void sources_set_zone(Sources *sources, Time zone) { sources->zone = zone; }

bool sources_add(Sources *sources, Diagnostics *diagnostics, const char *name, const char *address, Location where) {
    if (g_hash_table_contains(sources->by_name, name))
        return diagnostics_error(diagnostics, where, "there is already a source '%s'", name);
    if (g_str_has_prefix(address, "postgresql://") || g_str_has_prefix(address, "postgres://")) {
        add(sources, name, address, DIALECT_POSTGRESQL);
        return true;
    }
    /* Once it is a path, a URL of another kind has lost the `//` by which its password is found. */
    g_autofree char *safe = secrets_strip(address);
    add(sources, name, archive_resolve(sources->archive, where.file, safe), DIALECT_SQLITE)->is_fixed =
        g_path_is_absolute(safe);
    if (!*address || strstr(address, "://") || strstr(address, "host=") || strstr(address, "dbname="))
        return diagnostics_error(diagnostics, where, "source '%s' must be an SQLite file or a postgresql:// URL", name);
    return true;
}

bool sources_check(const Sources *sources, Diagnostics *diagnostics, const char *name, Location where) {
    if (g_hash_table_contains(sources->by_name, name))
        return true;
    g_autofree const char **names = g_new0(const char *, sources->items->len + 1);
    for (guint i = 0; i < sources->items->len; i++)
        names[i] = ((Source *)g_ptr_array_index(sources->items, i))->name;
    g_autofree char *list = g_strjoinv(", ", (char **)names);
    diagnostics_error(diagnostics, where, "unknown source '%s'", name);
    diagnostics_suggest(diagnostics, name, names, sources->items->len);
    diagnostics_hint(diagnostics, "the key 'sources' names them, and there are: %s", list);
    return false;
}

Dialect sources_dialect(const Sources *sources, const char *name) {
    return ((const Source *)g_hash_table_lookup(sources->by_name, name))->dialect;
}

/* Takes `cause`. */
static char *blame(const Source *source, char *cause) {
    bool is_file = source->address && source->dialect == DIALECT_SQLITE;
    g_autofree char *text = is_file ? g_strdup_printf("source '%s' (%s): %s", source->name, source->address, cause)
                                    : g_strdup_printf("source '%s': %s", source->name, cause);
    g_free(cause);
    return secrets_strip(text);
}

Statement *sources_statement(Sources *sources, const char *source_name, const char *query, char **why) {
    Source *source = g_hash_table_lookup(sources->by_name, source_name);
    if (!source) {
        *why = g_strdup_printf("unknown source '%s'", source_name);
        return NULL;
    }
    Statement *statement = g_hash_table_lookup(source->statements, query);
    if (statement)
        return statement;
    g_autoptr(GPtrArray) parameters = g_ptr_array_new_with_free_func(g_free);
    char *cause = secrets_found(query) ? g_strdup("the query holds a password; " SECRETS_ADVICE) : NULL;
    char *sql = cause ? NULL : sql_text_prepare(query, source->dialect, parameters, &cause);
    if (!sql) {
        *why = blame(source, cause);
        return NULL;
    }
    g_ptr_array_add(parameters, NULL);
    statement = g_new(Statement, 1);
    *statement = (Statement){source, sql, g_strconcat(source->name, "\n", query, NULL), g_steal_pointer(&parameters)};
    g_hash_table_insert(source->statements, g_strdup(query), statement);
    return statement;
}

const char *const *statement_parameters(const Statement *statement) {
    return (const char *const *)statement->parameters->pdata;
}

size_t statement_parameter_count(const Statement *statement) { return statement->parameters->len - 1; }

const char *statement_identity(const Statement *statement) { return statement->identity; }

/* In the workbench, merely opening a model must not run its queries on a server. */
static bool may_connect(const char *address, char **why) {
    if (!trust_is_asking())
        return true;
    g_autofree char *shown = secrets_strip(address);
    g_autofree char *digest = trust_digest_server(shown);
    if (trust_allows(digest))
        return true;
    trust_ask(digest, shown);
    *why = g_strdup("the workbench does not connect to this server until you trust it");
    return false;
}

static bool open_source(Source *source, char **why) {
    if (source->connection)
        return true;
    const char *setting = g_getenv("SITU_QUERY_SECONDS");
    guint64 seconds = DEFAULT_SECONDS;
    if (setting && !g_ascii_string_to_unsigned(setting, 10, 1, MOST_SECONDS, &seconds, NULL)) {
        *why = g_strdup_printf("SITU_QUERY_SECONDS must be a whole number from 1 to %d", MOST_SECONDS);
    } else if (source->dialect == DIALECT_POSTGRESQL) {
        if (may_connect(source->address, why))
            source->connection = postgresql_source_open(source->address, (int)seconds, source->sources->zone, why);
    } else {
        g_autofree char *path = source->address && !source->is_fixed
                                    ? archive_real_path(source->sources->archive, source->address)
                                    : g_strdup(source->address);
        if (!path || confinement_may_read(path, why))
            source->connection = sqlite_source_open(path, (int)seconds, source->sources->zone, why);
    }
    if (source->connection)
        source->connection->watchdog = source->sources->watchdog;
    return source->connection != NULL;
}

/* A server may drop a connection while it is idle, so one that has served before is made again, once. */
static bool ask(Source *source, SourceRequest request, GString *answer, char **why) {
    bool was_open = source->connection;
    if (!open_source(source, why))
        return false;
    if (source->connection->query(source->connection, request, answer, why))
        return true;
    bool tries_again = was_open && source->connection->was_lost;
    if (source->connection->is_broken)
        disconnect(source);
    if (tries_again)
        g_clear_pointer(why, g_free);
    return tries_again && ask(source, request, g_string_truncate(answer, 0), why);
}

GBytes *statement_run(Statement *statement, const SqlValue *arguments, char **why) {
    GString *answer = g_string_new("");
    char *cause = NULL;
    if (ask(statement->source, (SourceRequest){statement->sql, arguments, statement_parameter_count(statement)}, answer,
            &cause))
        return g_string_free_to_bytes(answer);
    g_string_free(answer, TRUE);
    *why = blame(statement->source, cause);
    return NULL;
}

bool sources_fill_model(Sources *sources, const char *sql, const SqlValue *arguments, size_t count, char **why) {
    Source *source = g_ptr_array_index(sources->items, 0);
    char *cause = NULL;
    if (open_source(source, &cause) &&
        sqlite_source_write(source->connection, (SourceRequest){sql, arguments, count}, &cause))
        return true;
    *why = blame(source, cause);
    return false;
}

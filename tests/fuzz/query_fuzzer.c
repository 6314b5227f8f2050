/* The input is searched for passwords, as YAML and as code. It is also prepared as a query whose arguments are times.
 */
#include <string.h>

#include "base/secrets.h"
#include "db/source/postgresql_types.h"
#include "db/source/sql_text.h"
#include "db/source/sqlite_times.h"
#include "tests/fuzz/trial.h"

static size_t count_lines(const char *text) {
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

static void strip_passwords(const char *text) {
    g_autofree char *stripped = secrets_strip(text);
    g_assert_cmpuint(count_lines(stripped), ==, count_lines(text));
    g_autoptr(GBytes) code = g_bytes_new_static(text, strlen(text));
    for (SecretsLanguage language = SECRETS_IN_RULES; language <= SECRETS_IN_C; language++) {
        g_autoptr(GBytes) kept = secrets_strip_code(code, language, NULL);
        if (kept && *text)
            g_assert_cmpuint(count_lines(g_bytes_get_data(kept, NULL)), ==, count_lines(text));
    }
}

/* A server that refuses a query by its hash, so that every way of typing it is tried. */
static Exchange describe(G_GNUC_UNUSED void *server, TypedQuery *query, char **why) {
    if (g_string_hash(query->sql) % 2)
        return EXCHANGE_DONE;
    *why = g_strdup("refused");
    return EXCHANGE_REFUSED;
}

static void prepare(const char *text, Dialect dialect) {
    g_autoptr(GPtrArray) parameters = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *why = NULL, *sql = sql_text_prepare(text, dialect, parameters, &why);
    if (!sql)
        return;
    g_autofree SqlValue *arguments = g_new(SqlValue, parameters->len);
    for (guint i = 0; i < parameters->len; i++)
        arguments[i] = (SqlValue){.kind = i % 2 ? SQL_REAL : SQL_TEXT, .number = 0.3, .text = "2020-01-01T00:00:00"};
    SourceRequest request = {sql, arguments, parameters->len};
    bool checks = false;
    TypedQuery *typed = dialect == DIALECT_POSTGRESQL ? typed_query_new(request, describe, NULL, &why) : NULL;
    g_clear_pointer(&typed, typed_query_free);
    if (dialect == DIALECT_SQLITE)
        g_free(sqlite_times_rewrite(request, &checks));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup((const char *)data, size);
    strip_passwords(text);
    prepare(text, DIALECT_SQLITE);
    prepare(text, DIALECT_POSTGRESQL);
    return 0;
}

#include "db/source/sql_text.h"

#include <stdbool.h>
#include <string.h>

#define PLACEHOLDER "{name}"

static bool asks_for_rows(SqlToken first) {
    g_autofree char *word = g_ascii_strup(first.start, first.end - first.start);
    return g_strv_contains((const char *[]){"SELECT", "WITH", "VALUES", "TABLE", NULL}, word);
}

/* From 1; or 0, with a cause. */
static guint parameter_number(SqlToken token, GPtrArray *parameters, char **why) {
    g_autofree char *name = g_strndup(token.start + 1, (size_t)(token.end - token.start - 1));
    guint64 number = 0;
    guint index = 0;
    bool numbered = *token.start == '$' && g_ascii_string_to_unsigned(name, 10, 1, SQL_MOST_PARAMETERS, &number, NULL);
    if (!numbered && (*token.start != ':' || g_ascii_isdigit(*name))) {
        *why = g_strdup_printf("a parameter is written :name or $1 to $%d, not '%c%s'", SQL_MOST_PARAMETERS,
                               *token.start, name);
    } else if (parameters->len && numbered != g_str_equal(parameters->pdata[0], "1")) {
        *why = g_strdup("the query mixes named and numbered parameters");
    } else if (numbered) {
        while (parameters->len < number)
            g_ptr_array_add(parameters, g_strdup_printf("%u", parameters->len + 1));
        return (guint)number;
    } else if (g_ptr_array_find_with_equal_func(parameters, name, g_str_equal, &index)) {
        return index + 1;
    } else if (parameters->len == SQL_MOST_PARAMETERS) {
        *why = g_strdup_printf("the query has more than %d parameters", SQL_MOST_PARAMETERS);
    } else {
        g_ptr_array_add(parameters, g_steal_pointer(&name));
        return parameters->len;
    }
    return 0;
}

char *sql_text_prepare(const char *query, Dialect dialect, GPtrArray *parameters, char **why) {
    g_autoptr(GString) sql = g_string_new("");
    bool begun = false, ended = false;
    *why = strlen(query) > SQL_MOST_BYTES ? g_strdup_printf("the query is longer than %d bytes", SQL_MOST_BYTES) : NULL;
    for (SqlToken token = {.end = query}; *token.end && !*why;) {
        token = sql_token_at(query, token.end, dialect);
        bool is_code = token.kind != SQL_TOKEN_BLANK && *token.start != ';';
        if (is_code && ended)
            *why = g_strdup("a query is one statement, and this has several");
        else if (is_code && !begun && *token.start != '(' && !(begun = asks_for_rows(token)))
            *why = g_strdup_printf("sources are read-only: a query starts with SELECT, WITH or VALUES, not '%.*s'",
                                   (int)(token.end - token.start), token.start);
        else if (token.kind == SQL_TOKEN_PARAMETER)
            g_string_append_printf(sql, "%c%u", dialect == DIALECT_SQLITE ? '?' : '$',
                                   parameter_number(token, parameters, why));
        else if (!(ended |= *token.start == ';'))
            g_string_append_len(sql, token.start, token.end - token.start);
    }
    if (!begun && !*why)
        *why = g_strdup("the query is empty");
    return *why ? NULL : g_string_free(g_steal_pointer(&sql), FALSE);
}

static void append_filled(GString *sql, SqlToken token, const char *name) {
    g_autoptr(GString) text = g_string_new_len(token.start, token.end - token.start);
    if (token.kind == SQL_TOKEN_QUOTED_NAME) {
        g_autoptr(GString) quoted = g_string_new(name);
        g_string_replace(quoted, (char[]){*token.start, 0}, (char[]){*token.start, *token.start, 0}, 0);
        g_string_replace(text, PLACEHOLDER, quoted->str, 0);
    } else if (g_str_equal(text->str, "'" PLACEHOLDER "'")) {
        g_string_assign(text, " :" SQL_ROW_NAME " ");
    } else if (token.kind == SQL_TOKEN_STRING &&
               g_string_replace(text, PLACEHOLDER, "' || CAST(:" SQL_ROW_NAME " AS text) || '", 0)) {
        g_string_append_c(g_string_prepend_c(text, '('), ')');
    }
    g_string_append(sql, text->str);
}

char *sql_text_fill_name(const char *query, Dialect dialect, const char *name) {
    GString *sql = g_string_new("");
    for (SqlToken token = {.end = query}; *token.end;) {
        if (strncmp(token.end, PLACEHOLDER, strlen(PLACEHOLDER)) == 0) {
            g_string_append(sql, " :" SQL_ROW_NAME " ");
            token.end += strlen(PLACEHOLDER);
        } else {
            token = sql_token_at(query, token.end, dialect);
            append_filled(sql, token, name);
        }
    }
    return g_string_free(sql, FALSE);
}

/* The word as it is written between these quotes. Free it with g_free(). */
static char *quoted_word(const char *word, char quote) {
    GString *text = g_string_new(word);
    g_string_replace(text, (char[]){quote, 0}, (char[]){quote, quote, 0}, 0);
    return g_string_free(text, FALSE);
}

void sql_text_fill_word(GString *query, Dialect dialect, const char *placeholder, const char *word) {
    g_autofree char *written = g_strdup(query->str);
    g_string_truncate(query, 0);
    for (SqlToken token = {.end = written}; *token.end;) {
        if (g_str_has_prefix(token.end, placeholder)) {
            g_autofree char *quoted = quoted_word(word, '\'');
            g_string_append_printf(query, " '%s' ", quoted);
            token.end += strlen(placeholder);
            continue;
        }
        token = sql_token_at(written, token.end, dialect);
        g_autoptr(GString) text = g_string_new_len(token.start, token.end - token.start);
        if (token.kind == SQL_TOKEN_STRING || token.kind == SQL_TOKEN_QUOTED_NAME) {
            g_autofree char *quoted = quoted_word(word, *token.start);
            g_string_replace(text, placeholder, quoted, 0);
        }
        g_string_append(query, text->str);
    }
}

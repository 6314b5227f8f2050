/* The text may be YAML that does not parse, so its quotes and brackets are followed loosely, a line at a time. They
 * tell a password's last character from the punctuation after it. */
#include "base/secrets.h"

#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *start, *end;
} Span;

typedef struct {
    const char *text;
    const char *quote;   /* the one that is open */
    int brackets;        /* those that are open */
    const char *url_end; /* of the last URL */
} Scan;

/* The bytes of an escape inside the open quote, or else 1. */
static size_t step_length(const Scan *scan, const char *at) {
    if (!scan->quote || !at[1] || at[1] == '\n')
        return 1;
    bool escape = *scan->quote == '"' ? *at == '\\' : *at == '\'' && at[1] == '\'';
    return escape ? 2 : 1;
}

static bool ends_scalar(const Scan *scan, const char *at) {
    if (!*at || *at == '\n' || *at == '\r')
        return true;
    if (scan->quote)
        return *at == *scan->quote && step_length(scan, at) == 1;
    /* A quote or a list may have opened on an earlier line. */
    bool last_on_line = !at[1] || at[1] == '\n' || at[1] == '\r';
    return (scan->brackets && strchr(",}", *at)) || (last_on_line && strchr("\",", *at));
}

static const char *find_end(const Scan *scan, const char *at, const char *stops) {
    while (!ends_scalar(scan, at) && !strchr(stops, *at))
        at += step_length(scan, at);
    return at;
}

/* The colon and the password. People leave `@` and `/` in it unescaped, so it runs to the last `@`. */
static Span url_password(const char *start, const char *end) {
    const char *colon = start;
    while (colon < end && !strchr(":/[", *colon))
        colon++;
    if (colon == end || *colon != ':')
        return (Span){0};
    size_t digits = strspn(colon + 1, "0123456789");
    bool may_be_port = digits && strchr("/?,", colon[1 + digits]);
    const char *last = NULL;
    for (const char *at = colon; at < end && !(*at == '=' && (last || may_be_port)); at++)
        if (*at == '@')
            last = at;
    return last ? (Span){colon, last} : (Span){0};
}

/* The end of a connection string's value, which may have single quotes of its own. */
static const char *value_end(const Scan *scan, const char *at) {
    bool quoted = *at == '\'' && !ends_scalar(scan, at);
    if (quoted)
        at += step_length(scan, at);
    for (bool escaped = false; !ends_scalar(scan, at); at += step_length(scan, at)) {
        if (!escaped && quoted && *at == '\'')
            return at + step_length(scan, at);
        if (!escaped && !quoted && g_ascii_isspace(*at))
            break;
        escaped = !escaped && *at == '\\';
    }
    return at;
}

/* No model has a key `password`, but people try one, or leave one in a comment. */
static Span key_password(const Scan *scan, const char *value) {
    if (scan->quote || (*value != '"' && *value != '\''))
        return (Span){value, find_end(scan, value, "")};
    const char *end = find_end(&(Scan){.quote = value}, value + 1, "");
    return (Span){value, *end == *value ? end + 1 : end};
}

/* As in `WHERE password = :key` or `ON u.password = v.password`. Any other value may be a password even there. */
static bool compares_a_column(const Scan *scan, const char *start, const char *value) {
    static const char *const words[] = {"WHERE", "AND", "OR", "NOT", "ON", "WHEN", "HAVING"};
    size_t name_length = strspn(value, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_");
    bool is_parameter = (*value == ':' && g_ascii_isalpha(value[1])) || (*value == '$' && g_ascii_isdigit(value[1]));
    if (!is_parameter && !(name_length && strchr(".(", value[name_length]) && value[name_length]))
        return false;
    const char *end = start;
    if (end > scan->text && end[-1] == '.')
        for (end--; end > scan->text && (g_ascii_isalnum(end[-1]) || end[-1] == '_');)
            end--;
    while (end > scan->text && (g_ascii_isspace(end[-1]) || end[-1] == '('))
        end--;
    const char *word = end;
    while (word > scan->text && g_ascii_isalpha(word[-1]))
        word--;
    bool stands_alone = word == scan->text || g_ascii_isspace(word[-1]);
    for (size_t i = 0; stands_alone && i < G_N_ELEMENTS(words); i++)
        if (strlen(words[i]) == (size_t)(end - word) && g_ascii_strncasecmp(word, words[i], strlen(words[i])) == 0)
            return true;
    return false;
}

/* The whole `password=VALUE` that starts here, or the value of `password: VALUE`. */
static Span keyword_password(const Scan *scan, const char *start) {
    char before = start > scan->text ? start[-1] : ' ';
    const char *at = g_ascii_strncasecmp(start, "ssl", 3) == 0 ? start + 3 : start;
    if (g_ascii_isalnum(before) || before == '_' || g_ascii_strncasecmp(at, "password", strlen("password")) != 0)
        return (Span){0};
    at += strlen("password");
    at += strspn(at, " \t");
    if (*at == ':' && at[1] == ' ')
        return key_password(scan, at + 1 + strspn(at + 1, " "));
    if (*at != '=' || at[1] == '=')
        return (Span){0};
    const char *value = at + 1 + strspn(at + 1, " \t");
    if (before != '?' && before != '&')
        return compares_a_column(scan, start, value) ? (Span){0} : (Span){start, value_end(scan, value)};
    const char *end = find_end(scan, at, start < scan->url_end ? "&" : "& \t");
    if (start < scan->url_end)
        end = MIN(end, scan->url_end);
    return (Span){start, *end == '&' ? end + 1 : end};
}

static Span next_password(Scan *scan, const char *at) {
    if (at < scan->url_end || strncmp(at, "://", 3) != 0)
        return keyword_password(scan, at);
    const char *scheme = at;
    while (scheme > scan->text && g_ascii_isalnum(scheme[-1]))
        scheme--;
    bool fills_quotes = scan->quote && scan->quote + 1 == scheme;
    scan->url_end = find_end(scan, at, fills_quotes ? "" : " \t");
    Span password = url_password(at + 3, scan->url_end);
    if (password.start || !scan->brackets)
        return password;
    /* A comma in the password ends the URL for YAML, and the error shows the line. */
    enum { LONGEST_LOGIN = 200 };
    const char *end = scan->url_end;
    while (end < at + LONGEST_LOGIN && *end && !g_ascii_isspace(*end))
        end++;
    return url_password(at + 3, end);
}

static const char *advance(Scan *scan, const char *at) {
    size_t length = step_length(scan, at);
    bool starts_word = at == scan->text || strchr(" \t\n[{(,:", at[-1]);
    if (*at == '\n') {
        scan->quote = NULL;
        scan->brackets = 0;
    } else if (scan->quote) {
        if (*at == *scan->quote && length == 1)
            scan->quote = NULL;
    } else if (starts_word && (*at == '"' || *at == '\'')) {
        scan->quote = at;
    } else if (starts_word && *at == '{') {
        scan->brackets++;
    } else if (scan->brackets && *at == '}') {
        scan->brackets--;
    }
    return at + length;
}

/* Far quicker than the scan. */
static bool may_hold_a_password(const char *text, size_t size) {
    const char *end = text + size;
    for (const char *at = text; (at += strcspn(at, "pP")) < end; at++)
        if (!*at || g_ascii_strncasecmp(at, "password", strlen("password")) == 0)
            return true;
    return strstr(text, "://");
}

GString *secrets_strip_bytes(const char *text, size_t size, size_t *offset) {
    GString *stripped = g_string_sized_new(size);
    if (!may_hold_a_password(text, size))
        return g_string_append_len(stripped, text, (gssize)size);
    Scan scan = {.text = text, .url_end = text};
    const char *marked = text + (offset ? *offset : 0);
    const char *copied = text;
    for (const char *at = text; at < text + size;) {
        Span password = next_password(&scan, at);
        if (!password.start) {
            at = advance(&scan, at);
            continue;
        }
        g_string_append_len(stripped, copied, password.start - copied);
        if (offset && marked > password.start)
            *offset -= (size_t)(MIN(marked, password.end) - password.start);
        copied = at = password.end;
    }
    return g_string_append_len(stripped, copied, text + size - copied);
}

char *secrets_strip(const char *text) { return g_string_free(secrets_strip_bytes(text, strlen(text), NULL), FALSE); }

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
    const char *quote;     /* the one that is open */
    int brackets;          /* those that are open */
    const char *url_end;   /* of the last URL */
    const char *login_end; /* of the last word that was searched for a login */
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

/* The end of a connection string's value, which may have single quotes of its own, or a shell's double ones. */
static const char *value_end(const Scan *scan, const char *at) {
    const char *close = *at == '"' ? find_end(scan, at + 1, "\"") : NULL;
    if (close && *close == '"')
        return close + 1;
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

/* Whether the name at `start` begins a condition of SQL. */
static bool begins_a_condition(const Scan *scan, const char *start) {
    static const char *const words[] = {"WHERE", "AND", "OR", "NOT", "ON", "WHEN", "HAVING"};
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

/* As in `WHERE password = :key` or `ON u.password = v.password`. Any other value may be a password even there. */
static bool compares_a_column(const Scan *scan, const char *start, const char *value) {
    size_t name_length = strspn(value, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_");
    bool is_parameter = (*value == ':' && g_ascii_isalpha(value[1])) || (*value == '$' && g_ascii_isdigit(value[1]));
    bool is_name = name_length && value[name_length] && strchr(".(", value[name_length]);
    return (is_parameter || is_name) && begins_a_condition(scan, start);
}

static bool starts_name(const Scan *scan, const char *at) {
    return at == scan->text || !(g_ascii_isalnum(at[-1]) || at[-1] == '_');
}

static bool is_digit_alone(const char *at) { return g_ascii_isdigit(*at) && strchr(" \t\r\n,)", at[1]); }

/* The end of `password`, or of a variable such as `PGPASSWORD` or `db_password`; NULL if none starts here. In
 * `WHERE has_password=true` or `has_password=1` the name is a column's. */
static const char *keyword_end(const Scan *scan, const char *start) {
    const char *end = start;
    while (g_ascii_isalnum(*end) || *end == '_')
        end++;
    size_t length = strlen("password");
    if (*end == '=' && (size_t)(end - start) >= length && g_ascii_strncasecmp(end - length, "password", length) == 0 &&
        (strncmp(end - length, "PASSWORD", length) == 0 ||
         !(begins_a_condition(scan, start) || is_digit_alone(end + 1))))
        return end;
    const char *at = start + (g_ascii_strncasecmp(start, "ssl", 3) == 0  ? 3
                              : g_ascii_strncasecmp(start, "pg", 2) == 0 ? 2
                                                                         : 0);
    return g_ascii_strncasecmp(at, "password", length) == 0 ? at + length : NULL;
}

/* The whole `password=VALUE` that starts here, or the value of `password: VALUE`. */
static Span keyword_password(const Scan *scan, const char *start) {
    char before = start > scan->text ? start[-1] : ' ';
    const char *at = keyword_end(scan, start);
    if (!at)
        return (Span){0};
    at += strspn(at, " \t");
    if (*at == ':' && at[1] == ' ')
        return key_password(scan, at + 1 + strspn(at + 1, " "));
    if (*at != '=' || at[1] == '=')
        return (Span){0};
    const char *value = at + 1 + strspn(at + 1, " \t");
    if (ends_scalar(scan, value))
        return (Span){0};
    if (before != '?' && before != '&')
        return compares_a_column(scan, start, value) ? (Span){0} : (Span){start, value_end(scan, value)};
    const char *end = find_end(scan, at, start < scan->url_end ? "&" : "& \t");
    if (start < scan->url_end)
        end = MIN(end, scan->url_end);
    return (Span){start, *end == '&' ? end + 1 : end};
}

/* The colon and the password of `user:PASSWORD@host` outside a URL. */
static Span login_password(Scan *scan, const char *colon) {
    static const char *const no_users[] = {"mailto", "mail", "email", "e-mail", "contact", "author", "sip", NULL};
    const char *user = colon;
    while (user > scan->text && (g_ascii_isalnum(user[-1]) || (user[-1] && strchr("_.-", user[-1]))))
        user--;
    if (!g_ascii_isalpha(*user) || colon[1] == ':' || (user > scan->text && user[-1] == ':'))
        return (Span){0};
    g_autofree char *name = g_ascii_strdown(user, colon - user);
    scan->login_end = find_end(scan, colon, " \t'\"");
    const char *host = memrchr(colon, '@', (size_t)(scan->login_end - colon));
    bool is_login = host && host > colon + 1 && (g_ascii_isalnum(host[1]) || host[1] == '[');
    return is_login && !g_strv_contains(no_users, name) ? (Span){colon, host} : (Span){0};
}

static Span next_password(Scan *scan, const char *at) {
    if (*at != ':')
        return starts_name(scan, at) ? keyword_password(scan, at) : (Span){0};
    if (at < scan->url_end)
        return (Span){0};
    if (strncmp(at, "://", 3) != 0)
        return at < scan->login_end ? (Span){0} : login_password(scan, at);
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
    return strchr(text, '@');
}

/* A format leaves room for a password, and holds none. */
static bool is_placeholder(Span password) {
    return password.end - password.start >= 3 && strchr(":=", password.end[-3]) &&
           g_str_has_prefix(password.end - 2, "%s");
}

GString *secrets_strip_bytes(const char *text, size_t size, size_t *offset) {
    GString *stripped = g_string_sized_new(size);
    if (!may_hold_a_password(text, size))
        return g_string_append_len(stripped, text, (gssize)size);
    Scan scan = {.text = text, .url_end = text, .login_end = text};
    const char *marked = text + (offset ? *offset : 0);
    const char *copied = text;
    for (const char *at = text; at < text + size;) {
        Span password = next_password(&scan, at);
        if (!password.start || is_placeholder(password)) {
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

bool secrets_found(const char *text) {
    g_autofree char *stripped = secrets_strip(text);
    return !g_str_equal(stripped, text);
}

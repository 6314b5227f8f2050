#include "db/source/sql_tokens.h"

#include <string.h>

static bool is_word_byte(char byte) { return g_ascii_isalnum(byte) || byte == '_' || (unsigned char)byte >= 0x80; }

static const char *word_end(const char *at, bool with_dollars) {
    while (is_word_byte(*at) || (with_dollars && *at == '$'))
        at++;
    return at;
}

static const char *quote_end(const char *at, char quote, bool backslashes) {
    for (at++; *at; at++) {
        if (*at == quote && at[1] != quote)
            return at + 1;
        at += at[1] && (*at == quote || (backslashes && *at == '\\'));
    }
    return at;
}

static const char *comment_end(const char *at, bool nested) {
    size_t depth = 0;
    while (*at) {
        bool opens = at[0] == '/' && at[1] == '*' && (nested || depth == 0), closes = at[0] == '*' && at[1] == '/';
        at += opens || closes ? 2 : 1;
        depth += opens;
        if (closes && --depth == 0)
            break;
    }
    return at;
}

/* PostgreSQL's `$tag$ ... $tag$`; NULL if none starts here. */
static const char *dollar_quote_end(const char *at) {
    const char *tag_end = word_end(at + 1, false);
    if (*tag_end != '$' || g_ascii_isdigit(at[1]))
        return NULL;
    g_autofree char *tag = g_strndup(at, (size_t)(tag_end + 1 - at));
    const char *close = strstr(tag_end + 1, tag);
    return close ? close + strlen(tag) : at + strlen(at);
}

SqlToken sql_token_at(const char *query, const char *at, Dialect dialect) {
    bool postgresql = dialect == DIALECT_POSTGRESQL;
    const char *end = NULL;
    if (g_ascii_isspace(*at))
        return (SqlToken){SQL_TOKEN_BLANK, at, at + 1};
    if (at[0] == '-' && at[1] == '-')
        return (SqlToken){SQL_TOKEN_BLANK, at, at + strcspn(at, postgresql ? "\r\n" : "\n")};
    if (at[0] == '/' && at[1] == '*')
        return (SqlToken){SQL_TOKEN_BLANK, at, comment_end(at, postgresql)};
    if (*at == '\'')
        return (SqlToken){SQL_TOKEN_STRING, at, quote_end(at, '\'', false)};
    if (postgresql && g_ascii_toupper(*at) == 'E' && at[1] == '\'')
        return (SqlToken){SQL_TOKEN_OTHER, at, quote_end(at + 1, '\'', true)};
    if (*at == '"' || (!postgresql && *at == '`'))
        return (SqlToken){SQL_TOKEN_QUOTED_NAME, at, quote_end(at, *at, false)};
    if (!postgresql && *at == '[')
        return (SqlToken){SQL_TOKEN_OTHER, at, quote_end(at, ']', false)};
    if (postgresql && *at == '$' && (end = dollar_quote_end(at)))
        return (SqlToken){SQL_TOKEN_OTHER, at, end};
    if ((at[0] == ':' && at[1] == ':') || (strchr("<>=!", at[0]) && at[1] == '=') || (at[0] == '<' && at[1] == '>'))
        return (SqlToken){SQL_TOKEN_OTHER, at, at + 2};
    bool is_slice = postgresql && *at == ':' && (g_ascii_isdigit(at[1]) || (at > query && is_word_byte(at[-1])));
    bool is_marker = *at == ':' || *at == '$' || (!postgresql && *at == '@');
    if ((is_marker && is_word_byte(at[1]) && !is_slice) || (!postgresql && *at == '?'))
        return (SqlToken){SQL_TOKEN_PARAMETER, at, word_end(at + 1, false)};
    return is_word_byte(*at) ? (SqlToken){SQL_TOKEN_WORD, at, word_end(at, true)}
                             : (SqlToken){SQL_TOKEN_OTHER, at, at + 1};
}

SqlTokens sql_tokens_read(const char *query, Dialect dialect) {
    GArray *found = g_array_new(FALSE, FALSE, sizeof(SqlToken));
    for (SqlToken token = {.end = query}; *token.end;) {
        token = sql_token_at(query, token.end, dialect);
        if (token.kind != SQL_TOKEN_BLANK)
            g_array_append_val(found, token);
    }
    int count = (int)found->len;
    return (SqlTokens){(SqlToken *)g_array_free(found, FALSE), count};
}

void sql_tokens_clear(SqlTokens *tokens) { g_free(tokens->items); }

bool sql_tokens_are(SqlTokens tokens, int index, const char *words) {
    if (index < 0 || index >= tokens.count)
        return false;
    SqlToken token = tokens.items[index];
    for (size_t length = 0; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (length == (size_t)(token.end - token.start) && g_ascii_strncasecmp(words, token.start, length) == 0)
            return true;
    }
    return false;
}

int sql_tokens_argument(SqlTokens tokens, int index) {
    bool is_parameter = index >= 0 && index < tokens.count && tokens.items[index].kind == SQL_TOKEN_PARAMETER;
    return is_parameter ? (int)g_ascii_strtoll(tokens.items[index].start + 1, NULL, 10) - 1 : -1;
}

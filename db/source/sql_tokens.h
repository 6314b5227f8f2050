/* Cuts a query into tokens, so that what stands in strings, quoted names and comments is left alone. */
#ifndef DB_SOURCE_SQL_TOKENS_H
#define DB_SOURCE_SQL_TOKENS_H

#include <glib.h>
#include <stdbool.h>

typedef enum { DIALECT_SQLITE, DIALECT_POSTGRESQL } Dialect;

typedef enum {
    SQL_TOKEN_BLANK,
    SQL_TOKEN_WORD,
    SQL_TOKEN_STRING,
    SQL_TOKEN_QUOTED_NAME,
    SQL_TOKEN_PARAMETER,
    SQL_TOKEN_OTHER,
} SqlTokenKind;

typedef struct {
    SqlTokenKind kind;
    const char *start, *end;
} SqlToken;

/* The one that starts at `at`, which lies in `query` before its end. */
SqlToken sql_token_at(const char *query, const char *at, Dialect dialect);

/* All but the blanks. They point into the query. */
typedef struct {
    SqlToken *items;
    int count;
} SqlTokens;

SqlTokens sql_tokens_read(const char *query, Dialect dialect);
void sql_tokens_clear(SqlTokens *tokens);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SqlTokens, sql_tokens_clear)

/* Whether there is a token at `index`, and it is one of `words`, which spaces part, in any letter case. */
bool sql_tokens_are(SqlTokens tokens, int index, const char *words);
/* Of a parameter that sql_text_prepare() has numbered: its argument, from 0. For any other token, -1. */
int sql_tokens_argument(SqlTokens tokens, int index);

#endif

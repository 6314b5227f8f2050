/* Finds where a query plainly compares a column with a time, as in `taken <= $1` or `day = date($1)`. */
#ifndef DB_SOURCE_SQL_TIMES_H
#define DB_SOURCE_SQL_TIMES_H

#include "db/source/sql_tokens.h"
#include "tables/rows.h"

#define SQL_COMPARISONS "= == < <= > >= <> !="

/* Indices of tokens; `end` is the one after the last. */
typedef struct {
    int first, end;
} SqlRange;

typedef struct {
    SqlRange whole;              /* a BETWEEN makes two comparisons, which share this */
    SqlRange column;             /* a name, perhaps with its table's; or an expression with no parameter in it */
    SqlRange time;               /* a parameter that is a time, or a call that is given one */
    bool is_earliest, is_latest; /* whether it holds only if the column is not before that time; or not after it */
} TimeComparison;

/* An array of TimeComparison, in the order of the text. Each `whole` may be put in brackets, and none holds another. */
GArray *sql_times_compared(SqlTokens tokens, const SqlValue *arguments);
/* A flag for each token, to g_free(): whether it is a comparison whose right side is a time that a subquery hands on,
 * as in `taken <= (SELECT $1)`, or in `taken <= now` after `SELECT $1 AS now`. */
bool *sql_times_handed_on(SqlTokens tokens, const SqlValue *arguments);
/* Whether this token is a parameter whose argument is a time. */
bool sql_times_is_time(SqlTokens tokens, int index, const SqlValue *arguments);

#endif

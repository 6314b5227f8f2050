/* The text of a query: its parameters, as against what stands in strings, quoted names and comments. */
#ifndef DB_SOURCE_SQL_TEXT_H
#define DB_SOURCE_SQL_TEXT_H

#include "db/source/sql_tokens.h"

enum { SQL_MOST_PARAMETERS = 999, SQL_MOST_BYTES = 1000000 };

#define SQL_ROW_NAME "_row_name" /* the parameter that `{name}` becomes */

/* The query with its parameters numbered as the dialect wants; their names are added to `parameters`, which must free
 * them. NULL unless it is one statement that asks for rows: then `*why` is a cause. Free either with g_free(). */
char *sql_text_prepare(const char *query, Dialect dialect, GPtrArray *parameters, char **why);

/* Turns `{name}`, bare or in a string, into the parameter SQL_ROW_NAME; in a quoted name it is spelt out safely. Free
 * the result with g_free(). */
char *sql_text_fill_name(const char *query, Dialect dialect, const char *name);

/* Spells the placeholder out: as a string where it stands bare, and safely inside a string or a quoted name. */
void sql_text_fill_word(GString *query, Dialect dialect, const char *placeholder, const char *word);

#endif

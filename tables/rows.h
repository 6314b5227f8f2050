/* The arguments and answers of queries, and their portable bytes. */
#ifndef TABLES_ROWS_H
#define TABLES_ROWS_H

#include <glib.h>

#include "kernel/value.h"

/* The values are stored, so they never change. */
typedef enum { SQL_NULL = 0, SQL_INTEGER = 1, SQL_REAL = 2, SQL_TEXT = 3, SQL_FLAG = 4, SQL_DURATION = 5 } SqlKind;

/* A flag is the integer 0 or 1, a duration is a number of seconds, and a blob is text in hexadecimal digits. Flags and
 * durations come only in answers. */
typedef struct {
    SqlKind kind;
    int64_t integer;
    double number;    /* in an answer, also set for SQL_INTEGER and SQL_FLAG */
    const char *text; /* UTF-8 */
} SqlValue;

typedef struct {
    size_t column_count, row_count;
    const char *const *names;
    const SqlValue *cells; /* row by row */
} SqlRows;

/* An answer's bytes are values: the number of columns, their names, and then the cells. */
void rows_put(GString *bytes, SqlValue value);

typedef struct {
    const char *at, *end;
} RowsReader;

RowsReader rows_reader(GBytes *bytes);
/* False at the end, or if the bytes are damaged. A text points into the bytes. */
bool rows_take(RowsReader *reader, SqlValue *value);

/* False if the bytes are damaged. */
bool rows_measure(GBytes *bytes, size_t *column_count, size_t *row_count);
/* Points into the bytes. NULL if they are damaged. Free it with g_free(). */
SqlRows *rows_decode(GBytes *bytes);

/* Whether it is a text such as `2020-01-01T06:00:00`, which a query takes as a time. Rules have no other form for one.
 */
bool rows_is_time(SqlValue value);
/* A number reads back exactly, a duration is like `90 s`, and NULL is "". Returns `text` or the value's own. */
const char *rows_text(SqlValue value, char text[VALUE_TEXT_SIZE]);
/* A blob as text. Free it with g_free(). */
char *rows_hexadecimal(const void *bytes, size_t size);

#endif

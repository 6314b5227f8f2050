/* Queries during a run, for rules and the SQL executor. */
#ifndef EXECUTORS_SQL_QUERY_H
#define EXECUTORS_SQL_QUERY_H

#include "db/source/sources.h"
#include "db/store/journal.h"
#include "gis/space.h"
#include "model/model.h"

typedef struct {
    const char *source, *text;
    const SqlValue *arguments; /* for `$1`, `$2` and so on, or in the order of statement_parameters() */
    size_t argument_count;
} Query;

/* The answer, which lasts until the run's next query. On NULL, `*why` is a cause to g_free(). */
const SqlRows *query_run(const Activation *activation, Query query, char **why);
/* The bytes of the last answer, for rows_decode(). */
GBytes *query_hold_answer(const Activation *activation);
/* The geometry in a text that a rule holds, whether a query gave it or not. It may ask a query, so the last answer does
 * not outlast it. On NULL the cause is in space_failure(). */
Geometry *query_geometry_of_text(const Activation *activation, const char *text);
/* A value as SQL sees it: a flag is 0 or 1, and a category or a date is text, which may lie in `text`. */
static inline SqlValue query_value(const ValueType *type, double value, char text[VALUE_TEXT_SIZE]) {
    if (type->kind == VALUE_NUMBER)
        return (SqlValue){.kind = SQL_REAL, .number = value};
    if (type->kind == VALUE_FLAG)
        return (SqlValue){.kind = SQL_INTEGER, .integer = value != 0};
    return (SqlValue){.kind = SQL_TEXT, .text = value_format(type, value, text)};
}
/* The text of a NOTE_CALL. Free it with g_free(). */
char *query_describe(Query query, const SqlRows *rows);

#endif

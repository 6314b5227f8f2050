#include "executors/sql/query.h"

#include <string.h>

#include "executors/sql/model_tables.h"
#include "executors/sql/query_geometry.h"
#include "model/workspace.h"

enum { MOST_DESCRIBED_ROWS = 20 };

typedef struct {
    GBytes *answer; /* into which `rows` point */
    SqlRows *rows;
} LastAnswer;

static void last_answer_free(void *data) {
    LastAnswer *last = data;
    g_bytes_unref(last->answer);
    g_free(last->rows);
    g_free(last);
}

static void *last_answer_new(G_GNUC_UNUSED Workspace *workspace) { return g_new0(LastAnswer, 1); }

static const WorkspacePart LAST_ANSWER = {last_answer_new, .free = last_answer_free};

static GBytes *ask_journalled(Journal *journal, Time now, Statement *statement, Query query, char **why) {
    GString *arguments = g_string_new("");
    for (size_t i = 0; i < query.argument_count; i++)
        rows_put(arguments, query.arguments[i]);
    g_autoptr(GBytes) argument_bytes = g_string_free_to_bytes(arguments);
    Question question = {statement_identity(statement), argument_bytes};
    GBytes *answer = journal_recall(journal, now, question);
    if (answer)
        return g_bytes_ref(answer);
    if (journal_is_replaying(journal, now)) {
        *why = g_strdup_printf("source '%s' was not asked this when the run was made, so the replay differs from it",
                               query.source);
        return NULL;
    }
    answer = statement_run(statement, query.arguments, why);
    if (answer)
        journal_record(journal, now, question, answer);
    return answer;
}

static GBytes *ask(const Activation *activation, Query query, char **why) {
    Journal *journal = activation->workspace->journal;
    Statement *statement = sources_statement(workspace_sources(activation->workspace), query.source, query.text, why);
    if (!statement)
        return NULL;
    size_t wanted = statement_parameter_count(statement);
    if (wanted != query.argument_count) {
        *why = g_strdup_printf("the query on source '%s' takes %zu argument%s, but is given %zu", query.source, wanted,
                               wanted == 1 ? "" : "s", query.argument_count);
        return NULL;
    }
    if (g_str_equal(query.source, SOURCES_MODEL))
        return model_tables_update(activation, query.text, why) ? statement_run(statement, query.arguments, why) : NULL;
    return journal ? ask_journalled(journal, activation->now, statement, query, why)
                   : statement_run(statement, query.arguments, why);
}

const SqlRows *query_run(const Activation *activation, Query query, char **why) {
    LastAnswer *last = workspace_part(activation->workspace, &LAST_ANSWER);
    GBytes *answer = ask(activation, query, why);
    g_bytes_unref(last->answer);
    g_free(last->rows);
    last->answer = answer;
    last->rows = answer ? rows_decode(answer) : NULL;
    if (last->rows)
        query_geometry_note(activation, query.source, last->rows);
    else if (answer)
        *why = g_strdup_printf("the answer of source '%s' has no columns", query.source);
    return last->rows;
}

GBytes *query_hold_answer(const Activation *activation) {
    return g_bytes_ref(((LastAnswer *)workspace_part(activation->workspace, &LAST_ANSWER))->answer);
}

static void append_value(GString *text, SqlValue value) {
    char number[VALUE_TEXT_SIZE];
    size_t start = text->len;
    if (value.kind == SQL_TEXT)
        g_string_append_printf(text, "'%s'", value.text);
    else if (value.kind == SQL_FLAG)
        g_string_append(text, value.integer ? "true" : "false");
    else
        g_string_append(text, value.kind == SQL_NULL ? "NULL" : rows_text(value, number));
    g_strdelimit(text->str + start, "\r\n", ' ');
}

char *query_describe(Query query, const SqlRows *rows) {
    GString *text = g_string_new("");
    g_string_printf(text, "%s: %s", query.source, query.text);
    g_string_truncate(text, strlen(g_strchomp(g_strdelimit(text->str, "\r\n", ' '))));
    for (size_t i = 0; i < query.argument_count; i++)
        append_value(g_string_append(text, i ? ", " : " with "), query.arguments[i]);
    g_string_append(text, rows->row_count ? "\n" : "\nno rows");
    for (size_t i = 0; i < MIN(rows->row_count, MOST_DESCRIBED_ROWS) * rows->column_count; i++) {
        size_t column = i % rows->column_count;
        g_string_append_printf(text, "%s%s = ", column ? ", " : i ? "; " : "", rows->names[column]);
        append_value(text, rows->cells[i]);
    }
    if (rows->row_count > MOST_DESCRIBED_ROWS)
        g_string_append_printf(text, "; and %zu more rows", rows->row_count - MOST_DESCRIBED_ROWS);
    return g_string_free(text, FALSE);
}

static const SqlRows *ask_in_run(void *activation, const char *source, const char *text, const SqlValue *srid) {
    g_autofree char *why = NULL;
    return query_run(activation, (Query){source, text, srid, 1}, &why);
}

Geometry *query_geometry_of_text(const Activation *activation, const char *text) {
    return query_geometry_read(activation, text, ask_in_run);
}

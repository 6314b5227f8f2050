#include "engine/study/requery.h"

#include <inttypes.h>
#include <string.h>

#include "db/source/sources.h"
#include "db/store/journal.h"

enum { MOST_REMEMBERED_BYTES = 64 << 20, ENTRY_OVERHEAD = 200 };

typedef struct {
    const EngineHost *host;
    Loaded loaded; /* of `situation`, once one of its runs has needed it */
    uint32_t situation;
    GHashTable *answers; /* from a question to today's answer: replicates mostly ask the same */
    size_t remembered;
    bool is_stale; /* the run at hand */
    char *why;     /* a question could not be asked */
} Requery;

static GBytes *ask(Requery *requery, Question question) {
    g_autoptr(GArray) arguments = g_array_new(false, false, sizeof(SqlValue));
    RowsReader reader = rows_reader(question.arguments);
    for (SqlValue value; rows_take(&reader, &value);)
        g_array_append_val(arguments, value);
    const char *feed = strchrnul(question.statement, '\n');
    g_autofree char *source = g_strndup(question.statement, feed - question.statement);
    Statement *statement =
        sources_statement(requery->loaded.model->sources, source, feed + (*feed != '\0'), &requery->why);
    if (statement && statement_parameter_count(statement) != arguments->len)
        requery->why = g_strdup("the journal of queries is damaged");
    return requery->why ? NULL : statement_run(statement, (const SqlValue *)(void *)arguments->data, &requery->why);
}

static void forget_answers(Requery *requery) {
    g_hash_table_remove_all(requery->answers);
    requery->remembered = 0;
}

static bool has_same_answer(void *context, Question question, GBytes *kept) {
    Requery *requery = context;
    if (journal_is_of_raster(question)) /* the stamp of its file is among the model's files */
        return true;
    GString *text = g_string_new_len(question.statement, (gssize)strlen(question.statement) + 1);
    g_string_append_len(text, g_bytes_get_data(question.arguments, NULL), (gssize)g_bytes_get_size(question.arguments));
    g_autoptr(GBytes) key = g_string_free_to_bytes(text);
    GBytes *answer = g_hash_table_lookup(requery->answers, key);
    if (!answer) {
        if (host_is_interrupted(requery->host) || !(answer = ask(requery, question)))
            return false;
        if (requery->remembered > MOST_REMEMBERED_BYTES)
            forget_answers(requery);
        requery->remembered += g_bytes_get_size(key) + g_bytes_get_size(answer) + ENTRY_OVERHEAD;
        g_hash_table_insert(requery->answers, g_bytes_ref(key), answer);
    }
    requery->is_stale = !g_bytes_equal(answer, kept);
    return !requery->is_stale;
}

static bool load_situation(Requery *requery, Preload *preload, uint32_t situation) {
    if (requery->loaded.model && requery->situation == situation)
        return true;
    loading_free(&requery->loaded);
    forget_answers(requery);
    requery->situation = situation;
    return preload_load(preload, situation, &requery->loaded);
}

static situ_status requery_run(Requery *requery, Preload *preload, Store *store, const Replicate *run, Arena *arena) {
    const JournalSpan *spans;
    size_t count;
    requery->is_stale = false;
    if (!store_read_journal(store, run->run, TIME_NONE, TIME_NEVER, arena, &spans, &count))
        return host_fail_store(requery->host, SITU_FAILED, store);
    if (count && !load_situation(requery, preload, run->situation))
        return SITU_BAD_INPUT;
    for (size_t i = 0; i < count && !requery->is_stale; i++) {
        g_autoptr(GBytes) span = g_bytes_new_static(spans[i].bytes, spans[i].size);
        if (!journal_visit(span, has_same_answer, requery))
            requery->is_stale = true; /* it is damaged, so nothing vouches for the run */
        if (host_is_interrupted(requery->host))
            return SITU_INTERRUPTED;
        if (requery->why)
            return host_fail(requery->host, SITU_FAILED,
                             "cannot tell whether the database that run %" PRId64 " queried has changed: %s\n"
                             "  compare again when it answers; 'situ report' shows the runs as they are",
                             run->run, requery->why);
    }
    return SITU_OK;
}

situ_status requery_runs(const EngineHost *host, Preload *preload, Store *store, const Replicate *runs, size_t count,
                         bool *is_stale) {
    Requery requery = {host,
                       .answers = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                                        (GDestroyNotify)g_bytes_unref)};
    Arena *arena = arena_new();
    situ_status status = SITU_OK;
    for (size_t i = 0; status == SITU_OK && i < count; i++) {
        status = requery_run(&requery, preload, store, &runs[i], arena);
        is_stale[i] = requery.is_stale;
        arena_clear(arena);
    }
    arena_free(arena);
    loading_free(&requery.loaded);
    g_hash_table_unref(requery.answers);
    g_free(requery.why);
    return status;
}

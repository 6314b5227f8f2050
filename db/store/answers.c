#include "db/store/parts.h"

bool store_add_answers(Store *store, int64_t run, const Answer *answers, size_t count) {
    store_begin(store);
    int64_t id = store_integer(store, "SELECT max(id) FROM situ_answers WHERE run = ?", BIND(INTEGER(run)));
    for (size_t i = 0; i < count; i++) {
        const Answer *answer = &answers[i];
        id++;
        store_execute(store, "INSERT INTO situ_answers VALUES (?, ?, ?, ?, ?, ?, ?)",
                      BIND(INTEGER(run), INTEGER(id), INTEGER(answer->resource), INTEGER(answer->time),
                           REAL(answer->value), INTEGER(answer->lasts.micros), INTEGER(answer->lasts.months)));
    }
    return store_commit(store);
}

#define SELECT_ANSWERS                                                                                                 \
    "SELECT resource, time, value, a.lasts_micros, a.lasts_months FROM situ_answers AS a JOIN situ_runs USING (run)"   \
    " JOIN situ_resources AS r ON r.model = situ_runs.model AND r.id = resource WHERE run = ?1"

const Answer *answers_read(Store *store, int64_t run, AnswerChoice choice, Arena *arena, size_t *count) {
    static const char *const queries[] = {
        [ANSWERS_LIVE] = SELECT_ANSWERS " AND NOT retired ORDER BY a.id",
        [ANSWERS_ALL] = SELECT_ANSWERS " ORDER BY a.id",
        [ANSWERS_EARLY] =
            SELECT_ANSWERS " AND time < (SELECT start FROM situ_models WHERE model = r.model) ORDER BY a.id",
        /* Of two for one resource and time, the later counts. */
        [ANSWERS_TIMED] = SELECT_ANSWERS " AND (a.lasts_micros OR a.lasts_months) AND a.id IN (SELECT max(id) FROM"
                                         " situ_answers WHERE run = ?1 GROUP BY resource, time) ORDER BY 1, 2",
    };
    sqlite3_stmt *row = store_query(store, queries[choice], BIND(INTEGER(run)));
    GArray *answers = g_array_new(false, false, sizeof(Answer));
    while (store_step(store, row)) {
        Answer answer = {
            .resource = (uint32_t)sqlite3_column_int64(row, 0),
            .time = sqlite3_column_int64(row, 1),
            .value = sqlite3_column_double(row, 2),
            .lasts = {sqlite3_column_int64(row, 3), sqlite3_column_int(row, 4)},
        };
        g_array_append_val(answers, answer);
    }
    return store_keep_array(arena, answers, count);
}

bool store_read_answers(Store *store, int64_t run, Arena *arena, const Answer **answers, size_t *count) {
    store_begin_reading(store);
    *answers = answers_read(store, run, ANSWERS_LIVE, arena, count);
    return store_commit(store);
}

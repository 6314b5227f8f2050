/* Studies, their situations and criteria, and the ranking. SQLite stores NaN as NULL. */
#include <math.h>

#include "db/store/sql.h"
#include "db/store/study_write.h"

static const char schema[] = {
#include "embedded/db/store/study.sql.inc"
};

static const char criteria_schema[] = {
#include "embedded/db/store/study_criteria.sql.inc"
};

static bool has_estimates(Store *store) {
    return store_integer(store, "SELECT count(*) FROM sqlite_master WHERE name = 'situ_estimates'", NULL);
}

static bool has_studies(Store *store) {
    return store_integer(store, "SELECT count(*) FROM sqlite_master WHERE name = 'situ_studies'", NULL);
}

bool store_find_study(Store *store, int64_t run, int64_t *number) {
    store_begin_reading(store);
    if (!has_studies(store))
        *number = 0;
    else if (run)
        *number = store_integer(store, "SELECT study FROM situ_replicates WHERE run = ?", BIND(INTEGER(run)));
    else
        *number = store_integer(store, "SELECT max(study) FROM situ_studies", NULL);
    return store_commit(store);
}

bool store_match_study(Store *store, const StudyIdentity *identity, int64_t *number) {
    store_begin_reading(store);
    *number = 0;
    if (has_studies(store))
        *number = store_integer(
            store, "SELECT study FROM situ_studies WHERE (model_hash, options_hash, build, seed) = (?, ?, ?, ?)",
            BIND(TEXT(identity->model), TEXT(identity->options), TEXT(identity->build), INTEGER(identity->seed)));
    return store_commit(store);
}

static void add_situation(Store *store, const Study *study, uint32_t id) {
    const StudySituation *situation = &study->situations[id];
    const Watch *watch = &situation->watch;
    g_autofree char *record = g_strjoinv("\n", (char **)situation->record);
    store_execute(store,
                  "INSERT INTO situ_situations (study, id, name, record, start, finish, periods)"
                  " VALUES (?, ?, ?, ?, ?, ?, ?)",
                  BIND(INTEGER(study->number), INTEGER(id), TEXT(situation->name), TEXT(record), INTEGER(watch->start),
                       INTEGER(watch->end), INTEGER(watch->periods)));
    for (uint32_t i = 0; i < study->criterion_count; i++) {
        const StudyCriterion *c = &situation->criteria[i];
        store_execute(store, "INSERT INTO situ_criteria VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL, NULL)",
                      BIND(INTEGER(study->number), INTEGER(id), INTEGER(i), TEXT(c->name), TEXT(c->about),
                           TEXT(c->formula), TEXT(c->unit), REAL(c->percentile), INTEGER(c->better), REAL(c->nominal),
                           REAL(c->tolerance), REAL(c->limit)));
        store_execute(store, "INSERT INTO situ_estimates VALUES (?, ?, ?, ?, ?, ?, ?, NULL, NULL, NULL)",
                      BIND(INTEGER(study->number), INTEGER(id), INTEGER(i), INTEGER(c->is_condition), TEXT(c->per),
                           REAL(c->across), INTEGER(c->cycle)));
    }
    for (uint32_t i = 0; i < watch->count; i++)
        store_execute(
            store, "INSERT INTO situ_watched VALUES (?, ?, ?, ?, ?)",
            BIND(INTEGER(study->number), INTEGER(id), INTEGER(i), TEXT(watch->resources[i]), TEXT(watch->units[i])));
}

static void add_study(Store *store, Study *study) {
    const StudyIdentity *identity = &study->identity;
    study->number = store_insert(
        store, "INSERT INTO situ_studies (model_hash, options_hash, build, seed) VALUES (?, ?, ?, ?)",
        BIND(TEXT(identity->model), TEXT(identity->options), TEXT(identity->build), INTEGER(identity->seed)));
    for (uint32_t i = 0; i < study->situation_count; i++)
        add_situation(store, study, i);
}

bool store_open_study(Store *store, Study *study) {
    static const char *const forgetting[] = {
        "UPDATE situ_situations SET (rank, score, acceptable, worst, matched_by, first_share, unfinished, cause)"
        " = (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL) WHERE study = ?",
        "UPDATE situ_criteria SET (value, deviation, passes_limit) = (NULL, NULL, NULL) WHERE study = ?",
        "UPDATE situ_estimates SET (low, high, unsure) = (NULL, NULL, NULL) WHERE study = ?",
        "UPDATE situ_replicates SET done = 0, cause = NULL WHERE study = ? AND cause IS NOT NULL",
        "DELETE FROM situ_bands WHERE study = ?",
    };
    store_begin(store);
    if (!has_studies(store))
        store_script(store, schema);
    if (!has_estimates(store))
        store_script(store, criteria_schema);
    if (store_match_study(store, &study->identity, &study->number) && !study->number)
        add_study(store, study);
    for (size_t i = 0; i < G_N_ELEMENTS(forgetting); i++)
        store_execute(store, forgetting[i], BIND(INTEGER(study->number)));
    store_execute(store, "UPDATE situ_studies SET replicates = ?, ranked = 0 WHERE study = ?",
                  BIND(INTEGER(study->replicates), INTEGER(study->number)));
    return store_commit(store);
}

static Bound bind_id(uint32_t id) { return id == NO_ID ? NOTHING : INTEGER(id); }

static void keep_estimate(Store *store, const Study *study, uint32_t situation, uint32_t id) {
    const StudyCriterion *c = &study->situations[situation].criteria[id];
    store_execute(store,
                  "UPDATE situ_criteria SET (value, deviation, passes_limit) = (?, ?, ?)"
                  " WHERE study = ? AND situation = ? AND id = ?",
                  BIND(REAL(c->value), REAL(c->deviation), INTEGER(c->passes_limit), INTEGER(study->number),
                       INTEGER(situation), INTEGER(id)));
    store_execute(
        store, "UPDATE situ_estimates SET (low, high, unsure) = (?, ?, ?) WHERE study = ? AND situation = ? AND id = ?",
        BIND(REAL(c->low), REAL(c->high), INTEGER(c->is_unsure), INTEGER(study->number), INTEGER(situation),
             INTEGER(id)));
}

bool store_rank_study(Store *store, const Study *study) {
    store_begin(store);
    for (uint32_t id = 0; id < study->situation_count; id++) {
        const StudySituation *s = &study->situations[id];
        store_execute(store,
                      "UPDATE situ_situations SET (rank, score, acceptable, worst, matched_by, first_share,"
                      " unfinished, cause) = (?, ?, ?, ?, ?, ?, ?, ?) WHERE study = ? AND id = ?",
                      BIND(INTEGER(s->rank), REAL(s->score), s->is_unsure ? TEXT("unsure") : INTEGER(s->acceptable),
                           bind_id(s->worst), bind_id(s->matched_by), REAL(s->first_share), INTEGER(s->unfinished),
                           TEXT(s->cause), INTEGER(study->number), INTEGER(id)));
        for (uint32_t i = 0; !s->unfinished && i < study->criterion_count; i++)
            keep_estimate(store, study, id, i);
    }
    store_execute(store, "UPDATE situ_studies SET ranked = 1 WHERE study = ?", BIND(INTEGER(study->number)));
    return store_commit(store);
}

static double column_real(sqlite3_stmt *row, int column) {
    return sqlite3_column_type(row, column) == SQLITE_NULL ? NAN : sqlite3_column_double(row, column);
}

/* An index below `count`, or NO_ID. */
static uint32_t column_id(sqlite3_stmt *row, int column, uint32_t count) {
    double id = column_real(row, column);
    return id >= 0 && id < count ? (uint32_t)id : NO_ID;
}

static const char *column_words(sqlite3_stmt *row, int column, Arena *arena) {
    const char *text = store_column_text(row, column, arena);
    return text ? text : "";
}

static void read_estimates(Store *store, const Study *study, uint32_t situation, Arena *arena,
                           StudyCriterion *criteria) {
    sqlite3_stmt *row = store_query(store,
                                    "SELECT is_condition, per, across, low, high, unsure, cycle FROM situ_estimates"
                                    " WHERE study = ? AND situation = ? ORDER BY id",
                                    BIND(INTEGER(study->number), INTEGER(situation)));
    for (StudyCriterion *c = criteria; c < criteria + study->criterion_count && store_step(store, row); c++) {
        c->is_condition = sqlite3_column_int(row, 0);
        c->per = store_column_text(row, 1, arena);
        c->across = column_real(row, 2);
        c->low = column_real(row, 3);
        c->high = column_real(row, 4);
        c->is_unsure = sqlite3_column_int(row, 5);
        c->cycle = (uint32_t)sqlite3_column_int(row, 6);
    }
}

static StudyCriterion *read_criteria(Store *store, const Study *study, uint32_t situation, Arena *arena) {
    sqlite3_stmt *row = store_query(store,
                                    "SELECT name, about, formula, unit, percentile, better, nominal, tolerance, bound,"
                                    " value, deviation, passes_limit FROM situ_criteria"
                                    " WHERE study = ? AND situation = ? ORDER BY id",
                                    BIND(INTEGER(study->number), INTEGER(situation)));
    StudyCriterion *criteria = ARENA_NEW(arena, StudyCriterion, study->criterion_count);
    uint32_t count = 0;
    while (count < study->criterion_count && store_step(store, row))
        criteria[count++] = (StudyCriterion){.name = column_words(row, 0, arena),
                                             .about = store_column_text(row, 1, arena),
                                             .formula = column_words(row, 2, arena),
                                             .unit = column_words(row, 3, arena),
                                             .percentile = column_real(row, 4),
                                             .better = sqlite3_column_int(row, 5),
                                             .nominal = column_real(row, 6),
                                             .tolerance = column_real(row, 7),
                                             .limit = column_real(row, 8),
                                             .value = column_real(row, 9),
                                             .low = NAN,
                                             .high = NAN,
                                             .deviation = column_real(row, 10),
                                             .passes_limit = sqlite3_column_int(row, 11)};
    if (count < study->criterion_count)
        store_fail_damaged(store);
    if (has_estimates(store))
        read_estimates(store, study, situation, arena, criteria);
    return criteria;
}

static void read_watched(Store *store, const Study *study, uint32_t situation, Arena *arena, Watch *watch) {
    sqlite3_stmt *row =
        store_query(store, "SELECT resource, unit FROM situ_watched WHERE study = ? AND situation = ? ORDER BY id",
                    BIND(INTEGER(study->number), INTEGER(situation)));
    GArray *resources = g_array_new(false, false, sizeof(char *)), *units = g_array_new(false, false, sizeof(char *));
    while (store_step(store, row)) {
        const char *resource = column_words(row, 0, arena), *unit = column_words(row, 1, arena);
        g_array_append_val(resources, resource);
        g_array_append_val(units, unit);
    }
    size_t count = 0;
    watch->resources = store_keep_array(arena, resources, &count);
    watch->units = store_keep_array(arena, units, &count);
    watch->count = (uint32_t)count;
    if (watch->periods == 0)
        store_fail_damaged(store);
}

static void read_situation(Store *store, const Study *study, uint32_t id, Arena *arena) {
    sqlite3_stmt *row = store_query(
        store,
        "SELECT name, record, start, finish, periods, rank, score, acceptable, worst, matched_by, first_share,"
        " unfinished, cause, (SELECT run FROM situ_replicates WHERE study = ?1 AND situation = ?2 AND replicate = 0)"
        " FROM situ_situations WHERE study = ?1 AND id = ?2",
        BIND(INTEGER(study->number), INTEGER(id)));
    if (!store_step(store, row)) {
        store_fail_damaged(store);
        return;
    }
    char **record = g_strsplit(column_words(row, 1, arena), "\n", -1);
    study->situations[id] =
        (StudySituation){.name = column_words(row, 0, arena),
                         .record = arena_own(arena, (void *)record, (GDestroyNotify)g_strfreev),
                         .watch = {.start = sqlite3_column_int64(row, 2),
                                   .end = sqlite3_column_int64(row, 3),
                                   .periods = (uint32_t)sqlite3_column_int(row, 4)},
                         .rank = (uint32_t)sqlite3_column_int(row, 5),
                         .score = column_real(row, 6),
                         .is_unsure = sqlite3_column_type(row, 7) == SQLITE_TEXT,
                         .acceptable = sqlite3_column_type(row, 7) != SQLITE_TEXT && sqlite3_column_int(row, 7),
                         .worst = column_id(row, 8, study->criterion_count),
                         .matched_by = column_id(row, 9, study->situation_count),
                         .first_share = column_real(row, 10),
                         .unfinished = (uint32_t)sqlite3_column_int(row, 11),
                         .cause = store_column_text(row, 12, arena),
                         .run = sqlite3_column_int64(row, 13),
                         .criteria = read_criteria(store, study, id, arena)};
    read_watched(store, study, id, arena, &study->situations[id].watch);
}

bool store_read_study(Store *store, int64_t number, Arena *arena, Study *study) {
    store_begin_reading(store);
    sqlite3_stmt *row = store_query(store,
                                    "SELECT model_hash, options_hash, build, seed, replicates, ranked,"
                                    " (SELECT count(*) FROM situ_situations WHERE study = ?1),"
                                    " (SELECT count(*) FROM situ_criteria WHERE study = ?1 AND situation = 0)"
                                    " FROM situ_studies WHERE study = ?1",
                                    BIND(INTEGER(number)));
    *study = (Study){0};
    if (store_step(store, row))
        *study = (Study){.number = number,
                         .identity = {column_words(row, 0, arena), column_words(row, 1, arena),
                                      column_words(row, 2, arena), (uint64_t)sqlite3_column_int64(row, 3)},
                         .replicates = (uint32_t)sqlite3_column_int(row, 4),
                         .ranked = sqlite3_column_int(row, 5),
                         .situation_count = (uint32_t)sqlite3_column_int(row, 6),
                         .criterion_count = (uint32_t)sqlite3_column_int(row, 7)};
    else
        store_fail(store, "has no study %" G_GINT64_FORMAT, number);
    study->situations = ARENA_NEW(arena, StudySituation, study->situation_count);
    for (uint32_t i = 0; i < study->situation_count; i++)
        read_situation(store, study, i, arena);
    return store_commit(store);
}

/* Scores a run against its model's observations, from the rows that the store has. So a run that was resumed, or that
 * inherited rows from another, is scored like any other. */
#ifndef DB_STORE_SCORES_H
#define DB_STORE_SCORES_H

#include "base/score.h"
#include "db/store/results.h"

typedef struct {
    Pairing pairing; /* with the observation, and the model's value for each of its rows */
    Score score;
    const char *problem; /* see score_problem() */
} ScoredObservation;

/* As far as the run has come, in the model's order. It all lives in the arena. */
bool store_score_run(Store *store, int64_t run, Arena *arena, const ScoredObservation **scored, size_t *count);

/* For rows that come from elsewhere. Only the results' `model` and `timed_answers` are used. */
Pairing results_begin_pairing(const Results *results, const Observed *observed, double *modelled);
/* The `limit` of pairing_end(). */
Time results_pairing_limit(const Results *results, Time reached, bool is_finished);

/* For the store's own files, within a transaction. */
bool scores_have_tables(Store *store);
void scores_prepare_tables(Store *store);
void scores_read_observations(Store *store, int64_t number, Arena *arena, StoredModel *model);
/* Fills `scores` for a run whose state has just been set. */
void scores_write(Store *store, int64_t run);

#endif

/* Scores runs against a model's observations as their rows come, with no store. It gives the same bits as
 * store_score_run() does for the same run. One scorer serves any number of runs of its model, one after another. */
#ifndef ENGINE_SCORER_H
#define ENGINE_SCORER_H

#include "db/store/scores.h"
#include "model/model.h"

typedef struct Scorer Scorer;

/* The answers are those of its runs. The model must outlive it. */
Scorer *scorer_new(const Model *model, const Answer *answers, size_t answer_count);
void scorer_free(Scorer *scorer);

/* Before each run. */
void scorer_restart(Scorer *scorer);
/* For RunHost's `settled`, with the scorer as the context. */
void scorer_settled(void *context, Time now, const Row *rows, size_t count);
/* Or else: the next row of one observation's resource. */
void scorer_add(Scorer *scorer, uint32_t observation, Time time, double value);
/* `reached` is run_time(). It gives one for each of the model's observations, and they last until the next restart. */
const ScoredObservation *scorer_finish(Scorer *scorer, Time reached, bool is_finished);

/* The number of rows of the observations that have a weight. */
size_t scorer_residual_count(const Model *model);
/* After scorer_finish(): that many, as score_residuals() gives them. */
void scorer_residuals(const Scorer *scorer, double *residuals);

#endif

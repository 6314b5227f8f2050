/* Scores and ranks the situations of a study. */
#ifndef ENGINE_STUDY_RANK_H
#define ENGINE_STUDY_RANK_H

#include "db/store/study.h"

enum { RANK_RESAMPLINGS = 1000 };

/* Fills in the ranking. `values[situation][criterion * replicates + replicate]` is what the runs gave; it is NULL for a
 * situation with unfinished runs. */
void rank_study(Study *study, const double *const *values);
/* Where no criterion has a nominal, there is no score. Situations then rank by this criterion: the only one that has
 * `better`, or else the only such one with no limit. NO_ID if there is a score, or no such criterion. */
uint32_t rank_sole_criterion(const Study *study);
/* Whether the two stand alike, so that only their names put them in order. */
bool rank_is_tie(const Study *study, const StudySituation *a, const StudySituation *b);
/* The indices of the situations, best first, to g_free(). */
uint32_t *rank_order(const Study *study);

#endif

/* The scores of a run against one observation. */
#ifndef BASE_SCORE_H
#define BASE_SCORE_H

#include "base/pairing.h"

/* The figures are of the transformed values. One that does not exist is NaN, as the NSE of equal measurements is. */
typedef struct {
    size_t count;    /* the rows that are paired with a value of the model's */
    size_t outside;  /* those outside the model's time, or beyond where the run ended */
    size_t unpaired; /* those for which the model had no value */
    size_t bad_row;  /* one whose modelled value the transform cannot take, or SIZE_MAX */
    double loss;     /* by `by`, before the weight */
    double nse, kge, rmse, bias;
    double autocorrelation; /* of the errors of successive paired rows */
} Score;

/* After pairing_end(). */
Score score_pairing(const Pairing *pairing);
/* Why it has no loss, as a lower-case phrase to g_free(); NULL if it has one. */
char *score_problem(const Pairing *pairing, const Score *score);
/* The error of each of the observation's rows, or 0 where it is not paired. They are scaled so that under `squares` and
 * `nse` their squares add up to the weighted loss. */
void score_residuals(const Pairing *pairing, const Score *score, double *residuals);

#endif

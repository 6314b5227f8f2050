/* Finds the model's value for each row of an observation, as the rows of its resource go by. */
#ifndef BASE_PAIRING_H
#define BASE_PAIRING_H

#include "base/observed.h"

typedef struct {
    const Observed *observed;
    double *modelled;  /* for each row, in the observation's unit; NaN where the model had no value */
    size_t done;       /* the rows that the run has passed */
    size_t plain_rows; /* those that may be paired the quick way: none of a stock, or if the unit is converted */

    /* The resource's latest row. */
    Time time, lapse;
    double value;
    /* Of the row under way, if it is of an interval. */
    double mean;
    Time covered;
} Pairing;

/* `modelled` has room for all the observation's rows. */
Pairing pairing_begin(const Observed *observed, double *modelled, Time start);
/* A value that holds from `time` until `lapse` or the next one. Times do not fall. */
void pairing_add_slowly(Pairing *pairing, Time time, double value, Time lapse);
/* The same. Usually the record has the model's step, and the value that ends now is simply that of one row. */
static inline void pairing_add(Pairing *pairing, Time time, double value, Time lapse) {
    const Observed *observed = pairing->observed;
    size_t row = pairing->done;
    if (row >= pairing->plain_rows || observed->times[row] != pairing->time || observed->times[row + 1] != time ||
        pairing->lapse < time || (observed->ends && observed->ends[row] != time)) {
        pairing_add_slowly(pairing, time, value, lapse);
        return;
    }
    pairing->modelled[pairing->done++] = pairing->value;
    pairing->time = time;
    pairing->value = value + 0.0;
    pairing->lapse = lapse;
}
/* The run has done the instants before `limit`. */
void pairing_end(Pairing *pairing, Time limit);

#endif

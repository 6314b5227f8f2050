/* Refusing to add up the rows of a flow that runs on between ticks. An adaptive stock gains or loses the integral of
 * such a flow, so whatever took its rows would get another amount. A flow that no adaptive stock is seen to take
 * may be sampled, and the run then judges the samples. */
#ifndef MODEL_LOWER_SOLVED_FLOWS_H
#define MODEL_LOWER_SOLVED_FLOWS_H

#include "model/model.h"

/* After transits_connect(), and before sampling_resolve(). Gives the SolvedSamples that only a run can judge, or NULL
 * if the model has no adaptive stocks. */
GArray *solved_flows_check(Model *model);

#endif

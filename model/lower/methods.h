/* The keys `method` and `tolerance`, which a stock takes from itself, the nearest object that has them, or `time`. */
#ifndef MODEL_LOWER_METHODS_H
#define MODEL_LOWER_METHODS_H

#include "model/formula/drafts.h"

/* Checks them wherever they stand, and marks the adaptive stocks as `solved`. If there is one, the plan gets a
 * `solving`, which is filled later. */
void methods_read(Model *model);
double methods_tolerance(Model *model, const ProcessDraft *stock);

#endif

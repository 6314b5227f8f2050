/* Putting the delays into the plan. */
#ifndef MODEL_LOWER_TRANSITS_H
#define MODEL_LOWER_TRANSITS_H

#include "model/formula/drafts.h"

/* Once all formulas are compiled: has each transit hear of its inputs and its clock. */
void transits_connect(Model *model);
/* Once it is known which inputs hold through a step: sets how long each stage keeps what it gets. */
void transits_fit_stages(Model *model);

static inline Transit *transit_at(const Model *model, uint32_t id) { return (Transit *)&model->plan.transits[id]; }

#endif

/* The terms of a rate or a formula, spelt so that two which work out the same thing in the same way are equal. */
#ifndef MODEL_LOWER_RATE_TERMS_H
#define MODEL_LOWER_RATE_TERMS_H

#include "model/formula/drafts.h"

/* The texts of the terms that a stock's rate, or a resource's own formula, adds up, and that name something
 * which moves with an adaptive stock. `moves` is by resource. Any other process has none. */
GPtrArray *rate_terms_spell(Model *model, const ProcessDraft *job, const uint8_t *moves);

#endif

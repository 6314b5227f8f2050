/* Applies the bounds to each output once the rules have finished, and notes whose word stood. */
#ifndef EXPERT_SETTLING_H
#define EXPERT_SETTLING_H

#include "expert/attempt.h"

typedef struct {
    const RuleAttempt *attempt;
    RuleReport *report;
    guint next_bound; /* the first that has not been applied */
} Settling;

Settling settling_begin(const RuleAttempt *attempt, RuleReport *report);
/* Moves an output into its bounds, and notes its rulings or its fault. `author` is the firing that asserted it. Call it
 * for the outputs in their order. */
BoundsResult settling_output(Settling *settling, uint32_t output, uint32_t author, bool notes_gap);
void settling_end(Settling *settling);

#endif

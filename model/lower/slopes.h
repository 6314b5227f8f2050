/* Bounding the slope of a stock's gain against its amount. Where the bound is a constant, as for a fixed share that
 * drains, a run need not judge each step. Where it is a short formula, as for a share that varies, that formula
 * settles the usual step. As in a trial, comparisons and roundings keep their outcomes. */
#ifndef MODEL_LOWER_SLOPES_H
#define MODEL_LOWER_SLOPES_H

#include "model/formula/drafts.h"

typedef struct Slopes Slopes;
Slopes *slopes_new(Model *model);
void slopes_free(Slopes *slopes);
/* If a step might carry the stock too far, gives its Rate what a run needs to judge that. */
void slopes_judge(Slopes *slopes, const ProcessDraft *stock, Ids feedback, Rate *rate);

#endif

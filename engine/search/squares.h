/* For a goal whose value is the sum of the squares of its trial's residuals. */
#ifndef ENGINE_SEARCH_SQUARES_H
#define ENGINE_SEARCH_SQUARES_H

#include "engine/search/polish.h"

/* By Levenberg and Marquardt's method. */
Descent descend_by_squares;
/* Descends from scattered points, until two of them have come to the best value too. That finds the narrow valleys
 * which a global search passes over. */
void search_descend_again(Search *search, const Minimizers *minimizers);

/* The share of an axis that changes the value at this point by about this part of itself. */
double axis_step(const Varied *varied, double share, double part);

#endif

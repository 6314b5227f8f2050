/* Refuses a bound on anything but an output that is a number. `as_written` does not waive this. */
#ifndef EXPERT_CHECK_LINT_BOUNDS_H
#define EXPERT_CHECK_LINT_BOUNDS_H

#include "expert/clips/engine.h"

void lint_bounds(const Outline *outline, const Wiring *wiring, Diagnostics *diagnostics);

#endif

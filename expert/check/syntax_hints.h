/* The slips of those who are new to CLIPS, put more helpfully than its parser would. */
#ifndef EXPERT_CHECK_SYNTAX_HINTS_H
#define EXPERT_CHECK_SYNTAX_HINTS_H

#include "expert/outline.h"

/* Reports each at its place, and adds its construct to the outline's `refused`. */
void syntax_hints_check(const Outline *outline, Diagnostics *diagnostics);

#endif

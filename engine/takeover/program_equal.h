/* Whether compiled programs of two plans do the same. Text cannot tell: aliases, sets, tables and geometry are folded
 * in. */
#ifndef ENGINE_TAKEOVER_PROGRAM_EQUAL_H
#define ENGINE_TAKEOVER_PROGRAM_EQUAL_H

#include <glib.h>

#include "kernel/vm/program.h"

typedef struct {
    const Plan *old, *plan;
    GHashTable *same_curves; /* from one of `plan` to its equal in `old` */
} ProgramComparison;

ProgramComparison program_comparison_new(const Plan *old, const Plan *plan);
void program_comparison_free(ProgramComparison *comparison);

static inline bool numbers_are_equal(double a, double b) { return a == b || (isnan(a) && isnan(b)); }
/* It does not look inside a module, a rule set or a query. */
bool programs_are_equal(ProgramComparison *comparison, Program old, Program program);

#endif

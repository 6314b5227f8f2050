/* Whether compiled programs of two plans do the same. Text cannot tell: aliases, sets, tables and geometry are folded
 * in. */
#ifndef MODEL_LIKENESS_H
#define MODEL_LIKENESS_H

#include <glib.h>

#include "kernel/program.h"

typedef struct {
    const Plan *old, *plan;
    GHashTable *same_curves; /* from one of `plan` to its equal in `old` */
} Likeness;

Likeness likeness_new(const Plan *old, const Plan *plan);
void likeness_free(Likeness *likeness);

static inline bool likeness_of_numbers(double a, double b) { return a == b || (isnan(a) && isnan(b)); }
/* It does not look inside a module, a rule set or a query. */
bool likeness_of_programs(Likeness *likeness, Program old, Program program);

#endif

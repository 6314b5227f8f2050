/* What a rule file may not hold: calls that reach outside, and shapes that CLIPS 6.30 gets wrong or cannot load. */
#ifndef EXPERT_CLIPS_SANDBOX_H
#define EXPERT_CLIPS_SANDBOX_H

#include "expert/outline.h"

enum { SANDBOX_MOST_ALTERNATIVES = 1024 };

/* Whether this built-in function of CLIPS is left to rules. */
bool sandbox_allows(const char *function);
/* Reports each refusal at its line, and adds its construct to `refused`.
 * `withheld` is the set of the built-in functions that are not allowed. */
void sandbox_check(const Outline *outline, GHashTable *withheld, Diagnostics *diagnostics);
/* Always false. */
bool sandbox_refuse_groups(Diagnostics *diagnostics, const Form *rule);

#endif

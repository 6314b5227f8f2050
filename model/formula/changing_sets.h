/* `within` with a radius that changes, and `nearest` with a count that does. Objects do not move, so such a set is
 * compiled as all that it could hold, each member with a condition. */
#ifndef MODEL_FORMULA_CHANGING_SETS_H
#define MODEL_FORMULA_CHANGING_SETS_H

#include "model/formula/context.h"

bool formula_set_changes(const Scope *scope, const Syntax *syntax);
/* How many members it could have, with nothing compiled; 0 unless it plainly changes. */
uint32_t formula_estimate_changing_set(const Scope *scope, const Syntax *syntax);
/* `*belongs` gets a flag for each of the set's possible members. */
bool formula_read_changing_set(const Scope *scope, const Syntax *syntax, TreeObjects *set, const Term ***belongs);

#endif

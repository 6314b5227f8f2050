/* Where kelvins meet a reading. The unit K serves both for a temperature and for a rise, and only the size tells them
 * apart, so a constant is judged at load and any other value in the run. */
#ifndef MODEL_FORMULA_KELVINS_H
#define MODEL_FORMULA_KELVINS_H

#include "model/formula/context.h"

/* This gives the term, with a check of its size if it is in kelvins. */
const Term *formula_as_temperature(const Scope *scope, const Syntax *syntax, const Term *term);
/* The same for the two sides of a sum or difference, in place. False after reporting. */
bool formula_check_sum(const Scope *scope, const Syntax *sum, const Term **a, const Term **b);
/* False after reporting a rise that would be kept as a reading. `unit` may be NULL. */
bool formula_may_store(const Scope *scope, const Syntax *syntax, const Term *term, const Unit *unit);

#endif

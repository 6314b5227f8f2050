/* Plain numbers with a scale, such as `%`, `ppm`, `g/t` and `deg`. They convert to and from plain numbers, so a number
 * that lacks its unit would pass every check of dimensions. */
#ifndef MODEL_FORMULA_SCALE_H
#define MODEL_FORMULA_SCALE_H

#include "model/formula/context.h"

/* The checks give false after reporting. */
/* Bare numbers, and arithmetic on them alone. */
bool syntax_is_numeral(const Syntax *syntax);
/* That no bare number in it lacks the unit, such as %, of what it is compared with, added to or given to. */
bool formula_has_scale(const Scope *scope, const Syntax *syntax, const Term *term, TermType beside);
/* Likewise for the amounts that a stock's rate divides by a time, as in `2 / 1 d`. */
bool formula_rate_has_scale(const Scope *scope, const Syntax *rate, TermType stock);
/* Whether it names a resource with no unit that is too large for a factor, such as a population. */
bool formula_is_count(const Scope *scope, const Syntax *syntax);
/* That it is not like `removal / 100`. */
bool formula_converts_once(const Scope *scope, const Syntax *quotient);
bool formula_may_round(const Scope *scope, const Syntax *call, const Term *term);
/* That what rules or a query are given has only one likely scale. */
bool formula_says_scale(const Scope *scope, const Syntax *syntax, TermType found, const Quantity *given);

#endif

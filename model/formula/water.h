/* The functions with which the library's parts read their links, and judge their steps. */
#ifndef MODEL_FORMULA_WATER_H
#define MODEL_FORMULA_WATER_H

#include "model/formula/builtins.h"

/* `_links(X)` adds X up over the objects whose links bring water to this part. `_steady(X)` takes only those whose
 * water keeps its rate through each of the part's steps, and `_late(X)` only the others. */
enum { LINKS_ALL, LINKS_STEADY, LINKS_LATE };
Builtin function_links;

/* `_at_once(SHARE, X)`: that share of X, which a path passes on within the step. On a loop it is 0, and reads nothing.
 * `_timely(NEED, X)` is likewise all of X, unless NEED is 0 for the whole run. */
enum { AT_ONCE_SHARE, AT_ONCE_ALL };
Builtin function_at_once;
/* `_delayed(X, LENGTH)`: as `delay`, but for a length of 0 it is 0, and reads nothing. */
Builtin function_delayed;
/* `_spread(X, WEIGHT)`, in a cell of a path: X of each cell up to this one, times WEIGHT of the cell that lies as far
 * from the first. */
Builtin function_spread;
/* `_period()`: the object's step, or a day if that is in months. */
Builtin function_period;

/* `_when_full(SEEN, UNSEEN)`, in a pool's `outlets`: SEEN, with the demands that they would make of a full pool. If the
 * demands follow the volume in a way that cannot be worked out so, UNSEEN. See full_pool.c. */
Builtin function_when_full;
/* `_false_spill(CONDITION)` fails the run if the condition holds, unless the range of the pool's `turnover` is open. */
Builtin function_false_spill;

#endif

/* Where many formulas add up one resource over the same long set, as in `q / sum(wells, q)`, the members are looked up
 * once. The formulas then share the list of them, by which a run knows to add it up once. */
#ifndef MODEL_FORMULA_SET_SUMS_H
#define MODEL_FORMULA_SET_SUMS_H

#include "model/formula/context.h"

typedef const Term *SetFolder(const Scope *scope, const Syntax *call, TreeObjects set);

/* What `fold` gives, which is called unless an earlier formula had the same. */
const Term *set_sum_share(const Scope *scope, const Syntax *call, TreeObjects set, SetFolder *fold);

#endif

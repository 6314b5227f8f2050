/* The limit on the members of all the sets in a model's formulas. */
#ifndef MODEL_FORMULA_SET_LIMIT_H
#define MODEL_FORMULA_SET_LIMIT_H

#include "model/formula/context.h"

/* Counts a set towards the limit on all of them. False after reporting. */
bool formula_admit_members(const Scope *scope, const Syntax *call, uint32_t count);

#endif

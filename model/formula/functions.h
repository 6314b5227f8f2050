/* The table of functions, and those of maths, the clock, chance and tables. */
#ifndef MODEL_FORMULA_FUNCTIONS_H
#define MODEL_FORMULA_FUNCTIONS_H

#include "model/formula/context.h"

extern const Builtins BUILTINS;

/* After a step's formula: refuses a resource that is drawn anew on a clock that nobody chose, from constants alone. */
void formula_check_draws(const FormulaContext *work, const Node *node);

#endif

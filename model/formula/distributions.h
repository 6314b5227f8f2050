/* The functions that draw by chance. */
#ifndef MODEL_FORMULA_DISTRIBUTIONS_H
#define MODEL_FORMULA_DISTRIBUTIONS_H

#include "model/formula/context.h"

/* Its `code` is a Distribution. */
Builtin function_draw;

#endif

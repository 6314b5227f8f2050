/* The functions over a set of objects or a dimension, such as `sum` and `count`. */
#ifndef MODEL_FORMULA_SET_FUNCTIONS_H
#define MODEL_FORMULA_SET_FUNCTIONS_H

#include "model/formula/context.h"

Builtin function_over_set;

#endif

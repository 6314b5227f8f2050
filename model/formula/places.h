/* Measures on the map, and shapes. An object never moves, so what is asked only of objects is worked out at load. */
#ifndef MODEL_FORMULA_PLACES_H
#define MODEL_FORMULA_PLACES_H

#include "kernel/geometries.h"
#include "model/formula/context.h"

/* The codes of the first are Measures, and those of the last are Overlays. */
Builtin function_measure, function_point, function_buffer, function_overlay;

/* Whether an argument that may be an object is a shape instead. */
bool formula_is_shape(const Scope *scope, const Syntax *syntax);
/* A shape, or the geometry of an object. */
const Term *formula_shape(const Scope *scope, const Syntax *syntax);
/* The function must live as long as the model. A call with constant arguments is worked out at once. */
const Term *formula_shape_call(const Scope *scope, const Syntax *call, const ModelFunction *function, TermType sort,
                               const Term *const *arguments, size_t count);

#endif

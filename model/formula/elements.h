/* Dimensions in formulas: as categories, and in `sum`, `avg`, `min`, `max` and `count`. */
#ifndef MODEL_FORMULA_ELEMENTS_H
#define MODEL_FORMULA_ELEMENTS_H

#include "model/formula/context.h"

/* The dimension that it names, or NULL. */
const Dimension *formula_dimension(const Scope *scope, const Syntax *syntax);
/* The same, or `substance` in a model that has none, over which a sum has one term. */
bool formula_is_dimension(const Scope *scope, const Syntax *syntax);
/* The dimension over which a call such as `sum(size, pile)` runs, or NULL. */
const Dimension *formula_runs_over(const Scope *scope, const Syntax *syntax);
/* False after reporting that a resource or object in sight has the dimension's name. */
bool formula_dimension_is_clear(const Scope *scope, const Syntax *name);
/* A dimension's name as a value: the element at which the formula stands. */
const Term *formula_element(const Scope *scope, const Syntax *name);
/* False if the category has no such word. It is quick for a dimension of any length. */
bool formula_find_word(const Model *model, const ValueType *category, const char *word, uint32_t *place);
/* The scope at one element of the dimension. It lives in the scratch arena. */
Scope formula_at_element(const Scope *scope, const Dimension *dimension, uint32_t place);
/* The dimensions of the formula's arrays that nothing binds, in the order in which they are met, at their first
 * elements. `outer` is the node's own element. */
Element formula_free_dimensions(const Scope *scope, const Syntax *syntax);

#endif

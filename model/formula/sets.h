/* Sets of objects. Objects do not move, so these are worked out at load. */
#ifndef MODEL_FORMULA_SETS_H
#define MODEL_FORMULA_SETS_H

#include "model/formula/context.h"

Builtin function_misplaced_set;
bool formula_is_link(const Syntax *syntax);
/* NULL unless it is the path of an object. */
TreeObject *formula_named_object(const Scope *scope, const Syntax *syntax);
/* The one object that an argument names or finds. NULL after reporting. */
TreeObject *formula_read_object(const Scope *scope, const Syntax *syntax);
enum { SET_TOUCHING, SET_WITHIN, SET_NEAREST };
bool formula_is_set(const Scope *scope, const Syntax *syntax);
bool formula_is_search(const Syntax *syntax);
bool formula_read_set(const Scope *scope, const Syntax *syntax, TreeObjects *set);
/* A set's size, with no search made: `within` and `touching` give their candidates, and `nearest` 0. */
uint32_t formula_estimate_set(const Scope *scope, const Syntax *syntax);

#endif

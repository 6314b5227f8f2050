/* What a name in a formula stands for: a word, a staged value, a local, a resource or the clock, in that order. */
#ifndef MODEL_FORMULA_NAMES_H
#define MODEL_FORMULA_NAMES_H

#include "model/formula/context.h"

const Term *formula_name(const Scope *scope, const Syntax *syntax, const ValueType *expected);
bool formula_may_be_word(const Scope *scope, const Syntax *syntax);
const Term *formula_resource(const Scope *scope, const Syntax *syntax, Variable *named);

#endif

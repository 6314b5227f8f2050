/* Operators, and what they do to units, temperatures and dates. */
#ifndef MODEL_FORMULA_OPERATORS_H
#define MODEL_FORMULA_OPERATORS_H

#include "model/formula/context.h"

const Term *formula_operator(const Scope *scope, const Syntax *syntax);
const Term *formula_power(const Scope *scope, const Syntax *syntax, const Term *base, const Term *exponent);

#endif

/* From a formula's text to a term, in the light of where it stands. */
#ifndef MODEL_FORMULA_FORMULA_H
#define MODEL_FORMULA_FORMULA_H

#include "model/formula/context.h"

/* `expected` is the category whose words may stand there, or NULL. */
const Term *formula_term(const Scope *scope, const Syntax *syntax, const ValueType *expected);
const Term *formula_read(FormulaContext *work, TreeObject *object, const Node *node, const ValueType *expected);
/* The same, brought to a quantity; `what` is who takes it. */
const Term *formula_read_as(FormulaContext *work, TreeObject *object, const Node *node, const Quantity *quantity,
                            const char *what);

const Term *formula_number(const Scope *scope, const Syntax *syntax);
const Term *formula_plain(const Scope *scope, const Syntax *syntax);
const Term *formula_flag(const Scope *scope, const Syntax *syntax);
/* Two that are to be compared or chosen between, either of which may be a word of the other's category. */
bool formula_pair(const Scope *scope, const Syntax *whole, const Syntax *const *pair, const ValueType *expected,
                  const Term **terms);

const Term *formula_call(const Scope *scope, const Syntax *call, const ValueType *expected);

#endif

/* The unit in which an executor or a rule is given a formula's value. */
#ifndef MODEL_FORMULA_SPOKEN_H
#define MODEL_FORMULA_SPOKEN_H

#include "model/formula/context.h"

/* What an executor or a rule gets: in the unit of `as`, or of the resources that it reads. */
const Term *formula_read_spoken(FormulaContext *work, TreeObject *object, const Node *node, const Quantity **quantity);

#endif

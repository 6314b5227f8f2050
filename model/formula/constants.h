/* Keys that take a formula of constants. Each function reports its own errors, naming the key as `what`. They work on a
 * tree that is still being built, for the names that it has so far. */
#ifndef MODEL_FORMULA_CONSTANTS_H
#define MODEL_FORMULA_CONSTANTS_H

#include "model/formula/context.h"

bool constant_integer(Model *model, TreeObject *scope, const Node *node, const char *what, int64_t least, int64_t most,
                      int64_t *integer);
bool constant_date(Model *model, TreeObject *scope, const Node *node, const char *what, Time *date);
/* Of any sign. In `mo` or `yr` it must be a whole number of months. */
bool constant_duration(Model *model, TreeObject *scope, const Node *node, const char *what, Duration *duration);
bool constant_period(Model *model, TreeObject *scope, const Node *node, const char *what, Duration *period);

bool variable_evaluate(Model *model, Variable *variable);
/* Appends the numbers of the resources that its `value` or `initial` names. */
void variable_list_reads(Model *model, Variable *variable, GArray *ids);
Program variable_draw(Model *model, Variable *variable);
/* The term that it is made from. */
const Term *variable_term(Model *model, Variable *variable);

/* A term of constants as one number. A drawn constant in it ties the plan to this replicate, and a parameter
 * shapes the model through the context's `only_constants`. */
const Term *constant_settle(const Scope *scope, const Syntax *syntax, const Term *term);
/* Like formula_read_as(), but a bare number is in the quantity's unit. */
const Term *constant_term(FormulaContext *work, TreeObject *object, const Node *node, const Quantity *quantity,
                          const char *what);
/* A key's constant: in a quantity, or with NULL in its own unit. */
const Term *constant_read(Model *model, TreeObject *object, const Node *node, const char *what,
                          const Quantity *quantity);

#endif

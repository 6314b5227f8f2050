/* The shapes that are known at load: the geometries of objects, and WKT. Failure is as for any term. */
#ifndef MODEL_FORMULA_SHAPE_CONSTANTS_H
#define MODEL_FORMULA_SHAPE_CONSTANTS_H

#include "model/formula/context.h"

/* `object` may be NULL, after an error. */
const Term *shape_of_object(const Scope *scope, const Syntax *syntax, const TreeObject *object);
/* Whether a value is WKT, and not a formula. */
bool shape_is_wkt(const Node *node);
const Term *shape_of_wkt(Model *model, const Node *node);

#endif

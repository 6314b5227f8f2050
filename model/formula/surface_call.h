/* The call of a table with two arguments, or with words, months or days of the year. */
#ifndef MODEL_FORMULA_SURFACE_CALL_H
#define MODEL_FORMULA_SURFACE_CALL_H

#include "model/formula/context.h"

/* A category of the table's words, for an argument that spells one of them out. NULL if that axis has none. */
const ValueType *surface_words(const Scope *scope, const BoundSurface *table, uint32_t axis);
/* The arguments have been read, and are as many as the table takes. */
const Term *surface_call(const Scope *scope, const Syntax *call, const BoundSurface *table, const Term **arguments);

#endif

/* What a resource or process with `over` says of one of its elements. */
#ifndef MODEL_TREE_ELEMENT_SPECS_H
#define MODEL_TREE_ELEMENT_SPECS_H

#include "model/model.h"

/* Checks the maps by element in a resource that runs over the dimensions of `first`, which may be none. It gives the
 * resource with any unit that the literals in its `value` imply; or NULL after reporting. */
const Node *element_specs_check(Model *model, const Node *spec, const Element *first,
                                const char *(*unit_of)(Model *, const Node *));
/* The keys of one element: its own entries of the maps, `{size}` filled in, and the formulas bound to it. */
const Node *element_specs_make(Model *model, const Node *spec, const Element *element);

#endif

/* An alias of a whole array needs no `over`: it gets that of its target. */
#ifndef MODEL_TREE_ARRAY_ALIASES_H
#define MODEL_TREE_ARRAY_ALIASES_H

#include "model/tree/private.h"

/* Does so wherever the target is in the tree by now. The members of such an object move. */
void array_aliases_expand(Expansion *expansion, TreeObject *root);

#endif

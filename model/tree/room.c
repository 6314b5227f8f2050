/* The limits on a model's size. */
#include "model/tree/private.h"

bool tree_has_room(Expansion *expansion, size_t objects, Location where) {
    if (expansion->too_large)
        return false;
    if (expansion->object_count + objects > TREE_MOST_OBJECTS)
        diagnostics_error(expansion->diagnostics, where, "the model has more than the limit of %d objects",
                          TREE_MOST_OBJECTS);
    else if (expansion->member_count > TREE_MOST_MEMBERS)
        diagnostics_error(expansion->diagnostics, where,
                          "the model has more than the limit of %d resources, processes and tables", TREE_MOST_MEMBERS);
    else
        return true;
    expansion->too_large = true;
    return false;
}

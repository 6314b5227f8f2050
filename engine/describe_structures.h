/* What a store is to know of a model. */
#ifndef ENGINE_DESCRIBE_STRUCTURES_H
#define ENGINE_DESCRIBE_STRUCTURES_H

#include "db/store/model.h"
#include "model/structures.h"

/* It has the objects, resources and processes of all the structures, each path once. It points into the model and the
 * arena. */
StoredModel describe_structures(const Model *model, Arena *arena);
/* The same, only to be added to a store: see store_outline_plan(). */
StoredModel outline_structures(const Model *model, Arena *arena);

#endif

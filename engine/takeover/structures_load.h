/* Loads every structure of a model that has `chosen_by`: see model/structures.h. */
#ifndef ENGINE_TAKEOVER_STRUCTURES_LOAD_H
#define ENGINE_TAKEOVER_STRUCTURES_LOAD_H

#include "model/structures.h"

/* Takes over a model whose tree has choices that the run makes. Gives the structure in which a run starts, which owns
 * the others; or NULL after reporting to the model's diagnostics. */
Model *structures_load(Model *model);

#endif

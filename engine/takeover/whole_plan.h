/* The plan that lists all that a model's structures have. */
#ifndef ENGINE_TAKEOVER_WHOLE_PLAN_H
#define ENGINE_TAKEOVER_WHOLE_PLAN_H

#include "model/structures.h"

/* Fills in `whole`, and what each structure is in it. False after reporting a value that could not move between two. */
bool whole_plan_make(Structures *all, Arena *arena);

#endif

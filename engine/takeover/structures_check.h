/* Refuses, as a model loads, a change of structure that could not carry its state. */
#ifndef ENGINE_TAKEOVER_STRUCTURES_CHECK_H
#define ENGINE_TAKEOVER_STRUCTURES_CHECK_H

#include "model/structures.h"

/* Whether one other word of one category leads from this structure to the one at that place. */
bool structures_are_neighbours(const Structure *from, uint32_t to);
/* False after reporting. */
bool structures_check(const Structures *all);

#endif

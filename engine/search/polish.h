/* The local part of a search, which takes its best design to the optimum nearby. */
#ifndef ENGINE_SEARCH_POLISH_H
#define ENGINE_SEARCH_POLISH_H

#include "engine/search/minimizers.h"
#include "engine/search/search.h"

/* Moves the axes that are not whole, from a design whose runs finished. */
typedef void Descent(Search *search, const Minimizers *minimizers, const Design *from);

/* By BOBYQA, or with limits by COBYLA. */
Descent descend_by_values;

/* Descends from the best design and from its neighbours on the whole axes. Then it steps along each axis, which also
 * works where the value jumps or runs fail, and tries the ends of the ranges that are near. */
void search_polish(Search *search, const Minimizers *minimizers, Descent *descend);

#endif

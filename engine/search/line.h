/* The search for a situation with one parameter, which needs far fewer designs than one for several. */
#ifndef ENGINE_SEARCH_LINE_H
#define ENGINE_SEARCH_LINE_H

#include "engine/search/search.h"

/* Scans the range, and narrows down its deepest hollows. It goes by the order of the merits alone, so steps, limits and
 * failing runs do not mislead it. */
void search_line(Search *search);

#endif

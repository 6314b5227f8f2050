/* The designs that no other beats on every one of several aims. */
#ifndef ENGINE_SEARCH_FRONT_H
#define ENGINE_SEARCH_FRONT_H

#include "engine/search/search.h"

enum { FRONT_MOST_DESIGNS = 100 };

typedef struct {
    uint32_t figure; /* among the goal's */
    double sign;     /* 1 if lower is better, and otherwise -1 */
} Aim;

typedef struct {
    const Aim *aims;
    uint32_t aim_count;
    GPtrArray *designs; /* all within their limits */
} Front;

/* Adds those of the search's designs, from this one on, that belong to the front, and drops those that they beat. */
void front_take(Front *front, const Search *search, guint first);
/* Breeds designs from those on the search's own front, for at most this many generations. False if that cut it short.
 */
bool front_widen(Front *front, Search *search, uint32_t generations);
/* Drops the designs that are nearest to others, until `most` are left. Those at the ends stay. */
void front_thin(Front *front, guint most);
/* By the first aim, best first; then by the next. */
void front_sort(Front *front);

#endif

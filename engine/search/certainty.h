/* How well the residuals at a search's best design pin its parameters down. */
#ifndef ENGINE_SEARCH_CERTAINTY_H
#define ENGINE_SEARCH_CERTAINTY_H

#include "engine/search/search.h"

typedef enum {
    GRIP_UNKNOWN, /* the runs were used up, or those beside the best one failed */
    GRIP_FIRM,
    GRIP_LOOSE, /* its 95 % interval is wider than its range */
    GRIP_TIED,  /* others can make up for a change in it */
    GRIP_FLAT,  /* a change near the best value changes no residual */
    GRIP_IDLE,  /* see search_restore_idle() */
} Grip;

typedef struct {
    Grip grip;
    double sd;      /* in its unit, if the errors are independent and alike; or NaN */
    uint32_t group; /* the first axis of those that are tied with it */
} Certainty;

/* The most runs that each of the two functions below makes. */
uint64_t certainty_runs(const Search *search);

/* An axis is idle if the figures are the same at both ends of its range, and at the model's own value. The best design
 * then gets that value. `is_idle` is by axis. */
void search_restore_idle(Search *search, bool *is_idle);
/* Fills in one for each axis. `row_count` is the number of the residuals that are paired. */
void search_assess(Search *search, const bool *is_idle, size_t row_count, Certainty *certainties);

#endif

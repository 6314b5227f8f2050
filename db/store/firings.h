/* Reads when a run's rules fired, and to what effect. */
#ifndef DB_STORE_FIRINGS_H
#define DB_STORE_FIRINGS_H

#include "db/store/store.h"

enum { FIRINGS_IN_A_CHUNK = 512 };

/* Firings of one rule that had the same effects. */
typedef struct {
    const char *process;
    const char *rule;    /* NULL for activations in which no rule fired */
    const char *effect;  /* as in the view `firings`, or NULL */
    const char *rulings; /* a line for each effect, such as "held pond.release"; or NULL */
    Time first, last;
    int64_t count;
    const Time *times; /* they never fall; NULL if release 1.0 recorded them, which kept only their count */
} FiringChunk;

/* By `first`. A chunk lasts for the call, and `each` gives false to stop. */
bool store_visit_firings(Store *store, int64_t run, bool (*each)(void *context, const FiringChunk *chunk),
                         void *context);
/* The same without their `times`. */
bool store_skim_firings(Store *store, int64_t run, bool (*each)(void *context, const FiringChunk *chunk),
                        void *context);

#endif

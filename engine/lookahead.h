/* Finds when a condition will first hold in a run, without touching the run. A copy of its model, with the condition as
 * its `stop_when`, takes over its state and goes ahead. So the condition may be any formula, with windows too. */
#ifndef ENGINE_LOOKAHEAD_H
#define ENGINE_LOOKAHEAD_H

#include "engine/replay.h"

typedef struct {
    Time time;     /* the instant at which it holds, or the copy paused or failed; TIME_NEVER if there is none */
    char *trouble; /* why the copy paused or failed, to g_free(); or NULL */
} Foresight;

/* Looks from the time that a stored run has reached up to `until`. It writes nothing to the store. */
situ_status lookahead_find(Store *store, const EngineHost *host, const StoredRun *run, const char *condition,
                           Time until, Foresight *found);

#endif

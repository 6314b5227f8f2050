/* Another build of Situ may make other numbers of the same model. So before anything is said of a run that another
 * build made, all of it is repeated and held against all that the store has of it. */
#ifndef ENGINE_BUILD_CHECK_H
#define ENGINE_BUILD_CHECK_H

#include "engine/replay.h"

/* For replay_open(). It leaves bookmarks in place of the run's snapshots. False after a refusal. */
bool build_check_pass(Replay *replay);
/* The same for the runs whose history this one has inherited. */
bool build_check_pass_ancestors(const Replay *replay);
/* False after refusing, with this cure, a run whose module is compiled with other headers than it was. */
bool build_check_has_same_headers(const Replay *replay, const char *cure);
/* False after refusing a resource that may have had other values, since nothing in the store depends on it. */
bool build_check_covers(const Replay *replay, uint32_t resource);

#endif

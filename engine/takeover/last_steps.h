/* A process that reads `dt` has worked its results out for a step of that length, which a changed model may alter. */
#ifndef ENGINE_TAKEOVER_LAST_STEPS_H
#define ENGINE_TAKEOVER_LAST_STEPS_H

#include "engine/replay.h"
#include "engine/takeover/changes.h"

/* Where the changed model takes over: at the time reached; or, if it only moves `end`, before the steps that the old
 * end cut short. False after refusing a change that would alter a step under way. */
bool last_steps_find_branching(const Replay *old, const Model *new_model, const Changes *changes, bool only_moves_end,
                               Time *time);

#endif

/* `resume --set` of what is not a constant: a stock, a shared or a produced resource goes on from that value. */
#ifndef ENGINE_TAKEOVER_NEW_AMOUNTS_H
#define ENGINE_TAKEOVER_NEW_AMOUNTS_H

#include "engine/replay.h"

/* By resource: whether one of the settings names it. Free it with g_free(). */
bool *new_amounts_find(const Model *model, char *const *settings);
/* False after refusing a constant that only gives the `initial` of what has begun already in `old`. */
bool new_amounts_check_constants(const Replay *old, Model *new_model, const bool *is_set);
/* After the takeover. False after refusing a setting that would be lost, or would leave a rate out of date. */
bool new_amounts_check(const Replay *new_model, const bool *is_set);

#endif

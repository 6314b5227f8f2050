/* Moves the state of a run from one structure of its model to another, with no store and no report. */
#ifndef ENGINE_TAKEOVER_MOVE_H
#define ENGINE_TAKEOVER_MOVE_H

#include "model/model.h"

/* `from` stands between two instants, and `to` is new. On false one of them has failed. */
bool move_state(const Model *old, Run *from, Model *model, Run *to);
/* Why a path of the library could not tell how far its water has come, to g_free(); or NULL. */
char *move_find_restaged_path(const Model *old, const Model *model);

#endif

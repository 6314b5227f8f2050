/* What a run leaves to a changed model, and the account of what became of it. */
#ifndef ENGINE_TAKEOVER_TAKEOVER_H
#define ENGINE_TAKEOVER_TAKEOVER_H

#include "engine/replay.h"
#include "engine/takeover/changes.h"

typedef struct OldState OldState;

/* `old` stands at the change, and `settings` are the new ones. It outlives `old`, but not `new_model` or `changes`.
 * Free `*old_state` whatever the status. */
situ_status takeover_gather(const Replay *old, Model *new_model, Changes *changes, char *const *settings,
                            OldState **old_state);
void takeover_free(OldState *old_state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OldState, takeover_free)

/* Starts the new model's run from the old one's state, and may say what moved and how. It stores nothing. */
situ_status takeover_hand_over(const OldState *old_state, Replay *new_model, bool gives_account);

#endif

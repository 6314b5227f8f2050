/* What a run leaves to a changed model, and the account of what became of it. */
#ifndef WORKBENCH_RUN_LEGACY_H
#define WORKBENCH_RUN_LEGACY_H

#include "workbench/replay.h"

typedef struct Legacy Legacy;

/* It outlives `old`, but not `heir`. NULL if a module cannot save its state, which fails the old run. */
Legacy *legacy_new(const Replay *old, const Model *heir);
void legacy_free(Legacy *legacy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Legacy, legacy_free)

/* Starts the heir's run from the old one's state, and says what moved and how. `settings` are the new ones. */
ExitStatus legacy_hand_over(const Legacy *legacy, Replay *heir, char *const *settings);

#endif

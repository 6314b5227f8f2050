/* Repeats as much of a run's history as the new trails of a changed model reach back, and hands them its values. */
#ifndef ENGINE_TAKEOVER_BACKFILL_H
#define ENGINE_TAKEOVER_BACKFILL_H

#include "engine/replay.h"
#include "kernel/snapshot/restore_backfill.h"

/* `old` stands at the change. What goes wrong is told to the host. */
situ_status retrace_past(const Replay *old, Model *new_model, Backfill *backfill);

#endif

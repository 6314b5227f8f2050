/* Who reads an overridden resource, and how each comes to see a change that falls between its ticks. */
#ifndef ENGINE_OVERRIDE_READERS_H
#define ENGINE_OVERRIDE_READERS_H

#include "kernel/overrides.h"
#include "model/model.h"

/* What becomes a RunOverride's `until`. */
Time override_end(const Plan *plan, uint32_t id, Time from, Time until);
/* Whether the plan is right for a change at this time, as it is where the model itself writes the resource. */
bool override_is_foreseen(const Plan *plan, uint32_t id, Time time);
OverrideReaders override_find_readers(const Model *model, uint32_t resource, Time time, Arena *arena);
/* The clock of a process that would add up the old value through such a change, with its next tick; or NULL. */
const Clock *override_find_blind_clock(const Model *model, uint32_t resource, Time time, Time *next);

#endif

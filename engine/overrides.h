/* Reads the user's overrides. Once checked, each is kept as a text in full, `PATH=VALUE UNIT at TIME [until TIME]`,
 * which means the same in any version of the model. Lists of texts end with NULL, and may be NULL. */
#ifndef ENGINE_OVERRIDES_H
#define ENGINE_OVERRIDES_H

#include "engine/host.h"
#include "kernel/overrides.h"
#include "model/model.h"

/* Appends the full texts of `PATH=VALUE [at TIME] [for DURATION | until TIME]`, to g_free(): an array has one for each
 * element. `now` counts where there is no `at`. On false, `*why` is a cause to g_free(). */
bool overrides_read(Model *model, const char *text, Time now, GPtrArray *texts, char **why);
/* The full texts of a list of those, ending with NULL. It reports to the host, and then gives NULL. */
GPtrArray *overrides_gather(const EngineHost *host, Model *model, const char *const *texts, Time now);

/* The time of a full text; and the earliest of a list, or TIME_NEVER. */
Time override_time(const char *text);
Time overrides_earliest(const char *const *texts);

/* Those that have a resource in this structure, in the arena. */
const RunOverride *overrides_bind(Model *model, const char *const *texts, Arena *arena, size_t *count);
/* The full text of the one that gave the resource this value at this time; or NULL. NaN stands for any value. */
const char *overrides_find(const Model *model, const char *const *texts, uint32_t resource, double value, Time time);

#endif

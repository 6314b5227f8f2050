/* Makes a stored run ready to go on: claims it, adds answers, and brings its replay to the time reached. */
#ifndef ENGINE_RESUME_H
#define ENGINE_RESUME_H

#include "engine/replay.h"

/* Makes this Store the one writer of a run (0 for the latest), and reads the run. The others need that claim. */
situ_status resume_claim(Store *store, const EngineHost *host, int64_t number, Arena *arena, StoredRun *stored);
/* False after saying why this build may not take the run further. `reads_afresh` is for a branch that has its own
 * model file. */
bool resume_is_allowed(const Replay *replay, bool reads_afresh);
/* Brings `replay->run` to the time reached, saves a snapshot there, and marks the run as running. */
situ_status resume_catch_up(Replay *replay);
/* Marks the run as running, and stores the state of `replay->run`, which stands at the time reached. */
situ_status resume_save_state(Replay *replay);
/* When a paused run wants the value that it lacks. The replay must catch up afterwards. */
situ_status resume_find_pause_time(Replay *replay, Time *time);
/* Stores those of the answers that are news, after which the replay must catch up again. An answer before the time
 * reached takes the run back. */
situ_status resume_add_answers(Replay *replay, const Answer *answers, size_t count);
/* Stores the full texts of overrides that lie ahead, after which the replay must catch up again. */
situ_status resume_add_overrides(Replay *replay, const char *const *overrides);

#endif

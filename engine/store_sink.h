/* The sink that commits one run to its store, about once a second. */
#ifndef ENGINE_STORE_SINK_H
#define ENGINE_STORE_SINK_H

#include "engine/replay.h"
#include "engine/sink.h"

#define SNAPSHOT_TOO_LARGE "the run's state is over the limit of 1 GB for a snapshot"

/* For the replay's run, which goes on from the time that its store has. If the store refuses a commit, the cause is
 * left in `replay->stored.message`, and the sink can only be freed. */
Sink *store_sink_new(Replay *replay);
/* What was not committed is lost. */
void store_sink_free(Sink *sink);

#endif

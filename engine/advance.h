/* The one loop that takes a run forward: it advances, takes snapshots, and commits to a sink. */
#ifndef ENGINE_ADVANCE_H
#define ENGINE_ADVANCE_H

#include "engine/replay.h"
#include "engine/sink.h"

/* Ends an advance early: once it is met, the run stops just before its next instant. */
typedef struct {
    const char *rule, *process; /* a firing of this rule meets it, in any process if that is NULL */
    Time met;                   /* the instant at which it was met, or TIME_NONE */
} Breakpoint;

typedef struct {
    Time until;             /* or TIME_NEVER */
    RunState state;         /* in which to leave the run at `until`; not STATE_RUNNING */
    const char *cause;      /* to commit with that state, or NULL */
    Breakpoint *breakpoint; /* or NULL. It too leaves the run in `state` */
} Stop;

/* Goes on from `replay->stored.reached`, where `replay->run` stands, until the run stops. The outcome is left in the
 * `state`, `reached` and `message` of `replay->stored`, and is not reported. The status is that of the sink's last
 * commit: if the sink refuses, the run has failed at the commit before. */
situ_status advance_run(Replay *replay, const Sink *sink, Stop stop);
/* One commit of that loop, of all that the run has done since `replay->stored.reached`. */
situ_status advance_commit(Replay *replay, const Sink *sink, RunState state, const char *message, bool with_snapshot);

#endif

/* Where a run's results go while advance_run() takes it forward: a store, a study's batch, or arrays in memory. */
#ifndef ENGINE_SINK_H
#define ENGINE_SINK_H

#include "engine/host.h"

/* The end of a stretch of a run. All of it lasts for the call, so a sink takes its own references. */
typedef struct {
    RunState state;      /* STATE_RUNNING unless the run stops here */
    const char *message; /* why it paused or failed, or NULL */
    Time from, reached;  /* the stretch has the instants `from <= t < reached`, and for a finished run `reached` too */
    GBytes *snapshot;    /* of the state at `reached`, or NULL. It may be larger than a store takes */
    GBytes *journal;     /* what queries answered in the stretch, or NULL */
} Commit;

typedef enum {
    SINK_GO_ON,
    SINK_COMMIT, /* it holds enough */
    SINK_STOP,   /* leave the run as an interrupt would */
} SinkRequest;

/* Any function may be NULL. */
typedef struct Sink Sink;
struct Sink {
    void *context;
    /* As in RunHost. */
    void (*settled)(void *context, Time now, const Row *rows, size_t count);
    void (*note)(void *context, uint32_t process, NoteKind kind, const char *text);
    /* Asked between two instants, whenever the `attention` of the replay's monitor has been set. */
    SinkRequest (*poll)(void *context);
    /* Makes the rows and notes of a stretch last. A run whose sink has none takes no snapshots, and keeps its journal.
     */
    situ_status (*commit)(void *context, const Commit *commit);
    int64_t commit_interval; /* the most microseconds, by the wall clock, that should pass between two commits */
    /* For a sink in memory: gives all its rows to `to->settled`. Only each resource's own need be in time order. */
    void (*copy_rows)(void *context, const Sink *to);
};

#endif

/* What the files of an inquiry share: the segments of the run's history, and the instants that have been traced. */
#ifndef ENGINE_EXPLAIN_ERAS_H
#define ENGINE_EXPLAIN_ERAS_H

#include "engine/explain/inquiry.h"

/* One segment of the run's history, which is loaded when it is first needed. */
typedef struct {
    RunSegment segment;
    Replay *replay;
} Era;

struct Inquiry {
    Store *store;
    const EngineHost *host;
    Arena *arena;
    Era *eras;
    size_t era_count;
    GHashTable *traces;   /* by time */
    GHashTable *expanded; /* for each activation or step of a stock, the depth to which it has been explained */
    situ_status status;   /* after a failure nothing more is replayed */
};

/* The era that holds this time, loaded; or NULL after a failure. */
Era *era_at(Inquiry *inquiry, Time time);
/* The same for a time that was asked about, which must be one of the run's. `text` is the time as messages give it. */
Era *eras_admit(Inquiry *inquiry, Time time, const char *text);
/* False if the run's ancestors cannot be trusted to repeat. Warns of files that have changed since the era. */
bool eras_vouch(Inquiry *inquiry, const Era *era);
/* The number of the era's run, or 0 if that is the run itself. */
int64_t eras_ancestor(const Inquiry *inquiry, const Era *era);
/* Whether the run failed at this instant. */
bool eras_failed_at(const Inquiry *inquiry, Time time);

/* Each instant is traced once. NULL after a failure. */
const InstantTrace *instant_trace_at(Inquiry *inquiry, Time time);
/* Traces an instant anew, with a question. */
const InstantTrace *eras_question(Inquiry *inquiry, Time time, TraceQuestion question);

#endif

/* All that happened in one instant of a replay: each activation, with what it read and wrote. */
#ifndef ENGINE_EXPLAIN_INSTANT_TRACE_H
#define ENGINE_EXPLAIN_INSTANT_TRACE_H

#include "engine/replay.h"

typedef struct TraceEvent TraceEvent;
typedef struct TracedStep TracedStep;

/* Something that an activation did: a note if `is_note`, with `event.text`, and otherwise an event. */
struct TraceEvent {
    Event event;
    bool is_note;
    NoteKind note;
    size_t order; /* among all of the trace's marks */
    TracedStep *traced_step;
    TraceEvent *next;          /* of the same activation */
    const TraceEvent *earlier; /* for EVENT_WROTE, the write to that resource before it in this instant */
};

/* An activation, a step or the test of a condition, which was carried through, gave way or failed. */
struct TracedStep {
    Event end; /* EVENT_DONE, EVENT_TESTED or EVENT_ABANDONED */
    bool has_rules, has_failed;
    const TracedStep *earlier_with_rules; /* in this instant */
    TraceEvent *first, *last;
    const TracedStep *test;   /* of its process, if one held just before it */
    const TracedStep *needer; /* for CAUSE_NEED, the first to read what it was started for */
};

typedef struct InstantTrace InstantTrace;

/* As for run_set_question(). */
typedef struct {
    uint32_t process;
    const char *rule;
} TraceQuestion;

/* Replays up to the instant and through it, and leaves the replay's run just after it. If the run failed at this
 * instant, the trace goes as far as the failure. */
situ_status instant_trace_take(Replay *replay, Time time, TraceQuestion question, InstantTrace **result);
void instant_trace_free(InstantTrace *trace);

/* The last write to a resource before the mark of this order; SIZE_MAX is after all. NULL if there is none. */
const TraceEvent *instant_trace_find_write(const InstantTrace *trace, uint32_t resource, size_t order);
/* A resource as it stood when the instant began, and when it ended. */
Reading instant_trace_before(const InstantTrace *trace, uint32_t resource);
Reading instant_trace_after(const InstantTrace *trace, uint32_t resource);
/* A stock's stretch as it stood when the instant began. */
StockStretch instant_trace_stretch(const InstantTrace *trace, uint32_t stock);
/* The step that gave a resource its late `initial`, or NULL. */
const TracedStep *instant_trace_find_initial(const InstantTrace *trace, uint32_t resource);
/* The last activation that tried rules, or NULL. */
const TracedStep *instant_trace_last_with_rules(const InstantTrace *trace);
/* Why the instant failed, and the activation in which it did; each may be NULL. */
const char *instant_trace_failure(const InstantTrace *trace);
const TracedStep *instant_trace_failed_step(const InstantTrace *trace);

#endif

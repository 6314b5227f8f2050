/* Whether rules fired in one activation, and why: what `situ explain --rule` shows. */
#ifndef ENGINE_EXPLAIN_VERDICT_H
#define ENGINE_EXPLAIN_VERDICT_H

#include "engine/explain/inquiry.h"

typedef struct {
    Time asked, time; /* the second is that of the activation */
    int64_t run;      /* the ancestor in which it ran, or 0 for the run itself */
    const char *process, *track_step;
    const char *rule; /* that was asked about, or NULL for all */
    const Executor *executor;
    RuleAccount account;
    GArray *calls;            /* of Detail */
    GPtrArray *short_windows; /* a sentence each */
    const char *failure;      /* of the run, if it failed at that instant; or NULL */
    bool gave_way;
    Model *model; /* that ran the activation */
    const InstantTrace *trace;
    const TracedStep *traced_step;
} RuleVerdict;

/* About the last activation at or before `time`. One of `rule` and `process` may be NULL. The verdict lives as long as
 * the inquiry. */
situ_status verdict_find(Inquiry *inquiry, const char *rule, const char *process, Time time,
                         const RuleVerdict **verdict);

/* As text or JSON, to g_free(). `way_to_all` is as for ranked_lines_finish(). */
char *verdict_text(const RuleVerdict *verdict, const char *way_to_all);
char *verdict_json(const RuleVerdict *verdict);
/* An example for `situ test` that repeats the activation, as JSON to g_free(): its `given`, `calls`, `expect` and
 * `fires`. Ask before the next question of the inquiry. */
char *verdict_example(const RuleVerdict *verdict);

#endif

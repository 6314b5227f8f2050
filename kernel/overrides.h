/* Values that the user puts in place of the model's. They change no plan: a producer writes as ever, and its value is
 * exchanged before anything else runs. While one is in force no tape serves. */
#ifndef KERNEL_OVERRIDES_H
#define KERNEL_OVERRIDES_H

#include "kernel/run.h"

/* What must take note of a change in a resource at some time. */
typedef struct {
    Ids formulas; /* to work out again, in this order */
    Ids calls;    /* the conditions that the resource or those formulas bear on */
    Ids stocks;   /* those whose rates read them, and have no condition */
} OverrideReaders;

typedef struct {
    uint32_t resource;
    double value;
    Time from;
    Time until;               /* TIME_NONE if it lasts until the resource is next written */
    OverrideReaders edges[2]; /* as it begins, and as it ends */
} RunOverride;

/* For a new run. Of two that are in force for one resource, the later in the list counts. The list must outlive the
 * run. */
void run_set_overrides(Run *run, const RunOverride *items, size_t count);
/* After RUN_FAILED: the process that was running, or NO_ID. */
uint32_t run_failed_process(const Run *run);
/* For an executor that has no value for one of its outputs. True if that is overridden, and then it has filled `out`.
 */
bool activation_excuse(Activation *activation, uint32_t output);

/* The rest is for the kernel, in a run that has `overrides`. */
void overrides_free(Run *run);
void overrides_schedule(Run *run);
/* The stages of an instant: after data and ticks, again with `late` after the late initials, before the processes, and
 * after them. */
bool overrides_take(Run *run, bool late);
Outcome overrides_pass_on(Run *run);
Outcome overrides_follow(Run *run);
/* After the running step's program, with its result. True if it counts as done. */
bool overrides_end_step(Run *run, bool done);
/* NULL if none is in force then. */
const RunOverride *override_at(Run *run, uint32_t resource, Time time);
/* Whether one begins or ends at this instant. */
bool overrides_turn_now(const Run *run);

/* The producer's latest value, which is to return. */
typedef struct {
    uint64_t is_kept;
    double value; /* NaN if there is none */
    Time until;
} Beneath;

/* NULL if the resource has no override in this run. */
Beneath *overrides_beneath(const Run *run, uint32_t resource);

#endif

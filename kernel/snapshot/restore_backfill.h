/* Gives a past to the trails that a change of model adds: new windows, lags and `history`, and windows with another
 * length or threshold. The caller repeats the old run and hands over its values; the takeover then adopts the trails.
 */
#ifndef KERNEL_SNAPSHOT_RESTORE_BACKFILL_H
#define KERNEL_SNAPSHOT_RESTORE_BACKFILL_H

#include "kernel/run.h"

typedef struct Backfill Backfill;

/* `old` stands at the change. `formers` gives each of the plan's processes in the old plan, or NO_ID. NULL if there is
 * nothing to fill. It outlives `old`. */
Backfill *backfill_new(const Plan *plan, const RunOptions *options, const Run *old, const uint32_t *formers);
/* The same for the plan, the seed and the parameters of a new run. */
Backfill *backfill_for(const Run *run, const Run *old, const uint32_t *formers);
/* By trail, to free(): how much of the past would fill it at any time. 0 for one that takes none. */
Time *backfill_spans(const Plan *plan);
void backfill_free(Backfill *backfill);

/* The resources, of the new plan, whose past is wanted; and from when, which may be TIME_NONE for all of it. */
Ids backfill_resources(const Backfill *backfill);
Time backfill_reach(const Backfill *backfill);

/* In order of time, with values in the new plan's units and words. */
void backfill_add_write(Backfill *backfill, uint32_t resource, Time time, double value, Time lapse);
/* A value that is in force from `time` on with no write, as an initial one is. NaN if none is. */
void backfill_add_level(Backfill *backfill, uint32_t resource, Time time, double value, Time lapse);
/* The row that such a value gets, which only `history` shows. */
void backfill_add_row(Backfill *backfill, uint32_t resource, Time time, double value);
/* Drops what was added, which belonged to another resource of this path. */
void backfill_forget(Backfill *backfill, uint32_t resource);

/* Why the past will not do, as a sentence to free(); or NULL. */
char *backfill_fault(Backfill *backfill);

/* For the takeover: moves this trail's past into `run`. False if it has none for it. */
bool backfill_hand_over(Backfill *backfill, Run *run, uint32_t trail);

#endif

/* A run's state between two instants, as bytes that are keyed by path, so that later builds and edited models read it.
 */
#ifndef KERNEL_SNAPSHOT_SNAPSHOT_H
#define KERNEL_SNAPSHOT_SNAPSHOT_H

#include "kernel/snapshot/restore_backfill.h"

/* Of a run that is new, or whose last status was neither RUN_PAUSED nor RUN_FAILED. The caller frees the bytes with
 * free(). NULL if a module could not save its state: see run_failure(). */
void *snapshot_save(Run *run, size_t *size);

typedef enum { CARRY_KEPT, CARRY_CONVERTED, CARRY_CHANGED, CARRY_ADDED, CARRY_DROPPED } Carry;

/* For taking a snapshot into a changed model. */
typedef struct {
    void *context;
    /* Between two units as they were written. False if they do not convert. */
    bool (*convert)(void *context, const char *from, const char *to, Conversion *conversion);
    /* What became of each element; `what` is "resource", "constant", "process" and so on. `detail` may be "". */
    void (*report)(void *context, Carry carry, const char *what, const char *path, const char *detail);
    /* May be NULL. The conditions to test again, given the resources that the change gives a new value. */
    Ids (*unsettled)(void *context, Ids revalued);
    Backfill *backfill; /* may be NULL */
    const bool *is_set; /* by resource: it goes on from its `initial`, not from its value. May be NULL */
} Takeover;

/* Puts the state into a new run. With no `takeover` the plan must be of the model that was saved. On false the run is
 * failed, and run_failure() says that the bytes are damaged or names what cannot move. */
bool snapshot_load(Run *run, const void *bytes, size_t size, const Takeover *takeover);

/* Until the first instant after a takeover: the resources to which the change gave a value. */
Ids snapshot_first_rows(const Run *run);

/* Fills `values`, by named resource, with those that are in force in a snapshot of this plan's model, and NaN for the
 * others. False if it is damaged or has none. */
bool snapshot_read_values(const Plan *plan, const void *bytes, size_t size, double *values);

#endif

/* What the kernel's files on overrides share. */
#ifndef KERNEL_OVERRIDE_COVERS_H
#define KERNEL_OVERRIDE_COVERS_H

#include "kernel/overrides.h"
#include "kernel/state.h"

/* The overrides of one resource. */
typedef struct {
    LIST(const RunOverride *) items;
    Beneath beneath;
    bool awaits_initial, is_excused;
    /* What holds from `from` until `to`. */
    Time from, to;
    const RunOverride *in_force;
    bool has_timed;
    bool turns; /* one begins, or its time is up, at `from` */
} Cover;

typedef struct Overrides {
    LIST(Cover) covers;
    uint32_t *places; /* by resource, counting from 1 */
    Time last_turn;
} Overrides;

/* overrides.c. NULL if the resource has none. */
Cover *cover_of(const Run *run, uint32_t resource);
/* Brings the cover to this time, and gives the override in force, or NULL. */
const RunOverride *cover_look_at(Cover *cover, Time time);

/* override_writes.c */
Time cover_lapse(const Run *run, const RunOverride *item);
void cover_put(Run *run, uint32_t id, double value, Time until, Origin origin);
void cover_keep_beneath(Cover *cover, const Cell *cell);

#endif

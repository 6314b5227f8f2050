/* One run of a model, with all that changes while it goes on. Any number of simulations may share a model, each used by
 * one thread at a time. The model must outlive them. */
#ifndef ENGINE_SIMULATION_H
#define ENGINE_SIMULATION_H

#include "base/watchdog.h"
#include "db/store/journal.h"
#include "model/structures.h"

/* A change of structure that the run has made. */
typedef struct {
    Time time;
    const Structure *from, *to;
} Shift;

typedef struct {
    const Model *model; /* the present structure */
    Run *run;           /* read it through kernel/run.h; a change of structure replaces it */
    Journal *journal;   /* what its sources have answered */
    Workspace *workspace;
    void (*changed)(void *context); /* may be NULL. Hears of each new `model` and `run`, with the host's context */
    GArray *shifts;                 /* NULL until the first; the caller may take them out */

    /* Its own. */
    const char *const *overrides;
    Arena *arena, *run_arena; /* NULL until needed. The second lasts as long as `run` */
    RunOptions options;       /* with several structures */
    const ExecutionLimits *limits;
    Row *whole_rows;
} Simulation;

/* A simulation that stands before `start`. It supplies the options' `shortcuts` and `workspace` itself. `limits` is for
 * a host with no supervisor, and may be NULL: a rule set or query that passes them fails the run.
 * `model` may be any structure. The options are always as for the first, with answers in the whole plan. */
Simulation *simulation_new(const Model *model, const RunOptions *options, const ExecutionLimits *limits);
/* The model keeps what was costly to make, such as connections and CLIPS environments, for its next simulation. */
void simulation_free(Simulation *simulation);
/* For a new simulation: the full texts of engine/overrides.h, which must outlive it. */
void simulation_override(Simulation *simulation, const char *const *overrides);

/* As run_advance(), through the changes of structure. One that falls at `until` itself is left for the next advance. */
RunStatus simulation_advance(Simulation *simulation, Time until);
/* Makes the change that is due at the time reached, if there is one. */
bool simulation_change(Simulation *simulation);
/* An instant's rows as those of the whole plan. They last until the next call. */
const Row *simulation_whole_rows(Simulation *simulation, const Row *rows, size_t *count);

/* After RUN_FAILED: whether the cause was the limits' `interrupted`, and so no fault of the model's. */
bool simulation_was_interrupted(const Simulation *simulation);

#endif

/* Compiling one step into one program: steps.c has the frame and the formulas, ports.c the other executors, and
 * track.c what only a track has. */
#ifndef MODEL_STEPS_H
#define MODEL_STEPS_H

#include "model/emitter.h"

typedef struct {
    Model *model;
    Job *job;
    Draft *draft;
    Step *step;
    Work work;
    Emitter emitter;
    GArray *parts;
    const Term **results; /* by target: its new value, staged */
} StepBuild;

/* The instructions that follow belong to this formula. */
void step_begin_part(StepBuild *build, const char *name, const Node *node);
/* The quantity of a target under the name that was used; NULL after an error. */
const Quantity *step_target_quantity(const StepBuild *build, const Target *target);
/* Takes a target's new value, in that quantity: checks it, and lets later formulas see it. */
void step_give(StepBuild *build, uint32_t target, const Term *value);

void ports_compile(StepBuild *build);

void track_compile_locals(Model *model, Job *job);
void track_compile_conditions(StepBuild *build, uint32_t index);
void track_compile_next(StepBuild *build, uint32_t index);

/* warnings.c */
enum { MOST_LOOKS_UPSTREAM = 200 }; /* for one warning */
/* Zero unless it is an `every` process. */
Duration job_period(const Model *model, const Job *job);
/* Whether a value takes the place of the `initial` at `start`. */
bool resource_is_written_at_start(const Model *model, const Resource *resource);
void warn_of_formula(StepBuild *build, const Target *target, const Term *term);
void warn_of_rate(StepBuild *build, const Term *rate, const Term *period);

#endif

/* A step while it is compiled into one program. */
#ifndef MODEL_LOWER_STEP_BUILD_H
#define MODEL_LOWER_STEP_BUILD_H

#include "model/formula/context.h"
#include "model/formula/emitter.h"

typedef struct StepBuild {
    Model *model;
    ProcessDraft *job;
    StepDraft *draft;
    Step *step;
    FormulaContext work;
    Emitter emitter;
    GArray *parts;
    const Term **results;  /* by target: its new value, staged */
    const Term *last_call; /* worked out for its effect once nothing else can stop the program; or NULL */
} StepBuild;

/* The instructions that follow belong to this formula. */
void step_begin_part(StepBuild *build, const char *name, const Node *node);
/* The quantity of a target under the name that was used; NULL after an error. */
const Quantity *step_target_quantity(const StepBuild *build, const Target *target);
/* Takes a target's new value, in that quantity: checks it, and lets later formulas see it. */
void step_give(StepBuild *build, uint32_t target, const Term *value);
/* Stops the program if the value is outside the resource's range, or has overflowed. */
void step_check_output(StepBuild *build, uint32_t id, const Term *staged, bool unbounded);

#endif

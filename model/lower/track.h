/* What only a track has: locals, and steps that wait, branch and spawn. */
#ifndef MODEL_LOWER_TRACK_H
#define MODEL_LOWER_TRACK_H

#include "model/lower/step_build.h"

/* Each ends with NULL. */
extern const char *const STEP_KEYS[], *const LOCAL_KEYS[];

void track_declare(Model *model, ProcessDraft *job);
void track_compile_locals(Model *model, ProcessDraft *job);
void track_compile_conditions(StepBuild *build, uint32_t index);
void track_compile_next(StepBuild *build, uint32_t index);

#endif

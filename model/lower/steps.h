/* Compiles every step. steps.c has the frame and the formulas, ports.c the other executors, and track.c what only a
 * track has. */
#ifndef MODEL_LOWER_STEPS_H
#define MODEL_LOWER_STEPS_H

#include "model/formula/drafts.h"

void steps_compile(Model *model);
/* A process with formulas on a clock may be compiled again, until the stage that follows its inputs. */
void steps_compile_job(Model *model, ProcessDraft *job);

#endif

/* Carries out one trial after another, for one job. */
#ifndef ENGINE_TRIALS_RUNNER_H
#define ENGINE_TRIALS_RUNNER_H

#include "engine/trials/setup.h"

typedef struct TrialRunner TrialRunner;

typedef struct {
    TrialState state;
    char *cause; /* to g_free(), or NULL */
    bool asked_a_source;
} TrialEnd;

/* It tells the host what is running, and asks it whether to stop. It reports nothing. */
TrialRunner *trial_runner_new(const Trials *trials, const EngineHost *host);
void trial_runner_free(TrialRunner *runner);
/* Leaves the outputs and the extras in `numbers`. False if it was interrupted. */
bool trial_runner_run(TrialRunner *runner, const Trial *trial, TrialExtras extras, double *numbers, TrialEnd *end);

#endif

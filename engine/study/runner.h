/* A loaded situation, on which a job carries out one run after another. Each function reports what goes wrong. */
#ifndef ENGINE_STUDY_RUNNER_H
#define ENGINE_STUDY_RUNNER_H

#include "engine/study/write_batch.h"

typedef struct Runner Runner;

/* Loads the model of that run as the store has it. NULL on failure. */
Runner *runner_open(WriteBatch *write_batch, const Study *study, const Replicate *replicate);
/* Write the write batch first. */
void runner_close(Runner *runner);
/* Whether this run can do without another load. */
bool runner_suits(const Runner *runner, const Replicate *replicate);

/* Takes the task's run as far as it goes, and enters it in the write batch. A run that fails or pauses is SITU_OK;
 * any other status ends the job. */
situ_status runner_run(Runner *runner, uint32_t task);

#endif

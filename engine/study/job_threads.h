/* Carries out a study's jobs in threads of this process, for a host that has no workers. */
#ifndef ENGINE_STUDY_JOB_THREADS_H
#define ENGINE_STUDY_JOB_THREADS_H

#include "engine/study/task_list.h"

/* SITU_OK once every task is in the store. Only the calling thread calls the host. About ten times a second it sets
 * `*done` to the share of the tasks that is done, and asks the host whether to stop. */
situ_status job_threads_run(const EngineHost *host, const StudyOptions *options, TaskList *list, double *done);

#endif

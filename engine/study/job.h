/* A job carries out a study's runs, one after another. Several jobs share the task list, each in its own process or
 * thread, and each with its own host and Store. Jobs count from 1. */
#ifndef ENGINE_STUDY_JOB_H
#define ENGINE_STUDY_JOB_H

#include "engine/study/task_list.h"

/* Takes tasks until none is left, the list is halted or the host interrupts. A run that fails or pauses is stored as
 * such, and does not change the status. */
situ_status study_job_run(const EngineHost *host, Store *store, TaskList *list, int job);
/* Stores the run that the job was at as failed. This is for a run that took its process down. */
situ_status study_job_fail_task(const EngineHost *host, Store *store, TaskList *list, int job, const char *cause);

#endif

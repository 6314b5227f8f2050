/* Carries out the tasks on the task list, in as many workers as the study has jobs. */
#ifndef WORKBENCH_WORKERS_JOBS_H
#define WORKBENCH_WORKERS_JOBS_H

#include "engine/study/task_list.h"
#include "workbench/cli/command.h"
#include "workbench/workers/supervisor.h"

/* A run that takes its worker down is stored as failed, and the rest go on. STATUS_DONE once every task is in the
 * store; it reports what else goes wrong. */
ExitStatus jobs_run(Supervisor *supervisor, const StudyOptions *options, TaskList *list);

#endif

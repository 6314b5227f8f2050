/* The runs that a study still needs, in memory that all its jobs share, be they processes or threads. A job takes runs
 * in their order, which is by situation, so that it seldom loads a model. */
#ifndef ENGINE_STUDY_TASK_LIST_H
#define ENGINE_STUDY_TASK_LIST_H

#include <stdatomic.h>

#include "db/store/study_write.h"
#include "engine/study/options.h"

/* Any other holder is the job of that number, from 1. */
enum { HOLDER_NONE = 0, HOLDER_STORE = -1 };

typedef struct {
    Replicate replicate; /* without its cause */
    atomic_int holder;
} StudyTask;

/* What a job is doing. */
typedef struct {
    atomic_uint task;    /* that it is loading or running, or NO_ID */
    atomic_uint unkept;  /* runs that have ended, and are not yet in the store */
    _Atomic double part; /* of its run's span that is done */
} JobStatus;

typedef struct {
    int64_t study;
    uint32_t task_count;
    uint32_t done_before; /* runs that need no task */
    atomic_uint stored;   /* tasks */
    atomic_bool halted;   /* a job cannot go on, so the others should stop too */
    JobStatus jobs[STUDY_MOST_JOBS + 1];
    StudyTask tasks[STUDY_MOST_RUNS];
} TaskList;

/* Whether the job now holds that task, which may lie beyond the last. */
bool task_list_take(TaskList *list, int job, uint32_t task);
/* Takes a task where the job will be least in the way of others. NO_ID if none is left. */
uint32_t task_list_take_elsewhere(TaskList *list, int job);
void task_list_mark_stored(TaskList *list, uint32_t task);
/* Frees what a job that was cut off held, except the task that it was at. */
void task_list_release(TaskList *list, int job);

/* How far the first `jobs` jobs have come with the tasks. */
typedef struct {
    uint32_t ended;
    double share; /* from 0 to 1, with the parts of the runs under way */
} TaskProgress;

TaskProgress task_list_progress(const TaskList *list, uint32_t jobs);

#endif

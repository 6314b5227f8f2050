#include "engine/study/task_list.h"

bool task_list_take(TaskList *list, int job, uint32_t task) {
    return task < list->task_count &&
           atomic_compare_exchange_strong(&list->tasks[task].holder, &(int){HOLDER_NONE}, job);
}

/* In the longest stretch of free tasks: its start, or its middle if a job is working its way into it. */
static uint32_t find_room(const TaskList *list) {
    uint32_t best = NO_ID, most = 0;
    for (uint32_t from = 0, to = 0; from < list->task_count; from = ++to) {
        while (to < list->task_count && list->tasks[to].holder == HOLDER_NONE)
            to++;
        uint32_t start = from > 0 && list->tasks[from - 1].holder > 0 ? from + (to - from) / 2 : from;
        if (to - start > most) {
            best = start;
            most = to - start;
        }
    }
    return best;
}

uint32_t task_list_take_elsewhere(TaskList *list, int job) {
    uint32_t task;
    do
        task = find_room(list);
    while (task != NO_ID && !task_list_take(list, job, task));
    return task;
}

void task_list_mark_stored(TaskList *list, uint32_t task) {
    list->tasks[task].holder = HOLDER_STORE;
    list->stored++;
}

void task_list_release(TaskList *list, int job) {
    for (uint32_t i = 0; i < list->task_count; i++)
        if (list->tasks[i].holder == job && i != list->jobs[job].task)
            list->tasks[i].holder = HOLDER_NONE;
    list->jobs[job].unkept = 0;
}

TaskProgress task_list_progress(const TaskList *list, uint32_t jobs) {
    uint32_t ended = list->stored;
    double parts = 0;
    for (const JobStatus *job = list->jobs + 1; job <= list->jobs + jobs; job++) {
        ended += job->unkept;
        parts += job->part;
    }
    return (TaskProgress){MIN(ended, list->task_count), MIN((ended + parts) / list->task_count, 1)};
}

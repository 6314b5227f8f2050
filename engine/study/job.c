#include "engine/study/job.h"

#include "engine/study/runner.h"

typedef struct {
    int number;
    Study study;
    WriteBatch write_batch;
    Runner *runner;
} StudyJob;

static situ_status do_task(StudyJob *job, uint32_t task) {
    WriteBatch *write_batch = &job->write_batch;
    const Replicate *replicate = &write_batch->list->tasks[task].replicate;
    bool loads = !job->runner || !runner_suits(job->runner, replicate);
    situ_status status = loads || write_batch_is_due(write_batch) ? write_batch_commit(write_batch) : SITU_OK;
    if (status != SITU_OK)
        return status;
    write_batch->job->task = task;
    if (loads) {
        g_clear_pointer(&job->runner, runner_close);
        job->runner = runner_open(write_batch, &job->study, replicate);
    }
    status = job->runner ? runner_run(job->runner, task) : SITU_FAILED;
    write_batch->job->task = NO_ID;
    write_batch->job->part = 0;
    return status;
}

static situ_status do_tasks(StudyJob *job) {
    WriteBatch *write_batch = &job->write_batch;
    TaskList *list = write_batch->list;
    situ_status status = SITU_OK;
    for (uint32_t task = NO_ID; status == SITU_OK && !list->halted && !host_is_interrupted(write_batch->host);) {
        if (task == NO_ID || !task_list_take(list, job->number, ++task)) {
            /* Written now, so that the runs which one crash has lost are not lost again to the next. */
            status = write_batch_commit(write_batch);
            if (status != SITU_OK || (task = task_list_take_elsewhere(list, job->number)) == NO_ID)
                break;
        }
        status = do_task(job, task);
    }
    situ_status last = write_batch_commit(write_batch);
    return last == SITU_OK ? status : last;
}

situ_status study_job_run(const EngineHost *host, Store *store, TaskList *list, int job) {
    Arena *arena = arena_new();
    StudyJob own = {job, .write_batch = write_batch_open(host, store, list, &list->jobs[job])};
    situ_status status = store_read_study(store, list->study, arena, &own.study)
                             ? do_tasks(&own)
                             : host_fail_store(host, SITU_FAILED, store);
    write_batch_close(&own.write_batch);
    g_clear_pointer(&own.runner, runner_close);
    arena_free(arena);
    return status;
}

situ_status study_job_fail_task(const EngineHost *host, Store *store, TaskList *list, int job, const char *cause) {
    uint32_t task = atomic_exchange(&list->jobs[job].task, NO_ID);
    int64_t run = list->tasks[task].replicate.run;
    Arena *arena = arena_new();
    StoredRun stored;
    store_begin(store);
    if (store_read_run(store, run, arena, &stored) && stored.state != STATE_FINISHED)
        store_set_state(store, run, STATE_FAILED, cause);
    store_add_yield(store, run, &(Yield){.cause = cause});
    arena_free(arena);
    if (!store_commit(store))
        return host_fail_store(host, SITU_FAILED, store);
    task_list_mark_stored(list, task);
    return SITU_OK;
}

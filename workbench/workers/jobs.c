#include "workbench/workers/jobs.h"

#include "engine/study/job.h"
#include "workbench/cli/meter.h"

static const double look_seconds = 0.2;

/* One job. A worker that is cut off is followed by another for the same job. */
typedef struct {
    const StudyOptions *options;
    TaskList *list;
    int number;
    char *cause; /* why the last worker was cut off in the task that it was at, or NULL */
} SupervisedJob;

static int do_job(Worker *worker, void *context) {
    const SupervisedJob *job = context;
    const EngineHost *host = worker_host(worker);
    host_defer_interrupts(host);
    Store *store = host_open_store(host, job->options->target, STORE_WRITE);
    if (!store)
        return STATUS_FAILED;
    ExitStatus status = job->cause ? study_job_fail_task(host, store, job->list, job->number, job->cause) : STATUS_DONE;
    if (status == STATUS_DONE)
        status = study_job_run(host, store, job->list, job->number);
    store_close(store);
    return status;
}

/* Whether another worker has taken the job over. */
static bool follow(Supervisor *supervisor, Verdict verdict) {
    SupervisedJob *job = verdict.context;
    TaskList *list = job->list;
    bool stopping = supervisor_was_interrupted(supervisor) || list->halted;
    g_free(job->cause);
    job->cause = verdict.cause;
    if (verdict.cause && list->jobs[job->number].task != NO_ID) {
        task_list_release(list, job->number);
        if (!stopping && supervisor_start(supervisor, do_job, job))
            return true;
    } else if (verdict.cause) {
        command_fail(STATUS_FAILED, "%s", verdict.cause);
    }
    if (!verdict.returned || verdict.status != STATUS_DONE)
        list->halted = true;
    return false;
}

ExitStatus jobs_run(Supervisor *supervisor, const StudyOptions *options, TaskList *list) {
    uint32_t count = MIN(options->jobs, list->task_count), working = 0;
    g_autofree SupervisedJob *jobs = g_new0(SupervisedJob, count + 1);
    for (uint32_t i = 1; i <= count; i++) {
        jobs[i] = (SupervisedJob){options, list, .number = (int)i};
        list->jobs[i].task = NO_ID;
        working += supervisor_start(supervisor, do_job, &jobs[i]);
    }
    Meter meter = meter_start(options);
    while (working > 0) {
        Verdict verdict;
        if (supervisor_wait(supervisor, look_seconds, &verdict)) {
            status_line_wipe(&meter.line);
            working -= !follow(supervisor, verdict);
        }
        meter_show(&meter, list, count);
    }
    status_line_wipe(&meter.line);
    for (uint32_t i = 1; i <= count; i++)
        g_free(jobs[i].cause);
    if (supervisor_was_interrupted(supervisor))
        return STATUS_INTERRUPTED;
    return list->stored == list->task_count ? STATUS_DONE : STATUS_FAILED;
}

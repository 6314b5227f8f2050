#include "engine/study/job_threads.h"

#include <locale.h>
#include <pthread.h>
#include <time.h>

#include "engine/study/job.h"

enum { LOOK_NANOSECONDS = 100000000, NANOSECONDS_PER_SECOND = 1000000000 };

/* What the jobs share with the calling thread. */
typedef struct {
    const EngineHost *host;
    TaskList *list;
    locale_t locale;
    pthread_mutex_t lock; /* of the members below */
    pthread_cond_t changed;
    uint32_t working;
    /* One of these is set while a job waits for the calling thread to give it to the host. */
    const Message *message;
    const Diagnostics *diagnostics;
} JobGroup;

typedef struct {
    JobGroup *group;
    int number;
    Store *store;
    RunMonitor monitor;
    pthread_t thread;
} JobThread;

static void hand_over(JobGroup *group, const Message *message, const Diagnostics *diagnostics) {
    pthread_mutex_lock(&group->lock);
    while (group->message || group->diagnostics)
        pthread_cond_wait(&group->changed, &group->lock);
    group->message = message;
    group->diagnostics = diagnostics;
    pthread_cond_broadcast(&group->changed);
    while (group->message == message && group->diagnostics == diagnostics)
        pthread_cond_wait(&group->changed, &group->lock);
    pthread_mutex_unlock(&group->lock);
}

static void hand_over_message(void *group, const Message *message) { hand_over(group, message, NULL); }

static void hand_over_diagnostics(void *group, const Diagnostics *diagnostics) { hand_over(group, NULL, diagnostics); }

static bool is_halted(void *group) { return ((const JobGroup *)group)->list->halted; }

static void *do_job(void *context) {
    JobThread *job = context;
    JobGroup *group = job->group;
    const ExecutionLimits limits = {group->host->limits ? group->host->limits->seconds : 0, is_halted, group};
    const EngineHost host = {.context = group,
                             .message = hand_over_message,
                             .diagnostics = hand_over_diagnostics,
                             .interrupted = is_halted,
                             .monitor = &job->monitor,
                             .limits = &limits};
    uselocale(group->locale);
    group->list->jobs[job->number].task = NO_ID;
    if (study_job_run(&host, job->store, group->list, job->number) != SITU_OK)
        group->list->halted = true;
    pthread_mutex_lock(&group->lock);
    group->working--;
    pthread_cond_broadcast(&group->changed);
    pthread_mutex_unlock(&group->lock);
    return NULL;
}

/* Gives the jobs' messages to the host for a moment. False once every job has ended. */
static bool serve_jobs(JobGroup *group) {
    const EngineHost *host = group->host;
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_sec += (until.tv_nsec + LOOK_NANOSECONDS) / NANOSECONDS_PER_SECOND;
    until.tv_nsec = (until.tv_nsec + LOOK_NANOSECONDS) % NANOSECONDS_PER_SECOND;
    pthread_mutex_lock(&group->lock);
    do {
        if (group->message && host->message)
            host->message(host->context, group->message);
        if (group->diagnostics)
            host_report(host, group->diagnostics);
        group->message = NULL;
        group->diagnostics = NULL;
        pthread_cond_broadcast(&group->changed);
    } while (group->working > 0 && pthread_cond_timedwait(&group->changed, &group->lock, &until) == 0);
    bool goes_on = group->working > 0;
    pthread_mutex_unlock(&group->lock);
    return goes_on;
}

/* Gives how many have started. If one cannot, it halts the list. */
static uint32_t start_jobs(JobGroup *group, JobThread *jobs, uint32_t count) {
    int error = 0;
    pthread_mutex_lock(&group->lock);
    while (group->working < count &&
           !(error = pthread_create(&jobs[group->working].thread, NULL, do_job, &jobs[group->working])))
        group->working++;
    uint32_t started = group->working;
    pthread_mutex_unlock(&group->lock);
    if (error) {
        host_fail(group->host, SITU_FAILED, "cannot start a thread: %s", g_strerror(error));
        group->list->halted = true;
    }
    return started;
}

static situ_status run_jobs(JobGroup *group, JobThread *jobs, uint32_t count, double *done) {
    TaskList *list = group->list;
    uint32_t started = start_jobs(group, jobs, count);
    bool is_interrupted = false;
    while (serve_jobs(group)) {
        *done = task_list_progress(list, started).share;
        is_interrupted = is_interrupted || host_is_interrupted(group->host);
        if (is_interrupted)
            list->halted = true;
        for (uint32_t i = 0; i < started; i++)
            jobs[i].monitor.attention = true;
    }
    for (uint32_t i = 0; i < started; i++)
        pthread_join(jobs[i].thread, NULL);
    return is_interrupted ? SITU_INTERRUPTED : list->stored == list->task_count ? SITU_OK : SITU_FAILED;
}

/* Closing a Store drops the locks that the process has on its file, so all are closed after the last job has ended. */
situ_status job_threads_run(const EngineHost *host, const StudyOptions *options, TaskList *list, double *done) {
    JobGroup group = {host, list, uselocale((locale_t)0), .lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&group.changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    uint32_t count = MIN(options->jobs, list->task_count), opened = 0;
    g_autofree JobThread *jobs = g_new0(JobThread, count);
    for (Store *store; opened < count && (store = host_open_store(host, options->target, STORE_WRITE)); opened++)
        jobs[opened] = (JobThread){&group, (int)opened + 1, store, .monitor = {.process = NO_ID}};
    situ_status status = opened == count ? run_jobs(&group, jobs, count, done) : SITU_FAILED;
    for (uint32_t i = 0; i < opened; i++)
        store_close(jobs[i].store);
    pthread_cond_destroy(&group.changed);
    pthread_mutex_destroy(&group.lock);
    return status;
}

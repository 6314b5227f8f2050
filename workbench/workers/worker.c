#include "workbench/workers/worker_page.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "workbench/cli/command.h"

static const Step *foreign_step(const Process *process) {
    for (uint32_t i = 0; i < process->step_count; i++)
        if (process->steps[i].type)
            return &process->steps[i];
    return NULL;
}

static void name_processes(void *context, const Plan *plan) {
    Worker *worker = context;
    size_t used = 0;
    worker->names[0] = '\0';
    for (uint32_t i = 0; i < plan->process_count && used < sizeof worker->names; i++) {
        const Process *process = &plan->processes[i];
        const Step *step = foreign_step(process);
        if (step)
            used += snprintf(worker->names + used, sizeof worker->names - used, "\n%u the %s of process '%s'", i,
                             process->step_count == 1 ? step->type->noun : "executor", process->path);
    }
}

/* Each call restarts the time limit. */
static void note_entering(void *worker, const char *file) {
    Worker *page = worker;
    if (file)
        g_strlcpy(page->file, file, sizeof page->file);
    page->loading = file != NULL;
    page->monitor.executions++;
}

void worker_set_waiting(Worker *worker, bool waiting) { worker->waiting = waiting; }

void worker_rest(Worker *worker) {
    worker->monitor.process = NO_ID;
    worker->monitor.now = TIME_NONE;
    worker->loading = false;
}

void worker_defer_interrupts(Worker *worker) { worker->defers_interrupts = true; }

bool worker_is_interrupted(const Worker *worker) { return worker->interrupted; }

static void print_message(void *context, const Message *message) {
    Worker *worker = context;
    if (message->cure)
        worker->refusal = g_intern_string(message->text);
    command_host()->message(NULL, message);
}

static void show_progress(void *context, Time now) {
    const Worker *worker = context;
    if (worker->progress)
        progress_show(worker->progress, now);
}

static bool is_interrupted(void *worker) { return worker_is_interrupted(worker); }

static void defer_interrupts(void *worker) { worker_defer_interrupts(worker); }

const EngineHost *worker_host(Worker *worker) {
    worker->host = (EngineHost){.context = worker,
                                .message = print_message,
                                .diagnostics = command_host()->diagnostics,
                                .progress = show_progress,
                                .interrupted = is_interrupted,
                                .defer_interrupts = defer_interrupts,
                                .entering = note_entering,
                                .starting = name_processes,
                                .monitor = &worker->monitor};
    return &worker->host;
}

void worker_show_progress(Worker *worker, Progress *progress) { worker->progress = progress; }

const char *worker_last_refusal(const Worker *worker) { return worker->refusal; }

/* An old size of 0 maps shared pages once more, here with those beyond the head. */
static char *copy_names(const Worker *head) {
    Worker *whole = mremap((void *)head, 0, sizeof *whole, MREMAP_MAYMOVE);
    if (whole == MAP_FAILED)
        return g_strdup("");
    char *names = g_strndup(whole->names, strnlen(whole->names, sizeof whole->names));
    munmap(whole, sizeof *whole);
    return names;
}

char *worker_describe_culprit(const Worker *worker) {
    if (worker->loading)
        return g_strdup_printf("%.*s: loading this file", WORKER_FILE_SIZE, worker->file);
    if (worker->monitor.process == NO_ID)
        return g_strdup(worker->monitor.now == TIME_NONE ? "loading the model" : "the run");
    g_autofree char *names = copy_names(worker);
    g_autofree char *key = g_strdup_printf("\n%u ", worker->monitor.process);
    const char *line = strstr(names, key);
    if (!line)
        return g_strdup("a module, rule set or query");
    line += strlen(key);
    return g_strndup(line, strcspn(line, "\n"));
}

#include "engine/trials/threads.h"

#include <locale.h>

typedef struct {
    const TrialThreads *all;
    int number;
    RunMonitor monitor;
    pthread_t thread;
} TrialThread;

struct TrialThreads {
    const Trials *trials;
    TrialBoard *board;
    double time_limit;
    locale_t locale;
    uint32_t count;
    TrialThread items[];
};

static bool is_halted(void *board) { return ((const TrialBoard *)board)->halted; }

static void *serve(void *context) {
    TrialThread *own = context;
    const TrialThreads *all = own->all;
    const ExecutionLimits limits = {all->time_limit, is_halted, all->board};
    const EngineHost host = {
        .context = all->board, .interrupted = is_halted, .monitor = &own->monitor, .limits = &limits};
    uselocale(all->locale);
    board_serve(all->board, all->trials, &host, own->number);
    return NULL;
}

TrialThreads *trial_threads_start(const EngineHost *host, const Trials *trials, TrialBoard *board) {
    TrialThreads *all = g_malloc0(sizeof *all + board->jobs * sizeof(TrialThread));
    *all = (TrialThreads){trials, board, host->limits ? host->limits->seconds : 0, uselocale((locale_t)0), 0};
    for (; all->count < board->jobs; all->count++) {
        TrialThread *own = &all->items[all->count];
        *own = (TrialThread){all, (int)all->count + 1, .monitor = {.process = NO_ID}};
        int error = pthread_create(&own->thread, NULL, serve, own);
        if (error) {
            host_fail(host, SITU_FAILED, "cannot start a thread: %s", g_strerror(error));
            trial_threads_stop(all);
            return NULL;
        }
    }
    return all;
}

void trial_threads_stop(TrialThreads *threads) {
    board_halt(threads->board);
    for (uint32_t i = 0; i < threads->count; i++)
        threads->items[i].monitor.attention = true;
    for (uint32_t i = 0; i < threads->count; i++)
        pthread_join(threads->items[i].thread, NULL);
    g_free(threads);
}

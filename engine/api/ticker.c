#include "engine/api/ticker.h"

#include <glib.h>
#include <pthread.h>
#include <signal.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GPtrArray *monitors;
static bool is_ticking;
static bool was_wanted; /* since the last tick, so that a series of short runs keeps one thread */

static void *tick(G_GNUC_UNUSED void *unused) {
    for (bool goes_on = true; goes_on;) {
        g_usleep(TICKER_MICROSECONDS);
        pthread_mutex_lock(&lock);
        for (guint i = 0; i < monitors->len; i++)
            ((RunMonitor *)monitors->pdata[i])->attention = 1;
        goes_on = is_ticking = was_wanted || monitors->len > 0;
        was_wanted = false;
        pthread_mutex_unlock(&lock);
    }
    return NULL;
}

/* A thread starts with its maker's signal mask. */
static bool start_ticking(void) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, tick, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started)
        pthread_detach(thread);
    return started;
}

static void before_fork(void) { pthread_mutex_lock(&lock); }

static void after_fork_in_parent(void) { pthread_mutex_unlock(&lock); }

/* The child has no other thread, so its next watch starts a new one. */
static void after_fork_in_child(void) {
    is_ticking = false;
    monitors->len = 0;
    pthread_mutex_unlock(&lock);
}

static void prepare(void) {
    monitors = g_ptr_array_new();
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

void ticker_watch(RunMonitor *monitor) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare);
    pthread_mutex_lock(&lock);
    g_ptr_array_add(monitors, monitor);
    was_wanted = true;
    is_ticking = is_ticking || start_ticking();
    pthread_mutex_unlock(&lock);
}

void ticker_unwatch(RunMonitor *monitor) {
    pthread_mutex_lock(&lock);
    g_ptr_array_remove_fast(monitors, monitor);
    pthread_mutex_unlock(&lock);
}

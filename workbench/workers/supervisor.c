/* The supervisor keeps its signals blocked and waits for them with a short time-out, at which it looks at each worker.
 * A hang is counted in those looks and not by the clock, so time spent stopped or asleep is not held against anybody.
 */
#include "workbench/workers/supervisor.h"

#include <errno.h>
#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workbench/cli/command.h"
#include "workbench/workers/worker_page.h"

#define TIME_LIMIT_NAME "SITU_TIME_LIMIT"
#define MEMORY_LIMIT_NAME "SITU_MEMORY_LIMIT"

static const double look_seconds = SUPERVISOR_LOOK_MILLISECONDS / 1e3;
static const double grace_seconds = 1, default_seconds = 20, default_megabytes = 4096;
enum { LOOKS_PER_ATTENTION = 10, MEGABYTE = 1 << 20 };

typedef enum { KILLED_NOT, KILLED_FOR_TIME, KILLED_FOR_MEMORY, KILLED_FOR_INTERRUPT } Killed;

typedef struct {
    pid_t pid;
    Worker *page;
    void *context;
    uint64_t executions; /* at the last look */
    double stalled;      /* seconds for which they have stood still */
    double warned;       /* seconds since it was interrupted */
    bool stopped;
    Killed killed;
} Child;

typedef struct {
    void *start;
    size_t size;
} Mapping;

struct Supervisor {
    double seconds, megabytes;
    GArray *children, *shared;
    sigset_t signals, former_mask;
    bool interrupted;
    unsigned looks;
};

static bool read_limit(const char *name, const char *unit, double *limit) {
    const char *text = g_getenv(name);
    if (!text || !*text)
        return true;
    char *end;
    double number = g_ascii_strtod(text, &end);
    if (*end || !(number >= 0)) {
        command_fail(STATUS_BAD_INPUT, "%s must be a number of %s, or 0 for no limit, not '%s'", name, unit, text);
        return false;
    }
    *limit = number > 0 ? number : INFINITY;
    return true;
}

static double megabytes_of(double pages) { return floor(pages * (double)sysconf(_SC_PAGESIZE) / MEGABYTE); }

Supervisor *supervisor_new(void) {
    double seconds = default_seconds;
    double megabytes = fmin(default_megabytes, megabytes_of((double)sysconf(_SC_PHYS_PAGES) / 2));
    if (!read_limit(TIME_LIMIT_NAME, "seconds", &seconds) || !read_limit(MEMORY_LIMIT_NAME, "megabytes", &megabytes))
        return NULL;
    Supervisor *supervisor = g_new(Supervisor, 1);
    *supervisor = (Supervisor){.seconds = seconds,
                               .megabytes = megabytes,
                               .children = g_array_new(false, false, sizeof(Child)),
                               .shared = g_array_new(false, false, sizeof(Mapping))};
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, as a parent may leave it, no exit status would reach us */
    sigemptyset(&supervisor->signals);
    sigaddset(&supervisor->signals, SIGCHLD);
    sigaddset(&supervisor->signals, SIGINT);
    sigaddset(&supervisor->signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &supervisor->signals, &supervisor->former_mask);
    return supervisor;
}

void supervisor_free(Supervisor *supervisor) {
    for (guint i = 0; i < supervisor->children->len; i++) {
        Child *child = &g_array_index(supervisor->children, Child, i);
        kill(child->pid, SIGKILL);
        waitpid(child->pid, NULL, 0);
        munmap(child->page, WORKER_HEAD_SIZE);
    }
    for (guint i = 0; i < supervisor->shared->len; i++) {
        Mapping mapping = g_array_index(supervisor->shared, Mapping, i);
        munmap(mapping.start, mapping.size);
    }
    while (sigtimedwait(&supervisor->signals, NULL, &(struct timespec){0}) > 0)
        continue;
    sigprocmask(SIG_SETMASK, &supervisor->former_mask, NULL);
    g_array_unref(supervisor->children);
    g_array_unref(supervisor->shared);
    g_free(supervisor);
}

static void *map_shared(size_t size) {
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        g_error("out of memory");
    return start;
}

void *supervisor_share(Supervisor *supervisor, size_t size) {
    Mapping mapping = {map_shared(size), size};
    g_array_append_val(supervisor->shared, mapping);
    return mapping.start;
}

static void pass_to_supervisor(int number) { kill(getppid(), number); }

static void become_worker(const Supervisor *supervisor, pid_t parent) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(STATUS_FAILED);
    struct sigaction pass = {.sa_handler = pass_to_supervisor, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &pass, NULL);
    sigaction(SIGTERM, &pass, NULL);
    signal(SIGXFSZ, SIG_IGN); /* the write then fails, and is reported like a full disk */
    sigprocmask(SIG_SETMASK, &supervisor->former_mask, NULL);
}

bool supervisor_start(Supervisor *supervisor, WorkerJob job, void *context) {
    Child child = {.page = map_shared(sizeof(Worker)), .context = context};
    child.page->monitor.process = NO_ID;
    child.page->monitor.now = TIME_NONE;
    pid_t parent = getpid();
    fflush(NULL);
    child.pid = fork();
    if (child.pid < 0) {
        command_fail(STATUS_FAILED, "cannot start a worker process: %s", g_strerror(errno));
        munmap(child.page, sizeof(Worker));
        return false;
    }
    if (child.pid == 0) {
        become_worker(supervisor, parent);
        int status = job(child.page, context);
        child.page->returned = true;
        exit(status);
    }
    mremap(child.page, sizeof(Worker), WORKER_HEAD_SIZE, 0);
    g_array_append_val(supervisor->children, child);
    return true;
}

/* Resident memory, since a limit on address space would refuse sanitizers and libraries that only reserve it. */
static double resident_megabytes(pid_t pid) {
    g_autofree char *path = g_strdup_printf("/proc/%d/statm", (int)pid);
    g_autofree char *text = NULL;
    const char *second = g_file_get_contents(path, &text, NULL, NULL) ? strchr(text, ' ') : NULL;
    return second ? megabytes_of(g_ascii_strtod(second, NULL)) : 0;
}

static void end_child(Child *child, Killed why) {
    if (child->killed == KILLED_NOT && !child->page->returned) {
        child->killed = why;
        kill(child->pid, SIGKILL);
    }
}

static void look_at(const Supervisor *supervisor, Child *child) {
    Worker *page = child->page;
    uint64_t executions = page->monitor.executions;
    if (executions != child->executions || (page->monitor.process == NO_ID && !page->loading))
        child->stalled = 0;
    else if (!child->stopped && !page->waiting)
        child->stalled += look_seconds;
    child->executions = executions;
    child->warned += page->interrupted ? look_seconds : 0;
    if (supervisor->looks % LOOKS_PER_ATTENTION == 0)
        page->monitor.attention = 1;
    if (page->interrupted && (child->stalled > grace_seconds || page->waiting))
        end_child(child, KILLED_FOR_INTERRUPT);
    else if (child->stalled > supervisor->seconds)
        end_child(child, KILLED_FOR_TIME);
    else if (resident_megabytes(child->pid) > supervisor->megabytes)
        end_child(child, KILLED_FOR_MEMORY);
}

void supervisor_look(Supervisor *supervisor) {
    supervisor->looks++;
    for (guint i = 0; i < supervisor->children->len; i++)
        look_at(supervisor, &g_array_index(supervisor->children, Child, i));
}

static Child *find_child(const Supervisor *supervisor, const void *context) {
    for (guint i = 0; i < supervisor->children->len; i++)
        if (g_array_index(supervisor->children, Child, i).context == context)
            return &g_array_index(supervisor->children, Child, i);
    g_assert_not_reached();
}

void supervisor_set_interrupted(Supervisor *supervisor, const void *context, bool interrupted) {
    Worker *page = find_child(supervisor, context)->page;
    page->interrupted = interrupted;
    page->monitor.attention = 1;
}

void supervisor_kill(Supervisor *supervisor, const void *context) {
    end_child(find_child(supervisor, context), KILLED_FOR_INTERRUPT);
}

/* One Ctrl-C can arrive twice, from the terminal and through the worker, so only a late repeat means impatience. */
static void interrupt(Child *child) {
    child->page->interrupted = true;
    child->page->monitor.attention = 1;
    if (!child->page->defers_interrupts || child->warned > grace_seconds)
        end_child(child, KILLED_FOR_INTERRUPT);
}

static char *describe_end(const Supervisor *supervisor, Killed killed, int status) {
    if (killed == KILLED_FOR_TIME)
        return g_strdup_printf("hangs: it was stopped at the time limit of %g s (" TIME_LIMIT_NAME " changes that)",
                               supervisor->seconds);
    if (killed == KILLED_FOR_MEMORY)
        return g_strdup_printf("passed the memory limit of %g MB (" MEMORY_LIMIT_NAME " changes that)",
                               supervisor->megabytes);
    if (WIFEXITED(status))
        return g_strdup_printf("exited with status %d", WEXITSTATUS(status));
    if (WTERMSIG(status) == SIGKILL)
        return g_strdup("was killed, perhaps by the system for lack of memory");
    return g_strdup_printf("crashed (%s)", g_strsignal(WTERMSIG(status)));
}

static Verdict judge(const Supervisor *supervisor, const Child *child, int status) {
    const Worker *page = child->page;
    Verdict verdict = {.context = child->context, .now = page->loading ? TIME_NONE : page->monitor.now};
    if (page->returned && WIFEXITED(status)) {
        verdict.returned = true;
        verdict.status = WEXITSTATUS(status);
    } else if (child->killed == KILLED_FOR_INTERRUPT) {
        verdict.status = STATUS_INTERRUPTED;
    } else if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE && page->monitor.process == NO_ID) {
        verdict.status = 128 + SIGPIPE; /* the reader of our output has left, and needs no message */
    } else {
        g_autofree char *culprit = worker_describe_culprit(page);
        g_autofree char *end = describe_end(supervisor, child->killed, status);
        char time[TIME_TEXT_SIZE];
        verdict.status = page->loading ? STATUS_BAD_INPUT : STATUS_FAILED;
        verdict.cause = verdict.now == TIME_NONE
                            ? g_strdup_printf("%s %s", culprit, end)
                            : g_strdup_printf("at %s %s %s", time_format(verdict.now, time), culprit, end);
    }
    return verdict;
}

static bool reap(Supervisor *supervisor, Verdict *verdict) {
    for (guint i = 0; i < supervisor->children->len; i++) {
        Child *child = &g_array_index(supervisor->children, Child, i);
        int status;
        if (waitpid(child->pid, &status, WNOHANG | WUNTRACED | WCONTINUED) != child->pid)
            continue;
        child->stopped = WIFSTOPPED(status);
        if (WIFEXITED(status) || WIFSIGNALED(status)) {
            *verdict = judge(supervisor, child, status);
            munmap(child->page, WORKER_HEAD_SIZE);
            g_array_remove_index(supervisor->children, i);
            return true;
        }
    }
    return false;
}

bool supervisor_wait(Supervisor *supervisor, double seconds, Verdict *verdict) {
    const struct timespec look = {.tv_nsec = (long)(look_seconds * 1e9)};
    GArray *children = supervisor->children;
    while (!reap(supervisor, verdict)) {
        if (children->len == 0 || seconds <= 0)
            return false;
        int number = sigtimedwait(&supervisor->signals, NULL, &look);
        if (number == SIGINT || number == SIGTERM) {
            supervisor->interrupted = true;
            for (guint i = 0; i < children->len; i++)
                interrupt(&g_array_index(children, Child, i));
        } else if (number < 0 && errno == EAGAIN) {
            seconds -= look_seconds;
            supervisor_look(supervisor);
        }
    }
    return true;
}

bool supervisor_was_interrupted(const Supervisor *supervisor) { return supervisor->interrupted; }

Verdict supervisor_run(Supervisor *supervisor, WorkerJob job, void *context) {
    Verdict verdict = {.context = context, .status = STATUS_FAILED, .now = TIME_NONE};
    if (supervisor_start(supervisor, job, context))
        supervisor_wait(supervisor, INFINITY, &verdict);
    return verdict;
}

int supervise(WorkerJob job, void *context) {
    Supervisor *supervisor = supervisor_new();
    if (!supervisor)
        return STATUS_BAD_INPUT;
    Verdict verdict = supervisor_run(supervisor, job, context);
    if (verdict.cause)
        command_fail(verdict.status, "%s", verdict.cause);
    g_free(verdict.cause);
    supervisor_free(supervisor);
    return verdict.status;
}

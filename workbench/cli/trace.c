#include "workbench/cli/trace.h"

#include <errno.h>
#include <stdio.h>
#include <stdio_ext.h>

Trace trace_start(Worker *worker, const Plan *const *plan) {
    signal(SIGPIPE, SIG_IGN);
    return (Trace){.worker = worker, .plan = plan};
}

static void after_write(Trace *trace) {
    worker_set_waiting(trace->worker, false);
    if (!ferror(stdout))
        return;
    trace->ended = true;
    trace->error = errno == EPIPE ? 0 : errno;
    __fpurge(stdout);
    clearerr(stdout);
}

void trace_flush(Trace *trace) {
    worker_set_waiting(trace->worker, true);
    fflush(stdout);
    after_write(trace);
}

void trace_event(void *context, const Event *event) {
    Trace *trace = context;
    if (trace->ended || event->process == NO_ID)
        return;
    const Process *process = &(*trace->plan)->processes[event->process];
    /* A module may crash, and the lines that lead up to that are the ones that matter. */
    if (event->kind == EVENT_BEGAN && event->step < process->step_count && process->steps[event->step].module)
        trace_flush(trace);
    if (event->kind != EVENT_DONE)
        return;
    static const char *const causes[] = {
        [CAUSE_CLOCK] = "clock", [CAUSE_CONDITION] = "condition", [CAUSE_NEED] = "for ", [CAUSE_CHANGE] = "change"};
    char time[TIME_TEXT_SIZE];
    worker_set_waiting(trace->worker, true);
    printf("%s %s %s%s\n", time_format(event->now, time), process->path, causes[event->cause],
           event->cause == CAUSE_NEED ? (*trace->plan)->resources[event->resource].path : "");
    after_write(trace);
}

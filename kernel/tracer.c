/* Telling a tracer what happens, for tracing and explaining. */
#include "kernel/fast/shortcuts.h"

void run_set_tracer(Run *run, void (*tracer)(void *context, const Event *event), void *context) {
    run->tracer = tracer;
    run->tracer_context = context;
    run->native = run->options.shortcuts && !tracer ? run->options.shortcuts->native : NULL;
    if (tracer && !run->earlier_stamps)
        run->earlier_stamps = memory_new(run->plan->resource_count, sizeof *run->earlier_stamps);
}

void run_set_question(Run *run, uint32_t process, const char *question) {
    run->questioned = process;
    run->question = question;
}

void run_pass_tracer(const Run *from, Run *to) {
    if (from->tracer)
        run_set_tracer(to, from->tracer, from->tracer_context);
}

void run_tell(Run *run, Event event) {
    event.now = run->machine.now;
    event.process = run->machine.process;
    event.step = run->step;
    run->tracer(run->tracer_context, &event);
}

void run_tell_beginning(Run *run) {
    run_tell(run, (Event){.kind = EVENT_BEGAN});
    for (uint32_t i = 0; run->initiator && i < run->plan->processes[run->machine.process].local_count; i++)
        run_tell(run, (Event){.kind = EVENT_LOCAL, .resource = i, .value = run->initiator->locals[i]});
}

void run_tell_write(Run *run, uint32_t resource, double value) {
    if (run->machine.cells[resource].stamp != run->machine.now)
        run->earlier_stamps[resource] = run->machine.cells[resource].stamp;
    run_tell(run, (Event){.kind = EVENT_WROTE, .resource = resource, .value = value, .time = run->machine.now});
}

#include "kernel/invariants.h"

static void require(const Run *run, bool holds, const char *invariant, const char *subject) {
    char when[TIME_TEXT_SIZE];
    if (holds)
        return;
    (void)fprintf(stderr, "at model time %s, an invariant of the kernel is broken: %s%s%s\n",
                  time_format(run->machine.now, when), invariant, *subject ? ": " : "", subject);
    abort();
}

void invariants_before_instant(const Run *run, Time now) {
    char next[TIME_TEXT_SIZE];
    require(run, now >= run->time && now >= run->machine.now, "time never goes back", time_format(now, next));
    require(run, now <= run->plan->end, "no instant lies after 'end'", next);
    require(run, !run->frames.count && !run->nesting, "no process waits for its inputs between instants", "");
    require(run, !run->machine.written_count, "an instant hands on all that it wrote", "");
}

void invariants_after_instant(const Run *run) {
    const Machine *machine = &run->machine;
    require(run, machine->written_count <= run->plan->resource_count, "an instant lists each resource once", "");
    for (size_t i = 0; i < machine->written_count; i++) {
        const Resource *resource = &run->plan->resources[machine->written[i]];
        const Cell *cell = &machine->cells[machine->written[i]];
        require(run, cell->stamp == machine->now, "a row has the time of its instant", resource->path);
        require(run, isfinite(cell->value), "a row has a finite value", resource->path);
        require(run, resource->supply != SUPPLY_CONSTANT, "no constant is written", resource->path);
    }
}

static bool is_service(const Instruction *at, ServiceId service) {
    return at->operation == OP_SERVICE && at->c == service;
}

static bool changes_run(const Instruction *at) {
    return at->operation == OP_WRITE || at->operation == OP_WRITE_NOTED || at->operation == OP_SET_LOCAL ||
           at->operation == OP_RAN || is_service(at, SERVICE_WRITE) || is_service(at, SERVICE_WRITE_SHARED) ||
           is_service(at, SERVICE_WRITE_SIDE) || is_service(at, SERVICE_RESTART);
}

/* Jumps only lead forward, so all that the program has done lies before the instruction at which it stopped. */
void invariants_after_stop(const Run *run, Program program) {
    const char *process = run->machine.process == NO_ID ? "" : run->plan->processes[run->machine.process].path;
    require(run, run->machine.fault_at < program.shape->count, "a program stops at one of its instructions", process);
    const Instruction *stop = &program.shape->instructions[run->machine.fault_at];
    /* An `also` output is checked as it is written. If that fails so does the run, and nothing is started again. */
    if (is_service(stop, SERVICE_WRITE_SIDE))
        return;
    for (const Instruction *at = program.shape->instructions; at < stop; at++)
        require(run, !changes_run(at), "a stopped program wrote nothing", process);
}

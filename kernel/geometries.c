#include "kernel/geometries.h"

#include "kernel/state.h"

Workspace *run_workspace(const Run *run) { return run->options.workspace; }

Time run_instant_time(const Run *run) { return run->machine.now; }

static void visit_resource(const Run *run, uint32_t id, void (*visit)(void *context, double key), void *context) {
    visit(context, run->machine.cells[id].value);
    visit(context, run->machine.cells[id].before);
    visit(context, run->initials[id]);
    Ids trails = run->plan->resources[id].trails;
    for (uint32_t t = 0; t < trails.count; t++)
        for (size_t i = 0; i < run->trails[trails.items[t]].count; i++)
            visit(context, trail_mark(&run->trails[trails.items[t]], i)->value);
}

void run_visit_geometries(const Run *run, void (*visit)(void *context, double key), void *context) {
    const Plan *plan = run->plan;
    for (uint32_t id = 0; id < plan->named_count; id++)
        if (plan->resources[id].type->kind == VALUE_GEOMETRY)
            visit_resource(run, id, visit, context);
    for (uint32_t i = 0; i < plan->held_count; i++)
        visit(context, run->held[i]);
    for (size_t i = 0; i < run->initiators.count; i++) {
        const Initiator *initiator = run->initiators.items[i];
        const Process *track = &plan->processes[initiator->process];
        for (uint32_t l = 0; initiator->ticket % 2 && l < track->local_count; l++)
            if (track->locals[l].type->kind == VALUE_GEOMETRY)
                visit(context, initiator->locals[l]);
    }
}

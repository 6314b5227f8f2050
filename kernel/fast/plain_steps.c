#include "kernel/fast/plain_steps.h"

#include "kernel/memory.h"
#include "kernel/vm/program.h"

static Native *code_of(Program program, Native *const *native) {
    return program.shape && program.shape->index != NO_ID ? native[program.shape->index] : NULL;
}

static PlainStep plain_step(const Plan *plan, uint32_t process, const Step *step, Native *const *native) {
    if (step->needs.count || step->type || step->spawn != NO_ID || step->unless != NO_ID)
        return (PlainStep){0};
    PlainStep plain = {.code = code_of(step->program, native), .task = {step->program.operands, process, 0}};
    if (step->until == NO_ID)
        return plain;
    const Condition *until = &plan->conditions[step->until];
    plain.test = code_of(until->program, native);
    plain.test_task = (Task){until->program.operands, process, 0};
    return plain.test && !until->needs.count ? plain : (PlainStep){0};
}

PlainStep **plain_steps_new(const Plan *plan, Native *const *native) {
    PlainStep **steps = NULL;
    for (uint32_t p = 0; p < plan->process_count; p++) {
        const Process *process = &plan->processes[p];
        if (process->trigger != TRIGGER_TRACK)
            continue;
        steps = steps ? steps : memory_new(plan->process_count, sizeof(PlainStep *));
        steps[p] = memory_new(process->step_count, sizeof(PlainStep));
        for (uint32_t s = 0; s < process->step_count; s++)
            steps[p][s] = plain_step(plan, p, &process->steps[s], native);
    }
    return steps;
}

void plain_steps_free(PlainStep **steps, const Plan *plan) {
    for (uint32_t p = 0; steps && p < plan->process_count; p++)
        free(steps[p]);
    free(steps);
}

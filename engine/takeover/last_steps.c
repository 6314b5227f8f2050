#include "engine/takeover/last_steps.h"

#include <inttypes.h>

#include "model/formula/drafts.h"

typedef struct {
    Time from, to; /* `from` is TIME_NONE before the first tick */
} StepTimes;

/* The step that began before `now`. */
static StepTimes step_under_way(const Plan *plan, const Process *process, Time now) {
    const Clock *clock = &plan->clocks[process->clock];
    int64_t next = time_first_tick(clock->from, clock->period, now);
    return (StepTimes){next ? time_add(clock->from, clock->period, next - 1) : TIME_NONE,
                       MIN(time_add(clock->from, clock->period, next), MIN(clock->to, plan->end))};
}

static bool refuse(const Replay *old, const Process *process, StepTimes was, Time end) {
    char from[TIME_TEXT_SIZE], to[TIME_TEXT_SIZE], other[TIME_TEXT_SIZE];
    return !host_fail(
        old->host, SITU_BAD_INPUT,
        "%s:%" PRIu32 ": '%s' worked out its last step for a 'dt' from %s to %s, but the changed model "
        "ends that step at %s\n"
        "  %s; or say 'as_written: true' on the process",
        process->where.file, process->where.line, process->path, time_format(was.from, from), time_format(was.to, to),
        time_format(end, other),
        was.to == old->plan->end
            ? "move 'end' alone, with --until, and change the rest afterwards, or use 'situ run'"
            : "stop where the old step ends, with --until, and let the new clock begin there, with 'from'");
}

bool last_steps_find_branching(const Replay *old, const Model *new_model, const Changes *changes, bool only_moves_end,
                               Time *time) {
    Time now = *time = old->stored.reached, earliest = old->stored.parent ? old->stored.branched : old->plan->start;
    for (uint32_t id = 0; id < new_model->plan.process_count; id++) {
        uint32_t former = changes_formers(changes)[id];
        const Process *process = &new_model->plan.processes[id],
                      *was = former == NO_ID ? NULL : &old->plan->processes[former];
        if (!was || was->trigger != TRIGGER_EVERY || !was->steps->reads_dt || now > was->to)
            continue;
        StepTimes step = step_under_way(old->plan, was, now);
        Time end = step_under_way(&new_model->plan, process, now).to;
        if (step.from < old->plan->start || MAX(step.to, now) == MAX(end, now))
            continue;
        if (only_moves_end && step.from >= earliest)
            *time = MIN(*time, step.from);
        else if (!node_as_written(job_at(new_model, id)->spec))
            return refuse(old, process, step, end);
    }
    return true;
}

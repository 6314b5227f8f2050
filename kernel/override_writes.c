/* Exchanging what a producer has written for its override. */
#include "kernel/override_covers.h"
#include "kernel/schedule/calendar.h"

/* When the value that an override writes now lapses. */
Time cover_lapse(const Run *run, const RunOverride *item) {
    const Resource *resource = &run->plan->resources[item->resource];
    Time now = run->machine.now, own = run->machine.cells[item->resource].until;
    if (resource->supply != SUPPLY_LASTING)
        return own > now && own > item->until                     ? own
               : item->until != TIME_NONE && resource->answerable ? item->until
                                                                  : TIME_NEVER;
    if (item->until != TIME_NONE)
        return resource->details->lasts.micros == 1 ? now + 1 : item->until;
    return resource->producers.count || resource->details->ask
               ? answer_lapse(run, &(Answer){now, item->resource, .value = 0})
               : TIME_NEVER;
}

void cover_put(Run *run, uint32_t id, double value, Time until, Origin origin) {
    if (run->plan->resources[id].supply == SUPPLY_SHARED)
        service_write_shared(&run->machine, (Operand){.index = id}, &value);
    else
        resource_put(run, id, value, until, origin);
}

void cover_keep_beneath(Cover *cover, const Cell *cell) {
    cover->beneath = (Beneath){cover->has_timed, cell->value, cell->until};
}

static const Step *running_step(const Run *run) { return &run->plan->processes[run->machine.process].steps[run->step]; }

bool activation_excuse(Activation *activation, uint32_t output) {
    Run *run = activation->run;
    const Step *step = run && run->overrides ? running_step(run) : NULL;
    if (!step || output >= step->outputs.count || !override_at(run, step->outputs.items[output], run->machine.now))
        return false;
    const Port *port = &step->executor->outputs[output];
    activation->out[output] = isfinite(port->low) && isfinite(port->high) ? port->low / 2 + port->high / 2
                              : isfinite(port->low)                       ? port->low + fmax(1, fabs(port->low))
                              : isfinite(port->high)                      ? port->high - fmax(1, fabs(port->high))
                                                                          : 0;
    return cover_of(run, step->outputs.items[output])->is_excused = true;
}

/* A formula or a rule set that has no result is no fault if all its outputs are overridden. */
static bool forgive(Run *run, const Step *step) {
    Trigger trigger = run->plan->processes[run->machine.process].trigger;
    bool has_rules = step->executor && step->executor->rule_count;
    if (run->failure || run->stopped == OUTCOME_NEED || (run->stopped == OUTCOME_FAIL && step->type && !has_rules) ||
        step->module || trigger == TRIGGER_WAIT || trigger == TRIGGER_TRACK || !step->outputs.count)
        return false;
    for (uint32_t i = 0; i < step->outputs.count; i++)
        if (!override_at(run, step->outputs.items[i], run->machine.now))
            return false;
    run->stopped = OUTCOME_DONE;
    run_set_cause(run, NULL);
    const Shape *shape = step->program.shape;
    for (const Instruction *at = shape->instructions; at < shape->instructions + shape->count; at++)
        if (at->operation == OP_SERVICE && at->c == SERVICE_RESTART)
            run->machine.services[SERVICE_RESTART](&run->machine, step->program.operands[at->operand], &(double){0});
    run->machine.last_run[run->machine.process] = run->machine.now;
    for (uint32_t i = 0; i < step->outputs.count; i++) {
        const RunOverride *item = override_at(run, step->outputs.items[i], run->machine.now);
        cover_put(run, item->resource, item->value, cover_lapse(run, item), ORIGIN_ANSWER);
    }
    return true;
}

bool overrides_end_step(Run *run, bool done) {
    const Step *step = running_step(run);
    for (uint32_t i = 0; i < step->outputs.count; i++) {
        uint32_t id = step->outputs.items[i];
        const RunOverride *item = override_at(run, id, run->machine.now);
        if (!item)
            continue;
        Cover *cover = cover_of(run, id);
        Cell *cell = &run->machine.cells[id];
        bool always_writes =
            i + step->also_count < step->outputs.count && run->plan->resources[id].supply != SUPPLY_LASTING;
        if (done && (always_writes || cell->value != item->value || run->resources[id].origin == ORIGIN_PROCESS)) {
            if (!cover->is_excused)
                cover_keep_beneath(cover, cell);
            cell->value = item->value;
            run->resources[id].origin = ORIGIN_ANSWER;
        }
        cover->is_excused = false;
    }
    return done || forgive(run, step);
}

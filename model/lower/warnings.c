#include "model/lower/warnings.h"

#include "model/lower/cycles.h"
#include "model/lower/reads.h"

static void warn_of_idleness(Model *model, const ProcessDraft *job) {
    const Clock *clock = job->process->trigger == TRIGGER_AT && !job->bad ? clock_at(model, job->process->clock) : NULL;
    for (uint32_t i = 0; clock && i < clock->time_count; i++)
        if (clock->times[i] >= model->plan.start && clock->times[i] < model->plan.end)
            return;
    if (clock && !model->lowering->time_is_bad)
        diagnostics_warning(model->diagnostics, job->process->where,
                            "'%s' never runs: none of its times lies in the run, which stops short of 'end'",
                            job->process->path);
}

/* Whether a value takes the place of the `initial` at `start`. */
static bool resource_is_written_at_start(const Model *model, const Resource *resource) {
    for (uint32_t i = 0; resource->supply == SUPPLY_TIMED && i < resource->producers.count; i++) {
        const ProcessDraft *job = job_at(model, resource->producers.items[i]);
        if (job->process->steps->also_count == 0 && process_is_surely_due(model, job->process, model->plan.start))
            return true;
    }
    return resource->supply == SUPPLY_LASTING;
}

/* A delay that is drawn has no rhythm to lose. */
static void check_early_wait(Model *model, const ProcessDraft *job) {
    if (job->process->trigger != TRIGGER_WAIT || job->process->from >= model->plan.start ||
        job->process->to <= model->plan.start || node_as_written(job->spec) || job_has(job, OP_SERVICE, SERVICE_DRAW))
        return;
    diagnostics_error(
        model->diagnostics, node_get(job->spec, "from")->where,
        "no delay is worked out before 'start', so '%s' would first run then, out of step with its 'from'",
        job->process->path);
    diagnostics_hint(model->diagnostics,
                     "'every' keeps the rhythm of an earlier 'from'; to count from 'start', add 'as_written: true'");
}

static void check_setting(Model *model, const Variable *variable) {
    const Resource *resource = resource_at(model, variable->id);
    const Member *member = variable->member;
    if ((!member->setting && !member->parameter) || resource->lagged || resource->trails.count ||
        node_as_written(variable->member->spec) || !resource_is_written_at_start(model, resource))
        return;
    diagnostics_error(model->diagnostics,
                      member->setting ? member->setting->where
                                      : (Location){.file = arena_printf(model->arena, "parameter %s", variable->path)},
                      "this sets only the 'initial' of '%s', which nothing reads: process '%s' gives its values",
                      resource->path, job_at(model, resource->producers.items[0])->process->path);
    diagnostics_hint(model->diagnostics,
                     "set a constant that the process reads, or give the resource 'as_written: true'");
}

void schedules_check(Model *model) {
    for (uint32_t id = 0; id < model->lowering->jobs->len; id++)
        check_early_wait(model, job_at(model, id));
    for (uint32_t id = 0; id < model->plan.named_count; id++)
        check_setting(model, g_ptr_array_index(model->lowering->variables, id));
}

static void warn_of_empty_tracks(Model *model) {
    g_autofree bool *spawned = g_new0(bool, model->plan.process_count + 1);
    for (const Process *process = model->plan.processes; process < model->plan.processes + model->plan.process_count;
         process++)
        for (uint32_t s = 0; s < process->step_count; s++)
            if (process->steps[s].spawn != NO_ID)
                spawned[process->steps[s].spawn] |= &model->plan.processes[process->steps[s].spawn] != process;
    for (uint32_t id = 0; id < model->plan.process_count; id++) {
        const ProcessDraft *job = job_at(model, id);
        const Node *initiators = node_get(job->spec, "initiators");
        if (initiators && g_strcmp0(initiators->text, "0") == 0 && !spawned[id])
            diagnostics_warning(model->diagnostics, initiators->where,
                                "'%s' never runs: it has no initiators, and no other track spawns it",
                                job->process->path);
    }
}

void warnings_check(Model *model) {
    if (!diagnostics_error_count(model->diagnostics))
        warn_of_empty_tracks(model);
    for (uint32_t id = 0; id < model->plan.process_count; id++)
        warn_of_idleness(model, job_at(model, id));
    /* After an error, a producer may be missing only because it could not be read. */
    for (uint32_t id = 0; !diagnostics_error_count(model->diagnostics) && id < model->plan.named_count; id++) {
        const Resource *resource = resource_at(model, id);
        if (resource->supply == SUPPLY_LASTING && !resource->details->series && !resource->producers.count &&
            !resource->details->ask) {
            diagnostics_warning(model->diagnostics, resource->where,
                                "nothing gives '%s' a value, so it will be asked for", resource->path);
            diagnostics_hint(model->diagnostics,
                             "give it a 'value', 'formula' or 'data', or an 'ask' if that is meant");
        }
    }
}

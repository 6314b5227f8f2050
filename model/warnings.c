/* Models that load, but whose parts probably do not fit together as was meant. */
#include "model/steps.h"

Duration job_period(const Model *model, const Job *job) {
    return job->process.trigger == TRIGGER_EVERY && !job->bad ? clock_at(model, job->process.clock)->period
                                                              : (Duration){0};
}

/* How often the resource changes, or zero if that is not regular. */
static Duration pace_of(const Model *model, const Resource *resource) {
    if (resource->series)
        return resource->series->count > 1 &&
                       resource->series->times[1] <= series_lapse(resource->series, resource->series->times[0])
                   ? resource->lasts
                   : (Duration){0};
    if (resource->supply != SUPPLY_TIMED || resource->producers.count != 1)
        return (Duration){0};
    return job_period(model, job_at(model, resource->producers.items[0]));
}

/* What is made on demand shows its own inputs at the same instant, so they are sampled too. */
static void warn_of_sampling(Model *model, const Job *job, Ids needs, int *budget) {
    Duration period = job_period(model, job);
    for (uint32_t i = 0; duration_mean_micros(period) && i < needs.count; i++) {
        const Resource *input = resource_at(model, needs.items[i]);
        if (input->supply == SUPPLY_LASTING && !input->series && input->producers.count && --*budget > 0)
            warn_of_sampling(model, job, job_at(model, input->producers.items[0])->process.steps->needs, budget);
        Duration pace = pace_of(model, input);
        if (input->type->kind == VALUE_DATE || !duration_mean_micros(pace) ||
            duration_mean_micros(pace) >= duration_mean_micros(period))
            continue;
        char slow[TIME_TEXT_SIZE], fast[TIME_TEXT_SIZE];
        diagnostics_warning(model->diagnostics, job->process.where,
                            "'%s' runs every %s, so it sees only samples of '%s', which changes every %s",
                            job->process.path, duration_format(period, slow), input->path, duration_format(pace, fast));
        diagnostics_hint(model->diagnostics, "read it through a window such as %s, or give both one clock",
                         input->type->kind == VALUE_NUMBER ? "mean() or total()" : "share()");
    }
}

static void warn_of_idleness(Model *model, const Job *job) {
    const Clock *clock = job->process.trigger == TRIGGER_AT && !job->bad ? clock_at(model, job->process.clock) : NULL;
    for (uint32_t i = 0; clock && i < clock->time_count; i++)
        if (clock->times[i] >= model->plan.start && clock->times[i] < model->plan.end)
            return;
    if (clock && !model->lowering->time_is_bad)
        diagnostics_warning(model->diagnostics, job->process.where,
                            "'%s' never runs: none of its times lies in the run, which stops short of 'end'",
                            job->process.path);
}

bool resource_is_written_at_start(const Model *model, const Resource *resource) {
    for (uint32_t i = 0; resource->supply == SUPPLY_TIMED && i < resource->producers.count; i++) {
        const Job *job = job_at(model, resource->producers.items[i]);
        if (job->process.steps->also_count == 0 && process_is_surely_due(model, &job->process, model->plan.start))
            return true;
    }
    return resource->supply == SUPPLY_LASTING;
}

static void warn_of_early_wait(Model *model, const Job *job) {
    if (job->process.trigger != TRIGGER_WAIT || job->process.from >= model->plan.start || job->bad ||
        model->lowering->time_is_bad)
        return;
    diagnostics_warning(model->diagnostics, node_get(job->spec, "from")->where,
                        "no delay is worked out before 'start', so '%s' first runs then and counts from there",
                        job->process.path);
    diagnostics_hint(model->diagnostics, "'every' keeps the rhythm of an earlier 'from'");
}

static void warn_of_setting(Model *model, const Variable *variable) {
    const Resource *resource = resource_at(model, variable->id);
    if (!variable->member->setting || resource->lagged || resource->trails.count ||
        !resource_is_written_at_start(model, resource))
        return;
    diagnostics_warning(model->diagnostics, variable->member->setting->where,
                        "this sets only the 'initial' of '%s', which nothing reads: process '%s' gives its values",
                        resource->path, job_at(model, resource->producers.items[0])->process.path);
    diagnostics_hint(model->diagnostics, "set a constant that the process reads");
}

static void warn_of_empty_tracks(Model *model) {
    g_autofree bool *spawned = g_new0(bool, model->plan.process_count + 1);
    for (const Process *process = model->plan.processes; process < model->plan.processes + model->plan.process_count;
         process++)
        for (uint32_t s = 0; s < process->step_count; s++)
            if (process->steps[s].spawn != NO_ID)
                spawned[process->steps[s].spawn] |= &model->plan.processes[process->steps[s].spawn] != process;
    for (uint32_t id = 0; id < model->plan.process_count; id++) {
        const Job *job = job_at(model, id);
        const Node *initiators = node_get(job->spec, "initiators");
        if (initiators && g_strcmp0(initiators->text, "0") == 0 && !spawned[id])
            diagnostics_warning(model->diagnostics, initiators->where,
                                "'%s' never runs: it has no initiators, and no other track spawns it",
                                job->process.path);
    }
}

void warnings_check(Model *model) {
    if (!diagnostics_error_count(model->diagnostics))
        warn_of_empty_tracks(model);
    for (uint32_t id = 0; id < model->plan.process_count; id++) {
        const Job *job = job_at(model, id);
        if (job->process.trigger == TRIGGER_EVERY)
            warn_of_sampling(model, job, job->process.steps->needs, &(int){MOST_LOOKS_UPSTREAM});
        warn_of_idleness(model, job);
        warn_of_early_wait(model, job);
    }
    /* After an error, a producer may be missing only because it could not be read. */
    for (uint32_t id = 0; !diagnostics_error_count(model->diagnostics) && id < model->plan.named_count; id++) {
        const Resource *resource = resource_at(model, id);
        warn_of_setting(model, g_ptr_array_index(model->lowering->variables, id));
        if (resource->supply == SUPPLY_LASTING && !resource->series && !resource->producers.count && !resource->ask) {
            diagnostics_warning(model->diagnostics, resource->where,
                                "nothing gives '%s' a value, so it will be asked for", resource->path);
            diagnostics_hint(model->diagnostics,
                             "give it a 'value', 'formula' or 'data', or an 'ask' if that is meant");
        }
    }
}

/* The stages of loading, in order. */

#include "model/load.h"

#include "kernel/draws.h"
#include "model/data/raster.h"
#include "model/data/resample.h"
#include "model/data/table_file.h"
#include "model/formula/constants.h"
#include "model/formula/decay.h"
#include "model/formula/emitter.h"
#include "model/formula/functions.h"
#include "model/formula/object_steps.h"
#include "model/formula/root_keys.h"
#include "model/lower/calendar_lags.h"
#include "model/lower/charts.h"
#include "model/lower/correlations.h"
#include "model/lower/criteria.h"
#include "model/lower/cycles.h"
#include "model/lower/inheritance.h"
#include "model/lower/initials.h"
#include "model/lower/methods.h"
#include "model/lower/observations.h"
#include "model/lower/processes.h"
#include "model/lower/rates.h"
#include "model/lower/recording.h"
#include "model/lower/resources.h"
#include "model/lower/sampling.h"
#include "model/lower/solved_flows.h"
#include "model/lower/steps.h"
#include "model/lower/systems.h"
#include "model/lower/transits.h"
#include "model/lower/vary.h"
#include "model/lower/warnings.h"
#include "model/lower/watchers.h"
#include "model/lower/water_parts.h"
#include "model/parameters.h"
#include "model/tree/tree.h"

static void seal(Model *model) {
    Lowering *lowering = model->lowering;
    Plan *plan = &model->plan;
    const Process *processes = lowering->processes;
    for (uint32_t id = 0; lowering->trails->len && id < lowering->jobs->len; id++)
        for (uint32_t s = 0; s < processes[id].step_count; s++)
            program_note_writes(model, (Program *)&processes[id].steps[s].program);
    plan->processes = processes;
    plan->process_count = lowering->jobs->len;
    plan->resources = (Resource *)(void *)lowering->resources->data;
    plan->resource_count = lowering->resources->len;
    plan->clocks = (Clock *)(void *)lowering->clocks->data;
    plan->clock_count = lowering->clocks->len;
    plan->conditions = (Condition *)(void *)lowering->conditions->data;
    plan->condition_count = lowering->conditions->len;
    plan->trails = (Trail *)(void *)lowering->trails->data;
    plan->trail_count = lowering->trails->len;
    plan->relays = (Ids *)(void *)lowering->relays->data;
    plan->relay_count = lowering->relays->len;
    plan->shapes = (const Shape *const *)lowering->shapes->pdata;
    plan->shape_count = lowering->shapes->len;
    lowering->sealed = true;
}

static void read_unused_tables(Model *model) {
    for (uint32_t i = 0; i < model->tree.objects.count; i++) {
        TreeObject *object = model->tree.objects.items[i];
        for (uint32_t table = 0; table < object->tables.count; table++)
            table_of(model, object, &object->tables.items[table]);
        for (uint32_t raster = 0; raster < object->rasters.count; raster++)
            raster_of(model, object, &object->rasters.items[raster]);
    }
}

static void lower(Model *model, size_t earlier_errors) {
    if (!water_parts_prepare(model))
        return;
    resources_list(model);
    processes_declare(model);
    for (const ExecutorType *const *type = model->executor_types; *type; type++)
        if ((*type)->declare_outputs)
            (*type)->declare_outputs(model);
    root_read_seed(model, model->tree.objects.items[0]);
    root_read_time(model, model->tree.objects.items[0]);
    object_steps_read(model);
    processes_schedule(model);
    resources_supply(model);
    resample_all(model);
    resources_record(model);
    observations_read(model);
    charts_read(model);
    methods_read(model);
    decay_read_constants(model);
    steps_compile(model);
    if (diagnostics_error_count(model->diagnostics) == earlier_errors)
        water_parts_finish(model);
    initials_compile(model);
    correlations_compile(model);
    criteria_compile(model);
    charts_finish(model);
    vary_check(model);
    inheritance_check(model);
    if (model->options.thorough)
        read_unused_tables(model);
    if (diagnostics_error_count(model->diagnostics) == earlier_errors) {
        initials_order(model);
        transits_connect(model);
        calendar_lags_check(model);
        schedules_check(model);
        g_autoptr(GArray) samples = solved_flows_check(model);
        sampling_resolve(model);
        transits_fit_stages(model);
        watchers_connect(model);
        sampling_watch_lapses(model);
        rates_connect(model);
        systems_build(model, samples);
    }
    seal(model);
    cycles_check(model);
    warnings_check(model);
    if (model->parameter_count && diagnostics_error_count(model->diagnostics) == earlier_errors)
        parameters_finish(model);
    table_files_release(model);
}

/* NULL if there is not even a tree. */
static Model *load_stages(const LoadOptions *options, const ExecutorType *const *types, Archive *archive,
                          Diagnostics *diagnostics, bool whole) {
    size_t earlier_errors = diagnostics_error_count(diagnostics);
    Model *model = model_new(options, types, archive, diagnostics);
    model->lowering = lowering_new(model->arena, &BUILTINS);
    if (!tree_build(model, &(TreeFormulas){constant_integer, resource_stated_unit})) {
        model_free(model);
        return NULL;
    }
    if (whole)
        lower(model, earlier_errors);
    return model;
}

static Model *load(const LoadOptions *options, const ExecutorType *const *types, Archive *archive,
                   Diagnostics *diagnostics, bool whole) {
    size_t earlier_errors = diagnostics_error_count(diagnostics);
    Model *model = load_stages(options, types, archive, diagnostics, whole);
    if (!model || diagnostics_error_count(diagnostics) == earlier_errors)
        return model;
    model_free(model);
    return NULL;
}

Model *model_load_partly(const LoadOptions *options, const ExecutorType *const *types, Archive *archive,
                         Diagnostics *diagnostics) {
    return load_stages(options, types, archive, diagnostics, true);
}

Model *model_load(const LoadOptions *options, const ExecutorType *const *types, Archive *archive,
                  Diagnostics *diagnostics) {
    Model *model = load(options, types, archive, diagnostics, true);
    if (!model || !model->plan.correlations || !model->is_shaped_by_draws || options->draw_count)
        return model;
    /* Only a whole model tells its correlations, and by then the constants that shape it have been drawn without. */
    const Plan *plan = &model->plan;
    g_autofree double *uniforms = draws_correlated(plan, plan->seed, options->replicate);
    g_autofree HandedDraw *draws = model_hand_draws(model, uniforms);
    LoadOptions again = *options;
    again.draws = draws;
    again.draw_count = plan->draw_count;
    Model *correlated = load(&again, types, archive, diagnostics, true);
    model_free(model);
    if (correlated) {
        correlated->options = *options;
        correlated->plan.uniforms = NULL;
    }
    return correlated;
}

HandedDraw *model_hand_draws(const Model *model, const double *uniforms) {
    const Plan *plan = &model->plan;
    HandedDraw *draws = g_new(HandedDraw, plan->draw_count);
    for (uint32_t i = 0; i < plan->draw_count; i++)
        draws[i] = (HandedDraw){plan->resources[plan->draws[i].resource].path, plan->draws[i].site, uniforms[i]};
    return draws;
}

Model *model_load_tree(const LoadOptions *options, const ExecutorType *const *types, Archive *archive,
                       Diagnostics *diagnostics) {
    return load(options, types, archive, diagnostics, false);
}

uint32_t model_find_resource(const Model *model, const char *path) {
    g_auto(GStrv) names = g_strsplit(path, ".", -1);
    guint count = g_strv_length(names);
    TreeObject *root = model->tree.objects.items[0];
    model_lock(model);
    const Variable *variable =
        count ? names_find((Model *)model, root, (const char *const *)names, count).variable : NULL;
    model_unlock(model);
    return variable ? variable->target->id : NO_ID;
}

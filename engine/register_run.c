#include "engine/register_run.h"

#include "base/observed.h"
#include "base/version.h"
#include "engine/describe_structures.h"

static void record_only_observed(StoredModel *model) {
    for (uint32_t i = 0; i < model->resource_count; i++)
        model->resources[i].recorded = false;
    for (uint32_t i = 0; i < model->observation_count; i++)
        model->resources[model->observations[i].resource].recorded = true;
}

static int64_t add_model(Store *store, const Model *model, bool has_series) {
    Arena *arena = arena_new();
    StoredModel described = has_series ? outline_structures(model, arena) : describe_structures(model, arena);
    if (!has_series)
        record_only_observed(&described);
    int64_t number = store_add_description(store, &described);
    arena_free(arena);
    return number;
}

static bool add_run(Store *store, const Model *model, bool has_series, StoredRun *run) {
    static const char *const nothing[] = {"none", NULL};
    const LoadOptions *options = &model->options;
    g_autofree char *build = version_build_id();
    *run = (StoredRun){
        .state = STATE_RUNNING,
        .reached = model->plan.start,
        .seed = options->has_seed ? options->seed : model->plan.seed,
        .replicate = options->replicate,
        .settings = options->settings,
        .choices = options->choices,
        .record = has_series ? options->record : nothing,
        .changed = options->changed,
        .file = options->file,
        .directory = archive_directory(model->archive),
        .origin = relocation_origin(archive_relocation(model->archive)),
        .version = SITU_VERSION,
        .build = g_intern_string(build),
    };
    store_begin(store);
    run->model = add_model(store, model, has_series);
    run->archive = store_add_archive(store, model->archive);
    return store_commit(store);
}

bool register_run(Store *store, const Model *model, StoredRun *run) { return add_run(store, model, true, run); }

bool register_later_replicate(Store *store, const Model *model, StoredRun *run) {
    return add_run(store, model, model->options.record != NULL, run);
}

void register_run_warnings(Store *store, int64_t run, const Diagnostics *diagnostics) {
    g_autofree char *text = g_strchomp(diagnostics_render(diagnostics, false));
    if (*text)
        store_add_log(store, run, (LogEntry){.kind = LOG_WARNING, .time = TIME_NONE, .text = text});
}

static const Unit *parse_unit(Units *units, const char *text) {
    g_autofree char *why = NULL;
    return unit_parse(units, text, &why);
}

static bool convert(void *context, const char *from, const char *to, Conversion *conversion) {
    const Unit *old = parse_unit(context, from), *new = parse_unit(context, to);
    if (!old || !new || !unit_same_dimension(old, new))
        return false;
    *conversion = unit_conversion(old, new);
    return true;
}

UnitConverter describe_units(Model *model) { return (UnitConverter){model->units, convert}; }

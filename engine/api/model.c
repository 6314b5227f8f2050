/* Loads models for callers of the library. */
#include "engine/api/model.h"

#include "engine/api/outline.h"
#include "engine/api/supervised.h"

/* Takes the arena, in which the options live, and the archive. The caller reports the diagnostics. */
static situ_model *load(Call *call, situ_context *context, Arena *arena, Archive *archive, LoadOptions options) {
    situ_model *model = ARENA_NEW(arena, situ_model, 1);
    *model = (situ_model){.references = 1, .context = context_share(context), .arena = arena};
    model->loaded = loading_load(&call->host, archive, options);
    return model;
}

static situ_model *keep_if_loaded(situ_model *model) {
    if (model->loaded.model)
        return model;
    situ_model_free(model);
    return NULL;
}

static situ_model *load_first(Call *call, situ_context *context, const char *file, const situ_load_options *given) {
    situ_load_options own;
    if (!call_requires(call, context, "context") || !call_requires(call, file, "file") ||
        !call_options(call, &own, sizeof own, given) || !call_takes_seed(call, own.has_seed, own.seed))
        return NULL;
    Archive *archive = call_archive(call, own.texts, own.text_count);
    if (!archive)
        return NULL;
    Arena *arena = arena_new();
    LoadOptions options = {.file = arena_string(arena, file),
                           .settings = call_copy_list(arena, own.settings),
                           .choices = call_copy_list(arena, own.choices),
                           .record = call_copy_list(arena, own.record),
                           .parameters = call_copy_list(arena, own.parameters),
                           .has_seed = own.has_seed,
                           .seed = own.seed};
    situ_model *model = load(call, context, arena, archive, options);
    host_report(&call->host, model->loaded.diagnostics);
    return keep_if_loaded(model);
}

situ_status situ_model_load(situ_context *context, const char *file, const situ_load_options *options,
                            situ_model **model) {
    if (!model)
        return call_refuse_null("model");
    Call call;
    call_begin(&call, context);
    *model = load_first(&call, context, file, options);
    return call_end(&call, *model ? SITU_OK : SITU_BAD_INPUT);
}

static const char *const *join_lists(Arena *arena, const char *const *first, const char *const *second) {
    GPtrArray *joined = arena_pointers(arena);
    for (; first && *first; first++)
        g_ptr_array_add(joined, arena_string(arena, *first));
    for (; second && *second; second++)
        g_ptr_array_add(joined, arena_string(arena, *second));
    g_ptr_array_add(joined, NULL);
    return joined->len > 1 ? (const char *const *)joined->pdata : NULL;
}

situ_model *api_model_reload(Call *call, const situ_model *model, Variant variant) {
    Model *first = model->loaded.model;
    Arena *arena = arena_new();
    LoadOptions options = {.file = arena_string(arena, first->options.file),
                           .settings = join_lists(arena, first->options.settings, variant.settings),
                           .choices = call_copy_list(arena, first->options.choices),
                           .record = call_copy_list(arena, first->options.record),
                           .has_seed = true,
                           .seed = variant.seed,
                           .replicate = variant.replicate};
    model_lock(first);
    Archive *archive = archive_copy(first->archive);
    size_t known_warnings = diagnostics_warning_count(model->loaded.diagnostics);
    model_unlock(first);
    situ_model *again = load(call, model->context, arena, archive, options);
    /* The caller has had the model's own warnings, and a search would repeat them at every trial. */
    if (!again->loaded.model || diagnostics_warning_count(again->loaded.diagnostics) != known_warnings)
        host_report(&call->host, again->loaded.diagnostics);
    return keep_if_loaded(again);
}

const Plan *supervised_plan(const situ_model *model) { return &model->loaded.model->plan; }

situ_model *api_model_share(const situ_model *model) {
    situ_model *shared = (situ_model *)model;
    shared->references++;
    return shared;
}

void situ_model_free(situ_model *model) {
    if (!model || --model->references > 0)
        return;
    loading_free(&model->loaded);
    situ_context_free(model->context);
    arena_free(model->arena);
}

static const situ_outline *make_outline(const Model *model, Arena *arena) {
    situ_outline *outline = outline_of_plan(model_whole_plan(model), arena);
    const situ_parameter **parameters = ARENA_NEW(arena, const situ_parameter *, model->parameter_count);
    for (uint32_t i = 0; i < model->parameter_count; i++) {
        const Parameter *own = &model->parameters[i];
        situ_parameter parameter = {outline->resources[own->resource], own->value, own->shapes != NULL};
        parameters[i] = arena_copy(arena, &parameter, sizeof parameter);
    }
    outline->parameters = parameters;
    outline->parameter_count = model->parameter_count;
    return outline;
}

const situ_outline *situ_model_outline(const situ_model *model) {
    if (!model)
        return NULL;
    if (model->outline)
        return model->outline;
    model_lock(model->loaded.model);
    if (!model->outline)
        ((situ_model *)model)->outline = make_outline(model->loaded.model, model->arena);
    model_unlock(model->loaded.model);
    return model->outline;
}

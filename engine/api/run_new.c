/* Starts a run: chooses the model that can serve its settings, reads its answers, and gives it a session. */
#include <math.h>

#include "engine/answers.h"
#include "engine/api/run.h"
#include "engine/overrides.h"
#include "model/parameters.h"

/* All that the run sets, as PATH=VALUE, to g_strfreev(). The settings come last, and so count over the values. */
static char **list_settings(const situ_run *run, const Model *model) {
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    for (uint32_t i = 0; run->values && i < model->parameter_count; i++) {
        g_autofree char *setting = parameter_setting(model, i, run->values[i]);
        g_strv_builder_add(all, setting);
    }
    if (run->settings)
        g_strv_builder_addv(all, (const char **)run->settings);
    return g_strv_builder_end(all);
}

static char **list_parameter_settings(void *context) {
    const situ_run *run = context;
    return list_settings(run, run->model->loaded.model);
}

/* False after saying what is wrong. A NaN from a search must not pass for a parameter that is not set. */
static bool take_values(situ_run *run, const Model *model, const situ_run_options *options) {
    const EngineHost *host = &run->call.host;
    if (!options->value_count)
        return true;
    if (options->value_count != model->parameter_count)
        return !host_fail(host, SITU_BAD_INPUT, "'value_count' is %zu, but the model was loaded with %u parameter%s",
                          options->value_count, model->parameter_count, model->parameter_count == 1 ? "" : "s");
    if (!call_requires(&run->call, options->values, "values"))
        return false;
    for (uint32_t i = 0; i < model->parameter_count; i++)
        if (!isfinite(options->values[i]))
            return !host_fail(host, SITU_BAD_INPUT, "the value for the parameter '%s' must be a finite number, not %g",
                              model->parameters[i].path, options->values[i]);
    run->values = arena_copy(run->arena, options->values, options->value_count * sizeof(double));
    return true;
}

/* False if what the run sets needs a load of its own. */
static bool derive(situ_run *run, const Model *model) {
    if (!run->values && !run->settings)
        return true;
    double *values = ARENA_NEW(run->arena, double, model->parameter_count);
    for (uint32_t i = 0; i < model->parameter_count; i++)
        values[i] = run->values ? run->values[i] : NAN;
    for (const char *const *setting = run->settings; setting && *setting; setting++)
        if (!parameter_read(model, *setting, values))
            return false;
    double *derived = parameters_derive(model, values);
    run->derived = derived ? arena_own(run->arena, derived, g_free) : NULL;
    return derived != NULL;
}

/* The model itself where it can serve, and otherwise a reload. NULL after saying why not. */
static situ_model *choose_model(situ_run *run, const situ_model *given, const situ_run_options *options,
                                uint64_t seed) {
    const Model *model = given->loaded.model;
    if (!take_values(run, model, options))
        return NULL;
    run->settings = call_copy_list(run->arena, options->settings);
    bool draws_differ = seed != model->plan.seed || options->replicate != model->options.replicate;
    if (!(model->plan.bound_to_replicate && draws_differ) && derive(run, model))
        return api_model_share(given);
    g_auto(GStrv) settings = list_settings(run, model);
    return api_model_reload(&run->call, given, (Variant){(const char *const *)settings, seed, options->replicate});
}

static situ_status start(situ_run *run, const situ_model *given, const situ_run_options *given_options) {
    Call *call = &run->call;
    situ_run_options options;
    if (!given)
        return host_fail(&call->host, SITU_BAD_INPUT, "the argument 'model' is NULL");
    if (!call_options(call, &options, sizeof options, given_options) ||
        !call_takes_seed(call, options.has_seed, options.seed))
        return SITU_BAD_INPUT;
    uint64_t seed = options.has_seed ? options.seed : given->loaded.model->plan.seed;
    if (!(run->model = choose_model(run, given, &options, seed)))
        return SITU_BAD_INPUT;
    Model *model = run->model->loaded.model;
    g_autoptr(GArray) answers =
        answers_gather(&call->host, model, options.answer_files, options.answers, model->plan.start);
    GPtrArray *overrides = answers && options.overrides
                               ? overrides_gather(&call->host, model, options.overrides, model->plan.start)
                               : NULL;
    if (!answers || (options.overrides && !overrides))
        return SITU_BAD_INPUT;
    if (overrides)
        arena_own(run->arena, overrides, (GDestroyNotify)g_ptr_array_unref);
    RunSetup setup = {.model = model,
                      .overrides = overrides ? (const char *const *)overrides->pdata : NULL,
                      .parameters = run->derived,
                      .parameter_settings = run->derived ? list_parameter_settings : NULL,
                      .context = run,
                      .seed = seed,
                      .replicate = options.replicate,
                      .answers = (const Answer *)answers->data,
                      .answer_count = answers->len};
    if ((run->is_private = !options.store)) {
        Sink memory = memory_sink(&run->rows, model_whole_plan(model));
        run->session = session_start_in_memory(&call->host, &setup, &memory);
        return SITU_OK;
    }
    host_defer_interrupts(&call->host);
    situ_status status = api_run_open_store(run, options.store, STORE_CREATE);
    if (status == SITU_OK && !(run->session = session_start_in_store(&call->host, &setup, run->store)))
        return SITU_FAILED;
    return status;
}

situ_status situ_run_new(const situ_model *model, const situ_run_options *options, situ_run **run) {
    if (!run)
        return call_refuse_null("run");
    situ_run *made = api_run_begin(model ? model->context : NULL, false);
    return api_run_hand_over(made, start(made, model, options), run);
}

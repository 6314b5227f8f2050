/* A trial runs on its situation's model, through the parameters. Where its values shape the model, it gets a load of
 * its own. The last few of those are kept, since a search comes back to the same count or period with other values. */
#include "engine/trials/runner.h"

#include <math.h>

#include "engine/pause.h"
#include "engine/simulation.h"
#include "engine/trials/private.h"
#include "kernel/draws.h"
#include "model/load.h"
#include "model/parameters.h"

enum { MOST_RELOADS_KEPT = 4 };

/* A model that trials can run on. */
typedef struct {
    uint32_t situation;
    const Model *model;
    GArray *answers;
    Scorer *scorer;  /* NULL if the outputs have no losses */
    uint32_t *draws; /* for each of its draws, the place among the first model's, or NO_ID */
    /* These are NULL for a situation's own model. */
    Arena *arena;
    Loaded loaded;
    char **settings;
} TrialModel;

struct TrialRunner {
    const Trials *trials;
    const EngineHost *host;
    GQueue models;             /* of TrialModel, the last used first */
    const TrialModel *last;    /* whose processes the host knows */
    Simulation *simulation;    /* of the trial under way */
    GArray *values, *uniforms; /* for the parameters and the draws of the model at hand */
};

static void free_model(void *data) {
    TrialModel *own = data;
    g_clear_pointer(&own->answers, g_array_unref);
    scorer_free(own->scorer);
    loading_free(&own->loaded);
    g_clear_pointer(&own->arena, arena_free);
    g_strfreev(own->settings);
    g_free(own->draws);
    g_free(own);
}

TrialRunner *trial_runner_new(const Trials *trials, const EngineHost *host) {
    TrialRunner *runner = g_new(TrialRunner, 1);
    *runner = (TrialRunner){trials, host, G_QUEUE_INIT, .values = g_array_new(false, false, sizeof(double)),
                            .uniforms = g_array_new(false, false, sizeof(double))};
    return runner;
}

void trial_runner_free(TrialRunner *runner) {
    g_queue_clear_full(&runner->models, free_model);
    g_array_unref(runner->values);
    g_array_unref(runner->uniforms);
    g_free(runner);
}

static const TrialModel *keep(TrialRunner *runner, TrialModel *own) {
    const Plan *plan = &own->model->plan, *first = &runner->trials->space.model->plan;
    own->draws = g_new(uint32_t, plan->draw_count);
    for (uint32_t i = 0; i < plan->draw_count; i++) {
        uint32_t resource = plan_find_resource(first, plan->resources[plan->draws[i].resource].path);
        own->draws[i] = resource == NO_ID ? NO_ID : draws_find(first, resource, plan->draws[i].site);
    }
    own->answers = trials_answers(runner->trials, own->situation, own->model);
    if (own->model->observation_count && runner->trials->space.outputs.choice != OUTPUTS_CRITERIA)
        own->scorer = scorer_new(own->model, (const Answer *)(void *)own->answers->data, own->answers->len);
    if (runner->models.length > MOST_RELOADS_KEPT)
        free_model(g_queue_pop_tail(&runner->models));
    g_queue_push_head(&runner->models, own);
    runner->last = NULL;
    return own;
}

/* Whether the trial's values can run on this model, with `*derived` as the run's parameters. */
static bool derive(TrialRunner *runner, const Model *model, const Trial *trial, double **derived) {
    const TrialSpace *space = &runner->trials->space;
    const bool *has = space->situations[trial->situation].has_varied;
    double *values = (double *)(void *)g_array_set_size(runner->values, model->parameter_count)->data;
    for (uint32_t i = 0; i < model->parameter_count; i++)
        values[i] = NAN;
    for (uint32_t i = 0; trial->values && i < space->varied_count; i++)
        if (has[i])
            values[GPOINTER_TO_UINT(g_hash_table_lookup(model->parameter_places, space->varied[i].path)) - 1] =
                trial->values[i];
    *derived = model->parameter_count ? parameters_derive(model, values) : NULL;
    return *derived || !model->parameter_count;
}

static bool sets_all(const TrialRunner *runner, const Trial *trial) {
    const TrialSpace *space = &runner->trials->space;
    for (uint32_t i = 0; i < space->varied_count; i++)
        if (space->situations[trial->situation].has_varied[i] && (!trial->values || isnan(trial->values[i])))
            return false;
    return true;
}

static bool suits(TrialRunner *runner, const TrialModel *own, const Trial *trial, double **derived) {
    const Model *model = own->model;
    if (own->situation != trial->situation ||
        (model->plan.bound_to_replicate && trial->replicate != model->options.replicate) ||
        (model->is_shaped_by_draws && trial->uniforms) || model->options.draws)
        return false;
    if ((!own->settings || sets_all(runner, trial)) && derive(runner, model, trial, derived))
        return true;
    g_auto(GStrv) settings = own->settings ? trials_settings(runner->trials, trial->situation, trial->values) : NULL;
    return settings && g_strv_equal((const char *const *)settings, (const char *const *)own->settings);
}

/* NULL with a cause. */
static const TrialModel *reload(TrialRunner *runner, const Trial *trial, bool hands_draws, char **cause) {
    const Trials *trials = runner->trials;
    TrialModel *own = g_new(TrialModel, 1);
    *own = (TrialModel){trial->situation, .arena = arena_new(),
                        .settings = trials_settings(trials, trial->situation, trial->values)};
    LoadOptions options = trials_load_options(trials, trial->situation, (const char *const *)own->settings, own->arena);
    options.replicate = trial->replicate;
    if (hands_draws) {
        options.draws = arena_own(own->arena, model_hand_draws(trials->space.model, trial->uniforms), g_free);
        options.draw_count = trials->space.draw_count;
    }
    own->loaded = loading_load(runner->host, archive_copy(trials->archive), options);
    if ((own->model = own->loaded.model))
        return keep(runner, own);
    *cause = diagnostics_first_error(own->loaded.diagnostics);
    free_model(own);
    return NULL;
}

static const TrialModel *choose_model(TrialRunner *runner, const Trial *trial, double **derived, char **cause) {
    for (GList *link = runner->models.head; link; link = link->next) {
        if (suits(runner, link->data, trial, derived)) {
            g_queue_unlink(&runner->models, link);
            g_queue_push_head_link(&runner->models, link);
            return link->data;
        }
    }
    TrialModel shared = {trial->situation, .model = runner->trials->setups[trial->situation].model};
    if (shared.model && suits(runner, &shared, trial, derived))
        return keep(runner, g_memdup2(&shared, sizeof shared));
    bool hands_draws = trial->uniforms && runner->trials->space.model->is_shaped_by_draws;
    const TrialModel *own = reload(runner, trial, hands_draws, cause);
    return own && trial->uniforms && !hands_draws && own->model->is_shaped_by_draws ? reload(runner, trial, true, cause)
                                                                                    : own;
}

/* The trial's, in the order of this model's draws. */
static const double *arrange_uniforms(TrialRunner *runner, const TrialModel *own, const Trial *trial) {
    uint32_t count = own->model->plan.draw_count;
    if (!trial->uniforms || own->model->options.draws)
        return NULL;
    double *uniforms = (double *)(void *)g_array_set_size(runner->uniforms, count)->data;
    for (uint32_t i = 0; i < count; i++)
        uniforms[i] = own->draws[i] == NO_ID ? NAN : trial->uniforms[own->draws[i]];
    return uniforms;
}

static bool simulate(const TrialRunner *runner, Simulation *simulation, TrialExtras extras, double *numbers,
                     TrialEnd *end) {
    const TrialSpace *space = &runner->trials->space;
    RunStatus status;
    while ((status = simulation_advance(simulation, TIME_NEVER)) == RUN_YIELDED) {
        if (host_is_interrupted(runner->host))
            return false;
        end->asked_a_source |= journal_size(simulation->journal) > 0;
        g_bytes_unref(journal_take(simulation->journal, simulation->model->plan.start, run_time(simulation->run)));
    }
    Run *run = simulation->run;
    if (status == RUN_PAUSED)
        end->cause = pause_headline(&simulation->model->plan, run_pause(run));
    else if (status == RUN_FAILED)
        end->cause = g_strdup(run_failure(run));
    else
        end->cause = outputs_collect(&space->outputs, space->model, simulation->model, run, runner->last->scorer,
                                     extras, numbers);
    end->state = status == RUN_PAUSED ? TRIAL_PAUSED : end->cause ? TRIAL_FAILED : TRIAL_FINISHED;
    end->asked_a_source |= journal_size(simulation->journal) > 0;
    return !simulation_was_interrupted(simulation);
}

static void score_rows(void *context, Time now, const Row *rows, size_t count) {
    const TrialRunner *runner = context;
    rows = simulation_whole_rows(runner->simulation, rows, &count);
    scorer_settled(runner->last->scorer, now, rows, count);
}

static void name_processes(void *context) {
    TrialRunner *runner = context;
    if (runner->host->starting)
        runner->host->starting(runner->host->context, &runner->simulation->model->plan);
}

bool trial_runner_run(TrialRunner *runner, const Trial *trial, TrialExtras extras, double *numbers, TrialEnd *end) {
    const EngineHost *host = runner->host;
    g_autofree double *derived = NULL;
    *end = (TrialEnd){.state = TRIAL_FAILED};
    const TrialModel *own = choose_model(runner, trial, &derived, &end->cause);
    if (!own)
        return true;
    if ((own != runner->last || own->model->structure) && host->starting)
        host->starting(host->context, &own->model->plan);
    runner->last = own;
    RunOptions options = {.seed = runner->trials->space.seed,
                          .replicate = trial->replicate,
                          .answers = (const Answer *)(void *)own->answers->data,
                          .answer_count = own->answers->len,
                          .parameters = derived,
                          .later_runs = trial->later_runs / runner->trials->space.situation_count,
                          .uniforms = arrange_uniforms(runner, own, trial),
                          .host = {runner, own->scorer ? score_rows : NULL, .monitor = host->monitor}};
    if (own->scorer)
        scorer_restart(own->scorer);
    if (own->scorer && !own->model->structure) /* its rows are those of the whole plan already */
        options.host = (RunHost){own->scorer, scorer_settled, .monitor = host->monitor};
    Simulation *simulation = runner->simulation = simulation_new(own->model, &options, host->limits);
    simulation->changed = name_processes;
    bool has_ended = simulate(runner, simulation, extras, numbers, end);
    simulation_free(simulation);
    if (!has_ended)
        g_clear_pointer(&end->cause, g_free);
    return has_ended;
}

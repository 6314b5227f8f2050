#include "engine/trials/outputs.h"

#include <math.h>

static const char *loss_unit(const Observed *observed, Arena *arena) {
    const char *unit = observed_error_unit(observed);
    return observed->by == LOSS_SQUARES && isnan(observed->sd) && *unit ? arena_printf(arena, "(%s)^2", unit) : "";
}

TrialOutputs outputs_describe(const Model *model, OutputChoice choice, Arena *arena) {
    TrialOutput *items = ARENA_NEW(arena, TrialOutput, (size_t)model->criterion_count + model->observation_count);
    uint32_t count = 0, scores = choice == OUTPUTS_CRITERIA ? 0 : model->observation_count * SCORE_FIGURES;
    for (uint32_t i = 0; choice != OUTPUTS_FITTED && i < model->criterion_count; i++)
        items[count++] =
            (TrialOutput){OUTPUT_CRITERION, i, model->criteria[i].name, model->criteria[i].probe.type->unit};
    for (uint32_t i = 0; choice != OUTPUTS_CRITERIA && i < model->observation_count; i++)
        if (choice == OUTPUTS_ALL || model->observations[i].weight > 0)
            items[count++] =
                (TrialOutput){OUTPUT_LOSS, i, model->observations[i].name, loss_unit(&model->observations[i], arena)};
    return (TrialOutputs){
        items,
        choice,
        count,
        {[EXTRAS_DRAWN] = model->plan.drawn.count,
         [EXTRAS_TARGETS] = model->criterion_count * TARGET_FIGURES,
         [EXTRAS_SCORES] = scores,
         [EXTRAS_RESIDUALS] = choice == OUTPUTS_FITTED ? scores + (uint32_t)scorer_residual_count(model) : 0}};
}

static char *collect_criteria(const Model *model, Run *run, double *numbers) {
    if (!run_close_periods(run))
        return g_strdup_printf("the criteria have no value: %s", run_failure(run));
    for (uint32_t i = 0; i < model->criterion_count; i++)
        if (!run_evaluate(run, &model->criteria[i].probe, &numbers[i]))
            return g_strdup_printf("criterion '%s' has no value: %s", model->criteria[i].name, run_failure(run));
    return NULL;
}

/* One that this model lacks is NaN. */
static void collect_drawn(const Model *first, const Model *model, const Run *run, double *numbers) {
    for (uint32_t i = 0; i < first->plan.drawn.count; i++) {
        uint32_t id = first->plan.drawn.items[i];
        if (model != first)
            id = plan_find_resource(&model->plan, first->plan.resources[id].path);
        numbers[i] = id == NO_ID ? NAN : run_initial(run, id);
    }
}

static void collect_targets(const Model *model, double *numbers) {
    for (uint32_t i = 0; i < model->criterion_count; i++, numbers += TARGET_FIGURES) {
        numbers[TARGET_NOMINAL] = model->criteria[i].nominal;
        numbers[TARGET_TOLERANCE] = model->criteria[i].tolerance;
        numbers[TARGET_LIMIT] = model->criteria[i].limit;
    }
}

static void collect_score(const Score *score, double *numbers) {
    numbers[SCORE_COUNT] = (double)score->count;
    numbers[SCORE_OUTSIDE] = (double)score->outside;
    numbers[SCORE_UNPAIRED] = (double)score->unpaired;
    numbers[SCORE_LOSS] = score->loss;
    numbers[SCORE_NSE] = score->nse;
    numbers[SCORE_KGE] = score->kge;
    numbers[SCORE_RMSE] = score->rmse;
    numbers[SCORE_BIAS] = score->bias;
    numbers[SCORE_AUTOCORRELATION] = score->autocorrelation;
}

/* An observation that is only scored does not fail a trial. */
static bool may_lack(const Model *model, const TrialOutput *output) {
    return output->kind == OUTPUT_LOSS && model->observations[output->index].weight == 0;
}

static char *collect_losses(const TrialOutputs *outputs, const Model *model, Run *run, Scorer *scorer,
                            TrialExtras extras, double *numbers) {
    const ScoredObservation *scored = scorer_finish(scorer, run_time(run), true);
    for (uint32_t i = 0; i < outputs->count; i++) {
        const TrialOutput *output = &outputs->items[i];
        if (output->kind == OUTPUT_LOSS && isnan(numbers[i] = scored[output->index].score.loss) &&
            !may_lack(model, output))
            return g_strdup_printf("observation '%s' has no loss, since %s", output->name,
                                   scored[output->index].problem);
    }
    numbers += outputs->count;
    for (uint32_t i = 0; (extras == EXTRAS_SCORES || extras == EXTRAS_RESIDUALS) && i < model->observation_count; i++)
        collect_score(&scored[i].score, numbers + (size_t)i * SCORE_FIGURES);
    if (extras != EXTRAS_RESIDUALS)
        return NULL;
    uint32_t first = outputs->extra_counts[EXTRAS_SCORES];
    if (first + scorer_residual_count(model) != outputs->extra_counts[EXTRAS_RESIDUALS])
        return g_strdup("its observations have other rows than at the model's own values");
    scorer_residuals(scorer, numbers + first);
    return NULL;
}

char *outputs_collect(const TrialOutputs *outputs, const Model *first, const Model *model, Run *run, Scorer *scorer,
                      TrialExtras extras, double *numbers) {
    char *cause = scorer ? collect_losses(outputs, model, run, scorer, extras, numbers) : NULL;
    if (!cause && outputs->choice != OUTPUTS_FITTED)
        cause = collect_criteria(model, run, numbers);
    for (uint32_t i = 0; !cause && i < outputs->count; i++)
        if (!isfinite(numbers[i]) && !may_lack(model, &outputs->items[i]))
            cause = g_strdup_printf("'%s' has no finite value", outputs->items[i].name);
    if (!cause && extras == EXTRAS_DRAWN)
        collect_drawn(first, model, run, numbers + outputs->count);
    if (!cause && extras == EXTRAS_TARGETS)
        collect_targets(model, numbers + outputs->count);
    return cause;
}

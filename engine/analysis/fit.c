/* `situ fit`: the values of `vary` with the least loss, and how far to trust them. */
#include <math.h>
#include <string.h>

#include "base/observed.h"
#include "engine/analysis/searching.h"
#include "engine/search/certainty.h"
#include "engine/search/evolution.h"
#include "engine/search/squares.h"

static const double AGREEMENT = 0.01; /* of the losses, at which the global search hands over */
static const double HIGH_AUTOCORRELATION = 0.3;

/* A design's figures are its trial's EXTRAS_SCORES. */
static const double *figures_of(const double *figures, uint32_t observation) {
    return figures + (size_t)observation * SCORE_FIGURES;
}

static void keep_scores(void *context, const Trial *trial, double *figures) {
    memcpy(figures, trial->extras,
           (size_t)((const Model *)context)->observation_count * SCORE_FIGURES * sizeof(double));
}

/* A run that leaves rows unpaired, as by stopping early, must not gain by that. */
static Merit rate(void *context, const double *figures) {
    const Model *model = context;
    Merit merit = {0};
    for (uint32_t i = 0; i < model->observation_count; i++) {
        const Observed *observed = &model->observations[i];
        if (observed->weight > 0) {
            merit.breach += fmax((double)observed->count - figures_of(figures, i)[SCORE_COUNT], 0);
            merit.value += observed->weight * figures_of(figures, i)[SCORE_LOSS];
        }
    }
    return merit;
}

static bool is_alike(void *context, const double *figures, const double *others) {
    Merit own = rate(context, figures), other = rate(context, others);
    return own.breach == other.breach && own.value == other.value;
}

/* Of the observations that have a weight. */
static uint32_t count_losses(const Model *model, Loss by) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < model->observation_count; i++)
        count += model->observations[i].weight > 0 && model->observations[i].by == by;
    return count;
}

static situ_status check_fit(const Trials *trials, const AnalysisOptions *options) {
    (void)options;
    const Model *model = trials_space(trials)->model;
    if (!model->observation_count)
        return host_fail(trials_host(trials), SITU_BAD_INPUT,
                         "the model has no 'observations' to fit\n  give it a key such as "
                         "observations: {gauge: {of: flow, data: {file: gauge.csv, column: flow}}}");
    if (!count_losses(model, LOSS_SQUARES) && !count_losses(model, LOSS_NSE) && !count_losses(model, LOSS_KGE))
        return host_fail(trials_host(trials), SITU_BAD_INPUT,
                         "every observation has 'weight: 0', so there is nothing to fit");
    return trials_space(trials)->varied_count ? SITU_OK : searching_refuse_no_parameters(trials, "fit");
}

static void find_best(Search *search, const Minimizers *minimizers) {
    bool has_squares = !count_losses(trials_space(search->trials)->model, LOSS_KGE);
    if (search_all_designs(search))
        return;
    search_evolve(search, AGREEMENT);
    search_polish(search, minimizers, has_squares ? descend_by_squares : descend_by_values);
    if (has_squares && search->best && search->best->figures)
        search_descend_again(search, minimizers);
}

static void remark_on_tie(Findings *findings, const Search *search, const Certainty *certainties, uint32_t first) {
    g_autoptr(GString) names = g_string_new(search->axes[first]->path);
    uint32_t last = first;
    for (uint32_t axis = first; axis < search->dimension; axis++)
        last = certainties[axis].group == first ? axis : last;
    for (uint32_t axis = first + 1; axis <= last; axis++)
        if (certainties[axis].group == first)
            g_string_append_printf(names, "%s%s", axis == last ? " and " : ", ", search->axes[axis]->path);
    findings_remark(
        findings, "The data cannot tell %s apart: a change in one can be made up for by the rest. Fix one with --set.",
        names->str);
}

static void remark_on_grip(Findings *findings, const Search *search, const Certainty *certainties, uint32_t axis) {
    const char *path = search->axes[axis]->path;
    Grip grip = certainties[axis].grip;
    if (grip == GRIP_TIED && certainties[axis].group == axis)
        remark_on_tie(findings, search, certainties, axis);
    else if (grip == GRIP_LOOSE)
        findings_remark(findings, "The data do not determine %s: values all over its range fit about as well.", path);
    else if (grip == GRIP_FLAT)
        findings_remark(findings, "The data do not determine %s: values beside the best one fit just as well.", path);
    else if (grip == GRIP_IDLE)
        findings_remark(findings,
                        "%s reaches no observation that has a weight, so the data do not determine it. It is left "
                        "at the model's value, or the nearest in its range.",
                        path);
    else if (grip == GRIP_UNKNOWN)
        findings_remark(findings,
                        "Whether the data determine %s is not known, since the runs beside its best value "
                        "failed or were not allowed.",
                        path);
}

static void add_parameters(Findings *findings, const Search *search, const Certainty *certainties, bool gives_sd) {
    for (uint32_t place = 0; place < trials_space(search->trials)->varied_count; place++) {
        uint32_t axis = searching_axis(search, place);
        const Varied *varied = search->axes[axis];
        Grip grip = certainties[axis].grip;
        searching_add_value(findings, search, axis, grip == GRIP_IDLE);
        if (grip == GRIP_UNKNOWN)
            findings_number(findings, varied->path, "determined", NAN, "");
        else
            searching_add_flag(findings, varied->path, "determined", grip == GRIP_FIRM);
        if (gives_sd)
            findings_number(findings, varied->path, "sd", certainties[axis].sd, varied->unit);
        remark_on_grip(findings, search, certainties, axis);
    }
}

static void add_observation(Findings *findings, const Observed *observed, const double *figures) {
    const char *name = observed->name, *unit = observed_error_unit(observed);
    findings_number(findings, name, "count", figures[SCORE_COUNT], "");
    findings_number(findings, name, "nse", figures[SCORE_NSE], "");
    findings_number(findings, name, "kge", figures[SCORE_KGE], "");
    findings_number(findings, name, "rmse", figures[SCORE_RMSE], unit);
    findings_number(findings, name, "bias", figures[SCORE_BIAS], unit);
    findings_number(findings, name, "autocorrelation", figures[SCORE_AUTOCORRELATION], "");
    if (figures[SCORE_OUTSIDE] > 0) {
        findings_number(findings, name, "outside", figures[SCORE_OUTSIDE], "");
        findings_remark(findings, "%.0f of the rows of %s lie outside the run.", figures[SCORE_OUTSIDE], name);
    }
    if (figures[SCORE_UNPAIRED] > 0) {
        findings_number(findings, name, "unpaired", figures[SCORE_UNPAIRED], "");
        findings_remark(findings, "%s had no value at %.0f of the rows of %s.", observed->of, figures[SCORE_UNPAIRED],
                        name);
    }
    if (isnan(figures[SCORE_RMSE]))
        findings_remark(findings, "%s has no score. The store's table 'scores' has the cause.", name);
}

static void remark_on_sd(Findings *findings, const Model *model, const double *figures) {
    g_autoptr(GString) text = g_string_new("Each sd assumes independent errors");
    bool is_high = false, is_first = true;
    for (uint32_t i = 0; i < model->observation_count; i++) {
        double autocorrelation = figures_of(figures, i)[SCORE_AUTOCORRELATION];
        if (model->observations[i].weight == 0 || isnan(autocorrelation))
            continue;
        g_string_append_printf(text, "%s %.2f for %s", is_first ? ". The residuals' autocorrelation is" : ",",
                               autocorrelation, model->observations[i].name);
        is_high |= autocorrelation > HIGH_AUTOCORRELATION;
        is_first = false;
    }
    findings_remark(findings, "%s%s.", text->str, is_high ? ", so the true sd is larger" : "");
}

static size_t count_fitted_rows(const Model *model, const double *figures) {
    size_t count = 0;
    for (uint32_t i = 0; i < model->observation_count; i++)
        count += model->observations[i].weight > 0 ? (size_t)figures_of(figures, i)[SCORE_COUNT] : 0;
    return count;
}

static situ_status run_fit(Trials *trials, const AnalysisOptions *options, Findings *findings) {
    const Model *model = trials_space(trials)->model;
    Minimizers minimizers;
    situ_status status = minimizers_load(trials_host(trials), &minimizers);
    if (status != SITU_OK)
        return status;
    const Goal goal = {(void *)model,
                       1,
                       model->observation_count * SCORE_FIGURES,
                       .extras = EXTRAS_SCORES,
                       .sum_up = keep_scores,
                       .rate = rate,
                       .is_alike = is_alike};
    Search *search = search_new(trials, &goal, 0, findings->arena);
    uint64_t most = options->runs ? options->runs : searching_usual_designs(search), spare = 2 * certainty_runs(search);
    search_allow(search, most - (most >= 3 * spare ? spare : 0));
    find_best(search, &minimizers);
    if (search->status != SITU_OK)
        return search->status;
    if (!search->best->figures)
        return searching_fail(trials);

    bool *is_idle = ARENA_NEW(findings->arena, bool, search->dimension);
    Certainty *certainties = ARENA_NEW(findings->arena, Certainty, search->dimension);
    search->last_run = most;
    search_restore_idle(search, is_idle);
    const double *figures = search->best->figures;
    search_assess(search, is_idle, count_fitted_rows(model, figures), certainties);
    if (search->status != SITU_OK)
        return search->status;

    bool gives_sd = !count_losses(model, LOSS_NSE) && !count_losses(model, LOSS_KGE);
    add_parameters(findings, search, certainties, gives_sd);
    for (uint32_t i = 0; i < model->observation_count; i++)
        add_observation(findings, &model->observations[i], figures_of(figures, i));
    if (gives_sd)
        remark_on_sd(findings, model, figures);
    findings_number(findings, "", "loss", search_merit(search, search->best).value, "");
    searching_add_convergence(findings, !search->is_cut_short, most);
    findings_set_best(findings, trials, 0, search->best->values);
    return SITU_OK;
}

const AnalysisKind fit_analysis = {.name = "fit",
                                   .scope = {.varies = true, .outputs = OUTPUTS_FITTED},
                                   .is_search = true,
                                   .check = check_fit,
                                   .run = run_fit};

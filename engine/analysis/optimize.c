/* `situ optimize`: the best design, or the front. Each situation has a search of its own, since it may have other
 * parameters than the rest, and their best values need not be alike. */
#include <inttypes.h>
#include <math.h>

#include "engine/analysis/criteria_goal.h"
#include "engine/analysis/front_table.h"
#include "engine/analysis/searching.h"
#include "engine/search/certainty.h"
#include "engine/search/evolution.h"
#include "engine/search/front.h"
#include "engine/search/line.h"
#include "engine/search/polish.h"

enum { GENERATIONS_PER_AXIS = 50, GENERATIONS_WITH_REPLICATES = 15 };
static const double AGREEMENT = 1e-3; /* of the values, at which the global search hands over */

typedef struct {
    Trials *trials;
    Findings *findings;
    const Model *model;
    CriteriaGoal *goal;
    Minimizers minimizers;
    Search **searches; /* by situation */
    uint32_t count;
    uint64_t most_runs;
    Front front; /* it has no aims unless the front is sought */
} Optimization;

static uint32_t replicates_of(const AnalysisOptions *options) { return MAX(options->study.replicates, 1); }

static situ_status check_optimize(const Trials *trials, const AnalysisOptions *options) {
    const TrialSpace *space = trials_space(trials);
    const EngineHost *host = trials_host(trials);
    const Model *model = space->model;
    uint32_t directed = 0, nominal = 0;
    for (uint32_t i = 0; i < model->criterion_count; i++) {
        directed += model->criteria[i].better != BETTER_NEITHER;
        nominal += !isnan(model->criteria[i].nominal);
    }
    if (!model->criterion_count)
        return host_fail(host, SITU_BAD_INPUT, "the model has no 'criteria' to optimize by");
    if (!space->varied_count && space->situation_count == 1)
        return searching_refuse_no_parameters(trials, "optimize");
    if (!directed && (options->front || !nominal))
        return host_fail(host, SITU_BAD_INPUT, "no criterion says what is good\n  give one 'better'%s",
                         options->front ? "" : ", or a 'nominal' and a 'tolerance'");
    if (!options->front && !nominal && criteria_goal_sole(model) == NO_ID)
        return host_fail(
            host, SITU_BAD_INPUT,
            "several criteria cannot be traded against each other without a 'nominal' and a "
            "'tolerance'\n  give them those, or a 'limit' to all but one, or see the trade-off with --front");
    uint64_t least = (space->situation_count + UINT64_C(1)) * replicates_of(options);
    if (options->runs && options->runs < least)
        return host_fail(host, SITU_BAD_INPUT,
                         "--runs must be at least %" PRIu64 ", for the replicates of one design in each "
                         "situation and for those that judge the answer",
                         least);
    return SITU_OK;
}

/* A scan can miss a narrow stretch that is within the limits, so it is not left to say that there is none. */
static void seek_best(const Optimization *work, Search *search) {
    if (search_all_designs(search))
        return;
    if (search->dimension == 1) {
        search_line(search);
        if (search->best && search_merit(search, search->best).breach == 0)
            return;
    }
    search_evolve(search, AGREEMENT);
    search_polish(search, &work->minimizers, descend_by_values);
}

/* First it seeks the best by each aim alone, which gives the front its ends. */
static void seek_front(const Optimization *work, Search *search) {
    if (search_all_designs(search))
        return;
    Front own = work->front;
    uint64_t last_run = search->last_run, share = search_runs_left(search) / (UINT64_C(2) * own.aim_count);
    uint32_t sole = work->goal->sole;
    for (uint32_t i = 0; i < own.aim_count; i++) {
        work->goal->sole = own.aims[i].figure / CRITERION_FIGURES;
        search_rate_again(search);
        search_allow(search, share);
        seek_best(work, search);
    }
    work->goal->sole = sole;
    search->last_run = last_run;
    if (search->status != SITU_OK || !search_try_one(search, search->own_point))
        return;
    g_autoptr(GPtrArray) designs = own.designs = g_ptr_array_new();
    front_take(&own, search, 0);
    bool is_rough = search->goal->replicates > 1 && search->smooth_count;
    search->is_cut_short |=
        !front_widen(&own, search, (is_rough ? GENERATIONS_WITH_REPLICATES : GENERATIONS_PER_AXIS) * search->dimension);
    search_rate_again(search);
}

static situ_status seek(const Optimization *work, Search *search, uint64_t designs) {
    search->is_cut_short = false;
    search_allow(search, designs * work->goal->goal.replicates);
    (work->front.aims ? seek_front : seek_best)(work, search);
    return search->status;
}

static Merit best_merit(const Search *search) {
    return search->best ? search_merit(search, search->best) : (Merit){INFINITY, INFINITY};
}

static int compare_searches(const void *a, const void *b, void *unused) {
    (void)unused;
    Merit left = best_merit(*(Search *const *)a), right = best_merit(*(Search *const *)b);
    return merit_is_better(right, left) - merit_is_better(left, right);
}

static uint64_t designs_left(const Optimization *work, uint64_t spare) {
    uint64_t taken = trials_tally(work->trials)->runs + spare;
    return (work->most_runs - MIN(work->most_runs, taken)) / work->goal->goal.replicates;
}

/* Under a cap, each situation first gets an equal part of half the runs. The rest go to those that need more, best
 * first. `spare` runs are left for what follows. */
static situ_status seek_everywhere(const Optimization *work, bool is_capped, uint64_t spare) {
    situ_status status = SITU_OK;
    uint64_t part = MAX(designs_left(work, spare) / (work->count == 1 ? 1 : UINT64_C(2) * work->count), 1);
    for (uint32_t i = 0; status == SITU_OK && i < work->count; i++)
        status = seek(work, work->searches[i], is_capped ? part : searching_usual_designs(work->searches[i]));
    if (status != SITU_OK || !is_capped || work->count == 1)
        return status;
    g_autofree Search **order = g_memdup2((void *)work->searches, work->count * sizeof(Search *));
    g_qsort_with_data((void *)order, (gint)work->count, sizeof(Search *), compare_searches, NULL);
    uint32_t waiting = 0;
    for (uint32_t i = 0; i < work->count; i++)
        waiting += order[i]->is_cut_short;
    for (uint32_t i = 0; status == SITU_OK && i < work->count; i++) {
        if (order[i]->is_cut_short) {
            status = seek(work, order[i], designs_left(work, spare) / (work->front.aims ? waiting : MIN(waiting, 2)));
            waiting--;
        }
    }
    return status;
}

static void add_choices(const Optimization *work, const Design *design) {
    for (const char *const *choice = trials_space(work->trials)->situations[design->situation].choices; *choice;
         choice++) {
        g_auto(GStrv) parts = g_strsplit(*choice, "=", 2);
        findings_text(work->findings, parts[0], "choice", parts[1]);
    }
}

static void add_estimate(const Optimization *work, uint32_t index, const char *quantity, const double *figures) {
    const Criterion *criterion = &work->model->criteria[index];
    Estimate estimate = criteria_goal_estimate(figures, index);
    findings_interval(work->findings, criterion->name, quantity, estimate.value, estimate.low, estimate.high,
                      criterion->probe.type->unit);
}

/* The worst verdict of any criterion, and in `names` those that have it. */
static LimitVerdict judge(const Optimization *work, const double *figures, bool by_interval, GString *names) {
    LimitVerdict worst = LIMIT_KEPT;
    for (uint32_t i = 0; i < work->model->criterion_count; i++) {
        LimitVerdict verdict = criteria_goal_judge(work->goal, figures, i, by_interval);
        if (verdict > worst)
            g_string_truncate(names, 0);
        if (verdict >= worst)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", work->model->criteria[i].name);
        worst = MAX(worst, verdict);
    }
    return worst;
}

/* Runs the design on as many replicates again. `*fresh` stays NULL if one of them does not finish. */
static situ_status run_afresh(const Optimization *work, const Design *design, double **fresh) {
    const Goal *goal = &work->goal->goal;
    g_autofree Trial *batch = g_new(Trial, goal->replicates);
    for (uint32_t i = 0; i < goal->replicates; i++)
        batch[i] = (Trial){design->situation, goal->replicates + i, .values = design->values};
    situ_status status = trials_run(work->trials, batch, goal->replicates, goal->extras);
    for (uint32_t i = 0; i < goal->replicates; i++)
        if (status != SITU_OK || batch[i].state != TRIAL_FINISHED)
            return status;
    goal->sum_up(goal->context, batch, *fresh = ARENA_NEW(work->findings->arena, double, goal->figure_count));
    return SITU_OK;
}

static bool depends_on_chance(const Optimization *work, const Design *design, const double *fresh) {
    return !fresh || !work->goal->goal.is_alike(work->goal, design->figures, fresh);
}

static void remark_on_one_replicate(Findings *findings) {
    findings_remark(findings,
                    "The criteria depend on chance, and the search saw one replicate. Give it more with --replicates.");
}

static void add_verdict(const Optimization *work, const Design *design, const double *fresh) {
    Findings *findings = work->findings;
    uint32_t replicates = work->goal->goal.replicates;
    g_autoptr(GString) names = g_string_new(NULL);
    g_autofree char *on =
        g_strdup_printf("On %u replicate%s that the search did not see", replicates, replicates == 1 ? "" : "s");
    LimitVerdict verdict = fresh ? judge(work, fresh, true, names) : LIMIT_PASSED;
    bool has_chance = depends_on_chance(work, design, fresh);
    if (verdict == LIMIT_KEPT && has_chance && replicates == 1 && work->goal->goal.margin_count)
        verdict = LIMIT_UNSURE;
    if (verdict == LIMIT_UNSURE)
        findings_text(findings, "", "acceptable", "unsure");
    else
        searching_add_flag(findings, "", "acceptable", verdict == LIMIT_KEPT);
    if (!fresh)
        findings_remark(findings, "%s, the design is not acceptable, since a run did not finish.", on);
    else if (verdict == LIMIT_PASSED)
        findings_remark(findings, "%s, the design is not acceptable: it is beyond the limit of %s.", on, names->str);
    else if (verdict == LIMIT_UNSURE && replicates > 1)
        findings_remark(findings,
                        "%s, it is unsure whether the design is acceptable: the limit of %s lies inside its 95 %% "
                        "interval. For a margin, search with a stricter limit.",
                        on, names->str);
    else if (verdict == LIMIT_KEPT && replicates > 1 && work->goal->goal.margin_count)
        findings_remark(findings, "%s, the design is acceptable.", on);
    if (has_chance && replicates == 1)
        remark_on_one_replicate(findings);
}

static void add_design(const Optimization *work, const Search *search, const bool *is_idle, const double *fresh) {
    const Design *design = search->best;
    for (uint32_t place = 0; place < design->value_count; place++) {
        uint32_t axis = searching_axis(search, place);
        if (axis != NO_ID)
            searching_add_value(work->findings, search, axis, is_idle[axis]);
        if (axis != NO_ID && is_idle[axis])
            findings_remark(work->findings,
                            "%s reaches no criterion. It is left at the model's value, or the nearest in its range.",
                            search->axes[axis]->path);
    }
    add_choices(work, design);
    bool differs =
        fresh && (work->goal->goal.replicates > 1 || !work->goal->goal.is_alike(work->goal, design->figures, fresh));
    json_t *limits = json_object(); /* for the report */
    json_object_set_new(work->findings->details, "limits", limits);
    for (uint32_t i = 0; i < work->model->criterion_count; i++) {
        double limit = design->figures[i * CRITERION_FIGURES + FIGURE_LIMIT];
        if (isfinite(limit))
            json_object_set_new(limits, work->model->criteria[i].name, json_real(limit));
        add_estimate(work, i, "value", design->figures);
        if (differs)
            add_estimate(work, i, "fresh", fresh);
    }
    if (work->goal->sole == NO_ID)
        findings_number(work->findings, "", "score", criteria_goal_score(work->goal, design->figures), "");
}

static void remark_on_breach(const Optimization *work, const Design *nearest, const char *shown) {
    g_autoptr(GString) names = g_string_new(NULL);
    judge(work, nearest->figures, false, names);
    work->findings->status = SITU_FAILED;
    findings_remark(work->findings, "No design was found within the limits. The nearest%s is beyond the limit of %s.",
                    shown, names->str);
}

static situ_status conclude_best(const Optimization *work, Search *search) {
    bool *is_idle = ARENA_NEW(work->findings->arena, bool, search->dimension + 1);
    uint32_t replicates = work->goal->goal.replicates;
    search_allow(search, designs_left(work, replicates) * replicates);
    search_restore_idle(search, is_idle);
    bool is_within = best_merit(search).breach == 0;
    double *fresh = NULL;
    situ_status status =
        search->status == SITU_OK && is_within ? run_afresh(work, search->best, &fresh) : search->status;
    if (status != SITU_OK)
        return status;
    add_design(work, search, is_idle, fresh);
    if (is_within) {
        add_verdict(work, search->best, fresh);
    } else {
        searching_add_flag(work->findings, "", "acceptable", false);
        remark_on_breach(work, search->best, ", which is shown,");
    }
    findings_set_best(work->findings, work->trials, search->situation, search->best->values);
    return SITU_OK;
}

/* With one replicate, the first design only shows whether chance matters. */
static situ_status judge_front(const Optimization *work) {
    const GPtrArray *designs = work->front.designs;
    const Goal *goal = &work->goal->goal;
    guint count = goal->replicates == 1 ? 1 : goal->margin_count ? designs->len : 0;
    count = (guint)MIN(count, designs_left(work, 0));
    g_autofree LimitVerdict *verdicts = g_new(LimitVerdict, count);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < count; i++) {
        double *fresh = NULL;
        situ_status status = run_afresh(work, designs->pdata[i], &fresh);
        if (status != SITU_OK)
            return status;
        verdicts[i] = fresh ? judge(work, fresh, true, names) : LIMIT_PASSED;
        if (goal->replicates == 1 && depends_on_chance(work, designs->pdata[i], fresh))
            remark_on_one_replicate(work->findings);
    }
    if (goal->replicates > 1 && goal->margin_count)
        front_table_add_verdicts(work->findings, &work->front, verdicts, count, goal->replicates);
    return SITU_OK;
}

static situ_status conclude_front(Optimization *work, const Search *best) {
    Front *front = &work->front;
    bool is_endless = false;
    for (uint32_t i = 0; i < work->count; i++) {
        front_take(front, work->searches[i], 0);
        is_endless |= work->searches[i]->smooth_count > 0;
    }
    if (is_endless && front->designs->len > FRONT_MOST_DESIGNS) {
        front_thin(front, FRONT_MOST_DESIGNS);
        findings_remark(work->findings, "The front has more designs than these %d, which are spread along it.",
                        FRONT_MOST_DESIGNS);
    }
    front_sort(front);
    front_table_add(work->findings, trials_space(work->trials), front);
    const Design *stored = front->designs->len ? front->designs->pdata[0] : best->best;
    findings_set_best(work->findings, work->trials, stored->situation, stored->values);
    if (front->designs->len)
        return judge_front(work);
    remark_on_breach(work, stored, "");
    return SITU_OK;
}

/* The runs that are kept for the verdict, and if there are many, to find the parameters that reach no criterion. */
static uint64_t spare_runs(const Optimization *work) {
    const Goal *goal = &work->goal->goal;
    uint64_t replicates = goal->replicates, probes = 3 * replicates * trials_space(work->trials)->varied_count;
    if (!work->front.aims)
        return replicates + (work->most_runs >= 10 * (probes + work->count * replicates) ? probes : 0);
    uint64_t judged = MIN((work->most_runs / replicates - work->count) / 4, FRONT_MOST_DESIGNS);
    return replicates > 1 && goal->margin_count ? judged * replicates : 0;
}

static void list_aims(Optimization *work) {
    Aim *aims = ARENA_NEW(work->findings->arena, Aim, work->model->criterion_count);
    work->front = (Front){aims, .designs = arena_pointers(work->findings->arena)};
    for (uint32_t i = 0; i < work->model->criterion_count; i++)
        if (work->model->criteria[i].better)
            aims[work->front.aim_count++] =
                (Aim){i * CRITERION_FIGURES + FIGURE_VALUE, work->model->criteria[i].better == BETTER_LOWER ? 1 : -1};
    work->goal->sole = aims->figure / CRITERION_FIGURES;
}

static situ_status run_optimize(Trials *trials, const AnalysisOptions *options, Findings *findings) {
    const TrialSpace *space = trials_space(trials);
    uint32_t replicates = replicates_of(options);
    Optimization work = {trials,
                         findings,
                         space->model,
                         criteria_goal_new(space->model, replicates, findings->arena),
                         .searches = ARENA_NEW(findings->arena, Search *, space->situation_count),
                         .count = space->situation_count,
                         .most_runs = options->runs};
    if (options->front)
        list_aims(&work);
    for (uint32_t i = 0; i < work.count; i++) {
        work.searches[i] = search_new(trials, &work.goal->goal, i, findings->arena);
        if (!options->runs)
            work.most_runs +=
                (searching_usual_designs(work.searches[i]) + certainty_runs(work.searches[i])) * replicates;
    }
    situ_status status = minimizers_load(trials_host(trials), &work.minimizers);
    if (status != SITU_OK || (status = seek_everywhere(&work, options->runs > 0, spare_runs(&work))) != SITU_OK)
        return status;
    Search *best = *work.searches;
    bool has_converged = true;
    for (uint32_t i = 0; i < work.count; i++) {
        best = merit_is_better(best_merit(work.searches[i]), best_merit(best)) ? work.searches[i] : best;
        has_converged &= !work.searches[i]->is_cut_short;
    }
    if (!best->best || !best->best->figures)
        return searching_fail(trials);
    status = options->front ? conclude_front(&work, best) : conclude_best(&work, best);
    searching_add_convergence(findings, has_converged, work.most_runs);
    return status;
}

const AnalysisKind optimize_analysis = {.name = "optimize",
                                        .scope = {.varies = true, .over_choices = true},
                                        .takes_replicates = true,
                                        .takes_front = true,
                                        .is_search = true,
                                        .check = check_optimize,
                                        .run = run_optimize};

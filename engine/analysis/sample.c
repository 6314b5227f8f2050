/* `sample`: the distribution of each criterion over many replicates of one situation. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "engine/analysis/columns.h"
#include "engine/analysis/hypercube.h"
#include "engine/analysis/kind.h"
#include "engine/study/statistics.h"
#include "kernel/compare.h"
#include "kernel/draws.h"
#include "model/data/resample.h"

enum {
    USUAL_REPLICATES = 1000,
    MOST_IN_BATCH = 4096,
    MOST_BATCH_NUMBERS = 1 << 20,
    MOST_RANKED = 100000, /* replicates that a rank correlation comes of */
    QUANTILE_STEPS = 100,
};

typedef struct {
    Trials *trials;
    const Model *model;
    Findings *findings;
    Arena *arena;
    uint32_t count;
    NumberTable *criteria, *drawn; /* of the runs that finished; the second only of the first of them */
} Sample;

static situ_status check(const Trials *trials, G_GNUC_UNUSED const AnalysisOptions *options) {
    const Model *model = trials_space(trials)->model;
    if (model->criterion_count)
        return SITU_OK;
    return host_fail(
        trials_host(trials), SITU_BAD_INPUT,
        "%s has no 'criteria' to sample; add one such as\n  criteria: {peak: {value: highest(river.flow)}}",
        model->options.file);
}

static bool keep_finished(NumberTable *table, const Trial *batch, uint32_t count, bool takes_extras) {
    g_autofree const double **rows = g_new(const double *, count);
    size_t kept = 0;
    for (uint32_t i = 0; i < count; i++)
        if (batch[i].state == TRIAL_FINISHED)
            rows[kept++] = takes_extras ? batch[i].extras : batch[i].outputs;
    return number_table_add(table, rows, kept);
}

static situ_status run_replicates(Sample *sample, bool is_latin) {
    const Plan *plan = &sample->model->plan;
    uint32_t room = CLAMP(MOST_BATCH_NUMBERS / (plan->draw_count + plan->drawn.count + 1), 64, MOST_IN_BATCH);
    Hypercube *cube = is_latin && plan->draw_count ? hypercube_new(plan, sample->count, sample->arena) : NULL;
    g_autofree Trial *batch = g_new(Trial, room);
    g_autofree double *uniforms = g_new(double, (size_t)room * plan->draw_count);
    trials_expect(sample->trials, sample->count);
    for (uint32_t first = 0; first < sample->count; first += room) {
        uint32_t count = MIN(room, sample->count - first);
        for (uint32_t i = 0; i < count; i++) {
            double *point = cube ? uniforms + (size_t)i * plan->draw_count : NULL;
            batch[i] = (Trial){.replicate = first + i, .uniforms = point};
            if (cube)
                hypercube_point(cube, first + i, point);
        }
        bool is_ranked = first < MOST_RANKED;
        situ_status status = trials_run(sample->trials, batch, count, is_ranked ? EXTRAS_DRAWN : EXTRAS_NONE);
        if (status != SITU_OK)
            return status;
        if (!keep_finished(sample->criteria, batch, count, false) ||
            (is_ranked && !keep_finished(sample->drawn, batch, count, true)))
            return SITU_FAILED;
    }
    return SITU_OK;
}

static void sift_down(double *heap, size_t at, size_t count) {
    double value = heap[at];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1] > heap[child];
        if (heap[child] <= value)
            break;
        heap[at] = heap[child];
    }
    heap[at] = value;
}

/* A heap sort, since qsort() takes as much memory again. */
static void sort_in_place(double *values, size_t count) {
    for (size_t i = count / 2; i-- > 0;)
        sift_down(values, i, count);
    while (count-- > 1) {
        double highest = values[0];
        values[0] = values[count];
        values[count] = highest;
        sift_down(values, 0, count);
    }
}

static void add_estimate(Findings *findings, const char *name, const char *quantity, Estimate estimate,
                         const char *unit) {
    findings_interval(findings, name, quantity, estimate.value, estimate.low, estimate.high, unit);
}

static bool is_high_bad(const Criterion *criterion) {
    return criterion->better ? criterion->better == BETTER_LOWER : criterion->limit > criterion->nominal;
}

static void judge_limit(const Sample *sample, const Criterion *criterion, const double *sorted, size_t count,
                        double worth) {
    static const char *const verdicts[] = {[LIMIT_KEPT] = "true", [LIMIT_UNSURE] = "unsure", [LIMIT_PASSED] = "false"};
    bool high_is_bad = is_high_bad(criterion);
    size_t beyond = 0;
    for (size_t i = 0; i < count; i++)
        beyond += high_is_bad ? sorted[i] > criterion->limit : sorted[i] < criterion->limit;
    Estimate share = statistics_share(beyond, count, worth);
    add_estimate(sample->findings, criterion->name, "beyond_limit", share, "");
    if (count < sample->count || count < 2)
        return;
    Estimate joined = statistics_join(sorted, count, worth, criterion->over == OVER_MEAN ? NAN : criterion->percentile,
                                      criterion->is_condition);
    findings_text(sample->findings, criterion->name, "acceptable",
                  verdicts[statistics_judge(joined, criterion->limit, high_is_bad)]);
}

static json_t *describe_distribution(const Criterion *criterion, const double *sorted, size_t count) {
    json_t *quantiles = json_array();
    for (size_t step = 0; step <= QUANTILE_STEPS; step++)
        json_array_append_new(quantiles, json_real(sorted[(step * (count - 1) + QUANTILE_STEPS / 2) / QUANTILE_STEPS]));
    return json_pack("{s:s, s:s, s:o?, s:b, s:b, s:o?, s:o}", "name", criterion->name, "unit",
                     criterion->probe.type->unit, "limit", json_real(criterion->limit), "highIsBad",
                     is_high_bad(criterion), "isCondition", criterion->is_condition, "percentile",
                     json_real(criterion->over == OVER_MEAN ? NAN : criterion->percentile), "quantiles", quantiles);
}

/* Where runs are missing, the places of the others no longer tell which share their weather. */
static double worth_of(const Sample *sample, const double *values, size_t count) {
    size_t cycle = resample_cycle(sample->model);
    return count < sample->count && cycle > 1 ? (double)MIN(count, cycle) : statistics_worth(values, count, cycle);
}

static bool describe_criteria(Sample *sample) {
    static const struct {
        const char *quantity;
        double percent;
    } percentiles[] = {{"p5", 5}, {"p50", 50}, {"p95", 95}};
    Findings *findings = sample->findings;
    size_t count = number_table_length(sample->criteria);
    g_autofree double *values = g_new(double, count);
    json_t *distributions = json_array();
    json_object_set_new(findings->details, "distributions", distributions);
    for (uint32_t i = 0; i < sample->model->criterion_count; i++) {
        const Criterion *criterion = &sample->model->criteria[i];
        const char *name = criterion->name, *unit = criterion->probe.type->unit;
        if (!number_table_read(sample->criteria, i, values, count))
            return false;
        double worth = worth_of(sample, values, count);
        sort_in_place(values, count);
        add_estimate(findings, name, "mean", statistics_join(values, count, worth, NAN, criterion->is_condition), unit);
        add_estimate(findings, name, "sd", statistics_sd(values, count, worth), unit);
        for (size_t k = 0; k < G_N_ELEMENTS(percentiles); k++)
            add_estimate(findings, name, percentiles[k].quantity,
                         statistics_join(values, count, worth, percentiles[k].percent, criterion->is_condition), unit);
        if (!isnan(criterion->limit))
            judge_limit(sample, criterion, values, count, worth);
        json_array_append_new(distributions, describe_distribution(criterion, values, count));
    }
    return true;
}

static int compare_places(const void *a, const void *b) {
    return compare_doubles(*(double *const *)a, *(double *const *)b);
}

/* Reads a column as its ranks less their mean. Equal values share their ranks, and one that is missing spoils all. */
static bool read_ranks(const NumberTable *table, uint32_t column, double *ranks, size_t count) {
    if (!number_table_read(table, column, ranks, count))
        return false;
    g_autofree double **order = g_new(double *, count);
    for (size_t i = 0; i < count; i++) {
        if (isnan(ranks[i]))
            return true;
        order[i] = &ranks[i];
    }
    qsort((void *)order, count, sizeof *order, compare_places);
    for (size_t from = 0, to = 0; from < count;) {
        while (to < count && *order[to] == *order[from])
            to++;
        for (double rank = ((double)(from + to) - (double)count) / 2; from < to; from++)
            *order[from] = rank;
    }
    return true;
}

static double correlate(const double *a, const double *b, size_t count) {
    double ab = 0, aa = 0, bb = 0;
    for (size_t i = 0; i < count; i++) {
        ab += a[i] * b[i];
        aa += a[i] * a[i];
        bb += b[i] * b[i];
    }
    return aa == 0 || bb == 0 ? 0 : ab / sqrt(aa * bb);
}

/* Only of the constants that make a draw themselves, in path order. */
static bool correlate_ranks(Sample *sample) {
    const Plan *plan = &sample->model->plan;
    size_t count = MIN(number_table_length(sample->drawn), MOST_RANKED);
    g_autofree double *output = g_new(double, count), *input = g_new(double, count);
    g_autofree uint32_t *columns = g_new(uint32_t, plan->resource_count);
    for (uint32_t i = 0; i < plan->drawn.count; i++)
        columns[plan->drawn.items[i]] = i;
    for (uint32_t i = 0; count > 1 && i < sample->model->criterion_count; i++) {
        if (!read_ranks(sample->criteria, i, output, count))
            return false;
        for (const ConstantDraw *draw = plan->draws; draw < plan->draws + plan->draw_count; draw++) {
            if (draw > plan->draws && draw[-1].resource == draw->resource)
                continue;
            if (!read_ranks(sample->drawn, columns[draw->resource], input, count))
                return false;
            g_autofree char *name =
                g_strconcat(sample->model->criteria[i].name, ":", plan->resources[draw->resource].path, NULL);
            findings_number(sample->findings, name, "rank_correlation", correlate(output, input, count), "");
        }
    }
    return true;
}

static situ_status take_sample(Sample *sample, const AnalysisOptions *options) {
    const EngineHost *host = trials_host(sample->trials);
    if (!(sample->criteria = number_table_new(host, sample->model->criterion_count, sample->arena)) ||
        !(sample->drawn = number_table_new(host, sample->model->plan.drawn.count, sample->arena)))
        return SITU_FAILED;
    situ_status status = run_replicates(sample, analysis_uses(options, "latin"));
    size_t finished = number_table_length(sample->criteria);
    if (status != SITU_OK || !finished || options->study.share.count)
        return status;
    if (finished < sample->count)
        findings_remark(
            sample->findings,
            "These figures are of the %zu runs that finished. They leave out the others, which are unlikely "
            "to be a random part.",
            finished);
    uint32_t cycle = resample_cycle(sample->model);
    if (cycle > 1 && cycle < finished)
        findings_remark(sample->findings,
                        "The record has %" PRIu32
                        " whole years, so later replicates meet the same weather again. The intervals allow for that.",
                        cycle);
    if (finished > MOST_RANKED && sample->model->plan.draw_count)
        findings_remark(sample->findings, "The rank correlations are those of the first %d replicates.", MOST_RANKED);
    return describe_criteria(sample) && correlate_ranks(sample) ? SITU_OK : SITU_FAILED;
}

static situ_status run(Trials *trials, const AnalysisOptions *options, Findings *findings) {
    uint64_t count = options->study.replicates ? options->study.replicates
                     : options->runs           ? options->runs
                                               : USUAL_REPLICATES;
    if (options->runs && options->runs < count) {
        findings_remark(findings, "--runs has cut the %" PRIu64 " replicates to %" PRIu64 ".", count, options->runs);
        count = options->runs;
    }
    Sample sample = {trials, trials_space(trials)->model, findings, arena_new(), .count = (uint32_t)count};
    situ_status status = take_sample(&sample, options);
    arena_free(sample.arena);
    return status;
}

const AnalysisKind sample_analysis = {
    .name = "sample",
    .methods = (const char *const[]){"latin", "random", NULL},
    .takes_replicates = true,
    .check = check,
    .run = run,
};

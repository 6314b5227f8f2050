/* `sensitivity`: which drawn constants and varied parameters the outputs depend on. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "engine/analysis/designs.h"
#include "engine/analysis/kind.h"
#include "engine/analysis/morris.h"
#include "engine/analysis/sobol.h"

/* A group is a pair of Sobol's points with its mixtures, or one of Morris's paths. */
enum { USUAL_PAIRS = 1024, USUAL_PATHS = 50, LEAST_GROUPS = 2 };

static uint64_t group_size(const Factors *factors, const AnalysisOptions *options) {
    return (uint64_t)factors->count + (analysis_uses(options, "sobol") ? 2 : 1);
}

static situ_status check_for_sobol(const EngineHost *host, const Factors *factors) {
    const Factor *correlated = NULL;
    for (const Factor *factor = factors->items; factor < factors->items + factors->count; factor++) {
        if (factor->is_correlated && correlated)
            return host_fail(host, SITU_BAD_INPUT,
                             "Sobol's indices mean nothing for factors with 'correlations', such as '%s' and '%s'\n"
                             "  fix them with --set, screen with --method morris, or see the rank correlations of "
                             "'situ sample'",
                             correlated->path, factor->path);
        correlated = factor->is_correlated ? factor : correlated;
    }
    if (factors->coordinate_count > SOBOL_MOST_DIMENSIONS / 2)
        return host_fail(host, SITU_BAD_INPUT,
                         "the model has %" PRIu32 " parameters and draws, and the limit for Sobol's indices is %d\n"
                         "  screen them with --method morris",
                         factors->coordinate_count, SOBOL_MOST_DIMENSIONS / 2);
    return SITU_OK;
}

static situ_status check_factors(const EngineHost *host, const Factors *factors, const AnalysisOptions *options) {
    const char *file = options->study.model;
    uint64_t least = LEAST_GROUPS * group_size(factors, options);
    if (!factors->space->outputs.count)
        return host_fail(host, SITU_BAD_INPUT, "%s has no 'criteria' and no 'observations', so it has no outputs",
                         file);
    if (!factors->count)
        return host_fail(host, SITU_BAD_INPUT,
                         "%s has no factors: no constant is drawn, and nothing under 'vary' is left free\n"
                         "  add a range such as  vary: {pond.area: [1 ha, 5 ha]}",
                         file);
    if (options->runs && options->runs < least)
        return host_fail(host, SITU_BAD_INPUT,
                         "--runs %" PRIu64 " is too few: %" PRIu32 " factors need at least %" PRIu64, options->runs,
                         factors->count, least);
    return analysis_uses(options, "sobol") ? check_for_sobol(host, factors) : SITU_OK;
}

static situ_status check(const Trials *trials, const AnalysisOptions *options) {
    Arena *arena = arena_new();
    Factors factors = factors_list(trials_space(trials), arena);
    situ_status status = check_factors(trials_host(trials), &factors, options);
    arena_free(arena);
    return status;
}

/* A loss that some run lacks has made NaN of its figures. */
static void remark_on_lost_outputs(const Factors *factors, Findings *findings) {
    const TrialSpace *space = factors->space;
    for (uint32_t i = 0; i < space->outputs.count; i++) {
        const TrialOutput *output = &space->outputs.items[i];
        if (output->kind != OUTPUT_LOSS || space->model->observations[output->index].weight > 0)
            continue;
        const char *name = factors_name(factors, i, 0, findings->arena);
        const Finding *row = (const Finding *)(void *)findings->rows->data;
        guint left = findings->rows->len;
        for (; left && strcmp(row->name, name) != 0; left--)
            row++;
        if (left && isnan(row->value))
            findings_remark(findings, "The observation '%s' has no loss in some runs, so its figures are empty.",
                            output->name);
    }
}

static situ_status run(Trials *trials, const AnalysisOptions *options, Findings *findings) {
    Factors factors = factors_list(trials_space(trials), findings->arena);
    uint64_t groups = options->runs / group_size(&factors, options);
    situ_status status = analysis_uses(options, "sobol")
                             ? sobol_analyse(trials, &factors, groups ? groups : USUAL_PAIRS, findings)
                             : morris_analyse(trials, &factors, groups ? groups : USUAL_PATHS, findings);
    remark_on_lost_outputs(&factors, findings);
    return status;
}

const AnalysisKind sensitivity_analysis = {
    .name = "sensitivity",
    .methods = (const char *const[]){"sobol", "morris", NULL},
    .scope = {.varies = true, .outputs = OUTPUTS_ALL},
    .check = check,
    .run = run,
};

/* Each pair of points A and B is run with the points that take one factor from B and the rest from A. The estimators
 * are Saltelli's (2010) for the first index and Jansen's for the total one.
 *
 * Sobol's points are not independent, so their spread says nothing of the error. They therefore come in several sets,
 * each scrambled by itself, and the intervals are a jackknife over the sets. */
#include "engine/analysis/sobol.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "engine/analysis/designs.h"
#include "engine/study/statistics.h"
#include "kernel/random.h"

enum { LEAST_SETS = 8, MOST_SETS = 2 * LEAST_SETS - 1 };

/* For one output and one factor. `change` is what taking the factor from B does to the output at A. */
typedef struct {
    long double change, change_squared, change_by_b;
} EffectSums;

/* For one output. Its values are counted from `origin`, since a large mean would swallow the variance. */
typedef struct {
    long double values, squares; /* at A and at B */
    EffectSums *effects;
} OutputSums;

typedef struct {
    Trials *trials;
    const Factors *factors;
    uint32_t output_count, set_count, set_size;
    SobolAxis *axes;
    double *origins;
    uint64_t pairs[MOST_SETS], whole_pairs; /* that have all their runs */
    OutputSums *sums[MOST_SETS];
} SobolStudy;

static void add_trials(const SobolStudy *study, uint64_t pair, Trial *group, Arena *arena) {
    const Factors *factors = study->factors;
    size_t count = factors->coordinate_count;
    uint64_t key = design_key(random_key(factors->space->seed, 0, "sobol points"), pair / study->set_size);
    double *a = ARENA_NEW(arena, double, 3 * count), *b = a + count, *mixed = b + count;
    for (size_t i = 0; i < 2 * count; i++)
        a[i] = design_sobol(&study->axes[i], design_key(key, i), (uint32_t)(pair % study->set_size));
    group[0] = factors_trial(factors, a, arena);
    group[1] = factors_trial(factors, b, arena);
    for (uint32_t i = 0; i < factors->count; i++) {
        const Factor *factor = &factors->items[i];
        memcpy(mixed, a, count * sizeof *a);
        memcpy(mixed + factor->first, b + factor->first, factor->count * sizeof *b);
        group[i + 2] = factors_trial(factors, mixed, arena);
    }
}

static void add_outcomes(SobolStudy *study, uint64_t pair, const Trial *group) {
    uint64_t set = pair / study->set_size;
    for (uint32_t i = 0; i < study->factors->count + 2; i++)
        if (group[i].state != TRIAL_FINISHED)
            return;
    if (study->whole_pairs++ == 0)
        memcpy(study->origins, group->outputs, study->output_count * sizeof(double));
    study->pairs[set]++;
    for (uint32_t output = 0; output < study->output_count; output++) {
        OutputSums *sums = &study->sums[set][output];
        long double a = (long double)group[0].outputs[output] - study->origins[output];
        long double b = (long double)group[1].outputs[output] - study->origins[output];
        sums->values += a + b;
        sums->squares += a * a + b * b;
        for (uint32_t i = 0; i < study->factors->count; i++) {
            long double change = (long double)group[i + 2].outputs[output] - group[0].outputs[output];
            sums->effects[i].change += change;
            sums->effects[i].change_squared += change * change;
            sums->effects[i].change_by_b += change * b;
        }
    }
}

static situ_status run_pairs(SobolStudy *study) {
    uint32_t group_size = study->factors->count + 2, room = factors_batch_groups(study->factors, group_size);
    uint64_t pairs = (uint64_t)study->set_count * study->set_size;
    g_autofree Trial *batch = g_new(Trial, (size_t)room * group_size);
    Arena *arena = arena_new();
    situ_status status = SITU_OK;
    trials_expect(study->trials, pairs * group_size);
    for (uint64_t first = 0; status == SITU_OK && first < pairs; first += room) {
        size_t count = MIN(room, pairs - first);
        arena_clear(arena);
        for (size_t i = 0; i < count; i++)
            add_trials(study, first + i, batch + i * group_size, arena);
        status = trials_run(study->trials, batch, count * group_size, EXTRAS_NONE);
        for (size_t i = 0; status == SITU_OK && i < count; i++)
            add_outcomes(study, first + i, batch + i * group_size);
    }
    arena_free(arena);
    return status;
}

/* From all sets but `left_out`. */
static double estimate_index(const SobolStudy *study, uint32_t output, uint32_t factor, bool is_total,
                             uint32_t left_out) {
    long double pairs = 0, values = 0, squares = 0;
    EffectSums effect = {0};
    for (uint32_t set = 0; set < study->set_count; set++) {
        const OutputSums *sums = &study->sums[set][output];
        if (set == left_out)
            continue;
        pairs += study->pairs[set];
        values += sums->values;
        squares += sums->squares;
        effect.change += sums->effects[factor].change;
        effect.change_squared += sums->effects[factor].change_squared;
        effect.change_by_b += sums->effects[factor].change_by_b;
    }
    if (pairs == 0 || effect.change_squared == 0)
        return pairs == 0 ? NAN : 0;
    long double mean = values / (2 * pairs), variance = squares / (2 * pairs) - mean * mean;
    long double share = is_total ? effect.change_squared / 2 : effect.change_by_b - mean * effect.change;
    return variance > 0 ? (double)(share / pairs / variance) : NAN;
}

static double add_index(const SobolStudy *study, uint32_t output, uint32_t factor, bool is_total, Findings *findings) {
    double index = estimate_index(study, output, factor, is_total, NO_ID), shifts[MOST_SETS], reach = 0;
    for (uint32_t set = 0; set < study->set_count; set++) {
        shifts[set] = (study->set_count - 1) * (index - estimate_index(study, output, factor, is_total, set));
        reach = isnan(shifts[set]) ? INFINITY : reach;
    }
    if (reach == 0) {
        statistics_sort(shifts, study->set_count);
        Estimate mean = statistics_mean(shifts, study->set_count);
        reach = mean.high - mean.value;
    }
    findings_interval(findings, factors_name(study->factors, output, factor, findings->arena),
                      is_total ? "total" : "first", index, index - reach, index + reach, "");
    return index;
}

static void conclude(const SobolStudy *study, Findings *findings) {
    const Factors *factors = study->factors;
    uint64_t pairs = (uint64_t)study->set_count * study->set_size;
    g_autofree bool *has_effect = g_new0(bool, factors->count);
    for (uint32_t output = 0; output < study->output_count; output++) {
        bool varies = false;
        for (uint32_t factor = 0; factor < factors->count; factor++) {
            add_index(study, output, factor, false, findings);
            if (add_index(study, output, factor, true, findings) != 0)
                has_effect[factor] = varies = true;
        }
        if (!varies)
            findings_remark(findings, "No factor changed '%s' in any run, so its indices are given as 0.",
                            factors->space->outputs.items[output].name);
    }
    factors_remark_idle(factors, has_effect, findings);
    factors_remark_held(factors, findings);
    if (study->whole_pairs < pairs)
        findings_remark(findings,
                        "The indices leave out %" PRIu64 " of %" PRIu64 " groups of runs, in each of which "
                        "some run gave no result. They do not hold for the whole ranges.",
                        pairs - study->whole_pairs, pairs);
}

situ_status sobol_analyse(Trials *trials, const Factors *factors, uint64_t points, Findings *findings) {
    Arena *arena = arena_new();
    SobolStudy study = {trials, factors, factors->space->outputs.count, .set_size = 1};
    while (points / study.set_size > MOST_SETS)
        study.set_size *= 2;
    study.set_count = (uint32_t)(points / study.set_size);
    study.origins = ARENA_NEW(arena, double, study.output_count);
    study.axes = ARENA_NEW(arena, SobolAxis, (size_t)2 * factors->coordinate_count);
    for (uint32_t i = 0; i < 2 * factors->coordinate_count; i++)
        study.axes[i] = design_sobol_axis(i);
    /* An arena does not align for a long double. */
    for (uint32_t set = 0; set < study.set_count; set++) {
        study.sums[set] = arena_own(arena, g_new0(OutputSums, study.output_count), g_free);
        for (uint32_t output = 0; output < study.output_count; output++)
            study.sums[set][output].effects = arena_own(arena, g_new0(EffectSums, factors->count), g_free);
    }
    situ_status status = run_pairs(&study);
    if (status == SITU_OK && study.whole_pairs)
        conclude(&study, findings);
    arena_free(arena);
    return status;
}

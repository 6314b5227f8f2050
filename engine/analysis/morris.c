/* A path moves each factor once, in a random order. A step covers a quarter to three quarters of the range. Its length
 * is drawn, since a fixed one would miss whatever repeats at that length. */
#include "engine/analysis/morris.h"

#include <math.h>

#include "engine/analysis/designs.h"
#include "kernel/random.h"

typedef struct {
    uint32_t factor;
    double length; /* as a share of the whole range, with its sign */
} MorrisStep;

/* Of the effects of one factor on one output, by Welford's method. */
typedef struct {
    double count, mean, squares, sizes;
} EffectMoments;

/* The step as the values have it, which for a whole number differs from the one that was drawn. */
static double true_length(const Varied *varied, double from, double to) {
    return (varied_share(varied, varied_value(varied, to)) - varied_share(varied, varied_value(varied, from))) /
           (varied_share(varied, varied->high) - varied_share(varied, varied->low));
}

static double draw_step(const Factor *factor, uint64_t key, double *from, double *to) {
    for (uint64_t attempt = 0;; attempt++) {
        uint64_t own = design_key(key, attempt);
        double length = 0.25 + design_uniform(own, 0) / 2;
        bool falls = design_uniform(own, 1) < 0.5;
        for (uint32_t i = factor->first; i < factor->first + factor->count; i++) {
            double low = design_uniform(own, i + 2) * (1 - length), high = fmin(low + length, 1 - 0x1p-53);
            from[i] = falls ? high : low;
            to[i] = falls ? low : high;
        }
        length = factor->varied ? true_length(factor->varied, from[factor->first], to[factor->first])
                 : falls        ? -length
                                : length;
        if (length != 0)
            return length;
    }
}

static void add_path(const Factors *factors, uint64_t path, Trial *trials, MorrisStep *steps, Arena *arena) {
    uint64_t key = design_key(random_key(factors->space->seed, 0, "morris paths"), path);
    double *point = ARENA_NEW(arena, double, factors->coordinate_count);
    double *target = ARENA_NEW(arena, double, factors->coordinate_count);
    for (uint32_t i = 0; i < factors->count; i++) {
        uint32_t factor = design_shuffle(design_key(key, 0), i, factors->count);
        steps[i] = (MorrisStep){factor, draw_step(&factors->items[factor], design_key(key, factor + 1), point, target)};
    }
    trials[0] = factors_trial(factors, point, arena);
    for (uint32_t i = 0; i < factors->count; i++) {
        const Factor *factor = &factors->items[steps[i].factor];
        for (uint32_t k = factor->first; k < factor->first + factor->count; k++)
            point[k] = target[k];
        trials[i + 1] = factors_trial(factors, point, arena);
    }
}

static void add_effects(const Factors *factors, const Trial *trials, const MorrisStep *steps, EffectMoments *all) {
    for (uint32_t i = 0; i < factors->count; i++) {
        if (trials[i].state != TRIAL_FINISHED || trials[i + 1].state != TRIAL_FINISHED)
            continue;
        for (size_t output = 0; output < factors->space->outputs.count; output++) {
            EffectMoments *moments = &all[output * factors->count + steps[i].factor];
            double effect = (trials[i + 1].outputs[output] - trials[i].outputs[output]) / steps[i].length;
            double deviation = effect - moments->mean;
            moments->mean += deviation / ++moments->count;
            moments->squares += deviation * (effect - moments->mean);
            moments->sizes += fabs(effect);
        }
    }
}

static void conclude(const Factors *factors, const EffectMoments *moments, double paths, Findings *findings) {
    const TrialOutputs *outputs = &factors->space->outputs;
    g_autofree bool *has_effect = g_new0(bool, factors->count);
    bool lacks_some = false, has_correlations = false;
    for (uint32_t output = 0; output < outputs->count; output++) {
        for (uint32_t factor = 0; factor < factors->count; factor++, moments++) {
            const char *name = factors_name(factors, output, factor, findings->arena),
                       *unit = outputs->items[output].unit;
            findings_number(findings, name, "mu_star", moments->count > 0 ? moments->sizes / moments->count : NAN,
                            unit);
            findings_number(findings, name, "sigma",
                            moments->count > 1 ? sqrt(moments->squares / (moments->count - 1)) : NAN, unit);
            has_effect[factor] |= moments->sizes != 0 || moments->count == 0;
            lacks_some |= moments->count < paths;
            has_correlations |= factors->items[factor].is_correlated;
        }
    }
    factors_remark_idle(factors, has_effect, findings);
    factors_remark_held(factors, findings);
    if (has_correlations)
        findings_remark(findings, "Each factor has moved by itself, whatever its correlations.");
    if (lacks_some)
        findings_remark(findings, "The figures leave out each step from or to a run that gave no result. They do not "
                                  "hold for the whole ranges.");
}

situ_status morris_analyse(Trials *trials, const Factors *factors, uint64_t paths, Findings *findings) {
    size_t size = factors->count + 1, room = factors_batch_groups(factors, factors->count + 1);
    g_autofree Trial *batch = g_new(Trial, room * size);
    g_autofree MorrisStep *steps = g_new(MorrisStep, room * size);
    g_autofree EffectMoments *moments = g_new0(EffectMoments, (size_t)factors->space->outputs.count * factors->count);
    Arena *arena = arena_new();
    situ_status status = SITU_OK;
    trials_expect(trials, paths * size);
    for (uint64_t first = 0; status == SITU_OK && first < paths; first += room) {
        size_t count = MIN(room, paths - first);
        arena_clear(arena);
        for (size_t i = 0; i < count; i++)
            add_path(factors, first + i, batch + i * size, steps + i * size, arena);
        status = trials_run(trials, batch, count * size, EXTRAS_NONE);
        for (size_t i = 0; status == SITU_OK && i < count; i++)
            add_effects(factors, batch + i * size, steps + i * size, moments);
    }
    if (status == SITU_OK)
        conclude(factors, moments, (double)paths, findings);
    arena_free(arena);
    return status;
}

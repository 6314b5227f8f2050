#include "engine/analysis/factors.h"

#include <math.h>

#include "kernel/draws.h"
#include "kernel/vm/program.h"

enum { MOST_IN_BATCH = 4096, MOST_BATCH_NUMBERS = 1 << 20, MOST_NAMED = 12 };

static bool is_varied(const TrialSpace *space, uint32_t resource) {
    for (uint32_t i = 0; i < space->varied_count; i++)
        if (space->varied[i].resource == resource)
            return true;
    return false;
}

static bool is_free(const TrialSpace *space, const Correlate *member) {
    return member->draw != NO_ID && !is_varied(space, space->model->plan.draws[member->draw].resource);
}

static double normal_correlation(const Correlations *all, size_t a, size_t b) {
    double sum = 0;
    for (size_t k = 0; k <= MIN(a, b); k++)
        sum += all->factor[a * (a + 1) / 2 + k] * all->factor[b * (b + 1) / 2 + k];
    return sum;
}

/* Whether the draw goes with one that is a factor too. */
static bool has_partner(const TrialSpace *space, uint32_t draw) {
    const double rounding = 1e-9;
    const Correlations *all = space->model->plan.correlations;
    uint32_t own = 0;
    while (all->members[own].draw != draw)
        own++;
    for (uint32_t other = 0; other < all->count; other++)
        if (other != own && is_free(space, &all->members[other]) &&
            fabs(normal_correlation(all, own, other)) > rounding)
            return true;
    return false;
}

Factors factors_list(const TrialSpace *space, Arena *arena) {
    const Plan *plan = &space->model->plan;
    Factor *items = ARENA_NEW(arena, Factor, space->varied_count + plan->draw_count);
    uint32_t *draws = ARENA_NEW(arena, uint32_t, plan->draw_count);
    Factors factors = {space, items, space->varied_count, space->varied_count, draws};
    for (uint32_t i = 0; i < space->varied_count; i++)
        items[i] = (Factor){space->varied[i].path, &space->varied[i], .first = i, .count = 1};
    for (uint32_t i = 0; i < plan->draw_count; i++) {
        const ConstantDraw *draw = &plan->draws[i];
        if (is_varied(space, draw->resource))
            continue;
        if (i == 0 || draw[-1].resource != draw->resource)
            items[factors.count++] = (Factor){plan->resources[draw->resource].path, .first = factors.coordinate_count};
        items[factors.count - 1].count++;
        items[factors.count - 1].is_correlated |= draw->is_correlated && has_partner(space, i);
        draws[factors.coordinate_count++ - space->varied_count] = i;
    }
    return factors;
}

Trial factors_trial(const Factors *factors, const double *point, Arena *arena) {
    const TrialSpace *space = factors->space;
    double *values = ARENA_NEW(arena, double, space->varied_count + space->draw_count);
    double *uniforms = values + space->varied_count;
    for (uint32_t i = 0; i < space->varied_count; i++)
        values[i] = varied_value(&space->varied[i], point[i]);
    for (uint32_t i = 0; i < space->draw_count; i++)
        uniforms[i] = NAN;
    for (uint32_t i = space->varied_count; i < factors->coordinate_count; i++)
        uniforms[factors->draws[i - space->varied_count]] = point[i];
    return (Trial){.values = values, .uniforms = space->draw_count ? uniforms : NULL};
}

uint32_t factors_batch_groups(const Factors *factors, uint32_t group_size) {
    return MAX(MIN(MOST_IN_BATCH, MOST_BATCH_NUMBERS / factors->coordinate_count) / group_size, 1);
}

const char *factors_name(const Factors *factors, uint32_t output, uint32_t factor, Arena *arena) {
    return arena_printf(arena, "%s:%s", factors->space->outputs.items[output].name, factors->items[factor].path);
}

static bool has_draw(Program program) {
    for (uint32_t i = 0; program.shape && i < program.shape->count; i++) {
        const Instruction *at = &program.shape->instructions[i];
        if (at->operation == OP_SERVICE && (at->c == SERVICE_DRAW || at->c == SERVICE_DRAW_OF_TICK))
            return true;
    }
    return false;
}

void factors_remark_held(const Factors *factors, Findings *findings) {
    const Plan *plan = &factors->space->model->plan;
    bool draws = factors->space->model->resampled != NULL;
    for (const Process *process = plan->processes; process < plan->processes + plan->process_count; process++) {
        draws |= has_draw(process->first_locals);
        for (uint32_t i = 0; i < process->step_count; i++)
            draws |= has_draw(process->steps[i].program);
    }
    for (uint32_t i = 0; i < plan->condition_count; i++)
        draws |= has_draw(plan->conditions[i].program);
    if (draws)
        findings_remark(findings, "Resampled years and draws during the run are no factors. Every run met those of "
                                  "replicate 0, so the figures leave out the spread that they cause.");
}

void factors_remark_idle(const Factors *factors, const bool *has_effect, Findings *findings) {
    g_autoptr(GString) names = g_string_new(NULL);
    uint32_t idle = 0;
    for (uint32_t i = 0; i < factors->count; i++)
        if (!has_effect[i] && idle++ < MOST_NAMED)
            g_string_append_printf(names, "%s'%s'", idle > 1 ? ", " : "", factors->items[i].path);
    if (idle > MOST_NAMED)
        g_string_append_printf(names, " and %u more", idle - MOST_NAMED);
    if (idle)
        findings_remark(findings, "%s changed no output in any run.", names->str);
}

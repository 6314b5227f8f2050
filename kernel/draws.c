#include "kernel/draws.h"

#include <float.h>

#include "kernel/compare.h"
#include "kernel/memory.h"
#include "kernel/quantiles.h"

int draws_compare(const void *first, const void *second) {
    const ConstantDraw *a = first, *b = second;
    return a->resource != b->resource ? compare_ids(&a->resource, &b->resource) : compare_ids(&a->site, &b->site);
}

uint32_t draws_find(const Plan *plan, uint32_t resource, uint32_t site) {
    const ConstantDraw *found = plan->draw_count ? bsearch(&(ConstantDraw){resource, .site = site}, plan->draws,
                                                           plan->draw_count, sizeof *found, draws_compare)
                                                 : NULL;
    return found ? (uint32_t)(found - plan->draws) : NO_ID;
}

static double uniform_of(uint64_t seed, uint32_t replicate, const char *path, uint32_t site) {
    Stream stream = {.key = random_key(seed, replicate, path)};
    return random_draw(&stream, draw_operand(DRAW_UNIFORM, DRAW_IN_CONSTANT, site), (double[]){0, 1});
}

double *draws_correlated(const Plan *plan, uint64_t seed, uint32_t replicate) {
    double *uniforms = memory_new(plan->draw_count, sizeof *uniforms);
    for (uint32_t i = 0; i < plan->draw_count; i++)
        uniforms[i] = NAN;
    const Correlations *set = plan->correlations;
    if (!set)
        return uniforms;
    double *normals = memory_new(set->count, sizeof *normals);
    const double *factor = set->factor;
    for (uint32_t i = 0; i < set->count; i++) {
        const Correlate *member = &set->members[i];
        double z = 0;
        normals[i] = normal_quantile(uniform_of(seed, replicate, member->path, 0));
        for (uint32_t k = 0; k <= i; k++)
            z += *factor++ * normals[k];
        if (member->draw != NO_ID)
            uniforms[member->draw] = fmin(fmax(normal_share(member->falls ? -z : z), DBL_EPSILON), 1 - DBL_EPSILON);
    }
    free(normals);
    return uniforms;
}

double *draws_uniforms(const Plan *plan, uint64_t seed, uint32_t replicate) {
    double *uniforms = draws_correlated(plan, seed, replicate);
    for (uint32_t i = 0; i < plan->draw_count; i++)
        if (isnan(uniforms[i]))
            uniforms[i] =
                uniform_of(seed, replicate, plan->resources[plan->draws[i].resource].path, plan->draws[i].site);
    return uniforms;
}

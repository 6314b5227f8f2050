/* A correlated draw takes the stratum of its rank among the plain replicates (Stein, 1987). */
#include "engine/analysis/hypercube.h"

#include <stdlib.h>

#include "engine/analysis/designs.h"
#include "kernel/compare.h"
#include "kernel/draws.h"

struct Hypercube {
    const Plan *plan;
    uint32_t count;
    uint64_t *keys; /* by draw */
    /* Of the replicates `from <= r < to`: a column for each correlated draw, and NULL for the others. */
    uint32_t from, to;
    double **columns;
};

Hypercube *hypercube_new(const Plan *plan, uint32_t count, Arena *arena) {
    Hypercube *cube = ARENA_NEW(arena, Hypercube, 1);
    *cube = (Hypercube){plan, count, ARENA_NEW(arena, uint64_t, plan->draw_count),
                        .columns = ARENA_NEW(arena, double *, plan->draw_count)};
    for (uint32_t i = 0; i < plan->draw_count; i++) {
        const ConstantDraw *draw = &plan->draws[i];
        /* By path, so that a new constant leaves the points of the others as they were. */
        cube->keys[i] = design_key(random_key(plan->seed, 0, plan->resources[draw->resource].path), draw->site);
        if (draw->is_correlated)
            cube->columns[i] = ARENA_NEW(arena, double, MIN(count, HYPERCUBE_MOST_RANKED));
    }
    return cube;
}

static int compare_places(const void *a, const void *b) {
    return compare_doubles(*(double *const *)a, *(double *const *)b);
}

static void stratify(double *column, uint32_t count, uint64_t key) {
    g_autofree double **order = g_new(double *, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = &column[i];
    qsort((void *)order, count, sizeof *order, compare_places);
    for (uint32_t rank = 0; rank < count; rank++)
        *order[rank] = design_within(key, rank, count);
}

static void rank_from(Hypercube *cube, uint32_t from) {
    const Plan *plan = cube->plan;
    cube->from = from;
    cube->to = MIN(from + HYPERCUBE_MOST_RANKED, cube->count);
    for (uint32_t replicate = from; replicate < cube->to; replicate++) {
        double *plain = draws_correlated(plan, plan->seed, replicate);
        for (uint32_t i = 0; i < plan->draw_count; i++)
            if (cube->columns[i])
                cube->columns[i][replicate - from] = plain[i];
        free(plain);
    }
    for (uint32_t i = 0; i < plan->draw_count; i++)
        if (cube->columns[i])
            stratify(cube->columns[i], cube->to - from, design_key(cube->keys[i], from));
}

void hypercube_point(Hypercube *cube, uint32_t replicate, double *uniforms) {
    if (cube->plan->correlations && replicate >= cube->to)
        rank_from(cube, replicate);
    for (uint32_t i = 0; i < cube->plan->draw_count; i++)
        uniforms[i] = cube->columns[i] ? cube->columns[i][replicate - cube->from]
                                       : design_latin(cube->keys[i], replicate, cube->count);
}

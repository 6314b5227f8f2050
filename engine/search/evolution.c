#include "engine/search/evolution.h"

#include <math.h>
#include <string.h>

enum {
    MOST_LISTED_DESIGNS = 1000,
    LEAST_POPULATION = 36, /* where a design is one run. With replicates so many would cost too much */
    LEAST_COMPLEXES = 4,
    LEAST_SHUFFLES = 6, /* for which the runs should reach; with fewer runs there are fewer complexes */
    MOST_IDLE_SHUFFLES = 10,
};

bool search_all_designs(Search *search) {
    double total = search_design_count(search);
    uint64_t room = search_runs_left(search) / search->goal->replicates + search->designs->len;
    if (total > (double)MIN(MOST_LISTED_DESIGNS, room))
        return false;
    size_t count = (size_t)total, n = search->dimension;
    g_autofree double *points = g_new(double, count *n + 1);
    g_autofree const Design **designs = g_new(const Design *, count);
    for (size_t i = 0; i < count; i++) {
        for (size_t axis = 0, rest = i; axis < n; axis++) {
            const Varied *varied = search->axes[axis];
            size_t values = (size_t)(varied->high - varied->low) + 1;
            points[i * n + axis] = varied_share(varied, varied->low + (double)(rest % values));
            rest /= values;
        }
    }
    search_try(search, points, count, designs);
    return true;
}

typedef struct {
    double *point;
    Merit merit;
} Candidate;

typedef enum { MOVE_REFLECT, MOVE_CONTRACT, MOVE_SCATTER } Move;

/* It takes one point at a time, so the complexes' points make one batch, whatever the number of jobs. */
typedef struct {
    Candidate *members; /* best first */
    GRand *chance;
    uint32_t steps_left;
    Move move;
    uint32_t worst; /* of the simplex at hand */
    double *centroid;
} Complex;

typedef struct {
    Search *search;
    uint32_t size, complex_count; /* `size` is that of a complex */
    Candidate *population;        /* best first */
    Complex *complexes;
    double *points;
    const Design **designs;
    bool *is_chosen;
} Evolution;

static int compare_candidates(const void *a, const void *b, void *unused) {
    (void)unused;
    Merit left = ((const Candidate *)a)->merit, right = ((const Candidate *)b)->merit;
    return merit_is_better(right, left) - merit_is_better(left, right);
}

/* The sort is stable, so ties do not depend on the C library. */
static void sort_candidates(Candidate *candidates, uint32_t count) {
    g_qsort_with_data(candidates, (gint)count, sizeof *candidates, compare_candidates, NULL);
}

/* Better members are more likely to be chosen, by a triangular distribution. */
static void choose_simplex(const Evolution *evolution, Complex *group) {
    uint32_t n = evolution->search->dimension, size = evolution->size;
    memset(evolution->is_chosen, 0, size * sizeof(bool));
    group->worst = 0;
    for (uint32_t chosen = 0; chosen <= n;) {
        uint32_t place = (uint32_t)(size + 0.5 - sqrt(0.25 + size * (size + 1.0) * (1 - g_rand_double(group->chance))));
        place = MIN(place, size - 1);
        chosen += !evolution->is_chosen[place];
        evolution->is_chosen[place] = true;
        group->worst = MAX(group->worst, place);
    }
    memset(group->centroid, 0, n * sizeof(double));
    for (uint32_t i = 0; i < group->worst; i++)
        for (uint32_t axis = 0; evolution->is_chosen[i] && axis < n; axis++)
            group->centroid[axis] += group->members[i].point[axis] / n;
}

static double scatter_within(const Evolution *evolution, const Complex *group, uint32_t axis) {
    double low = 1, high = 0;
    for (uint32_t i = 0; i < evolution->size; i++) {
        low = MIN(low, group->members[i].point[axis]);
        high = MAX(high, group->members[i].point[axis]);
    }
    return low + (high - low) * g_rand_double(group->chance);
}

/* A reflection that would leave the range goes half the way to its end. */
static void propose(const Evolution *evolution, Complex *group, double *point) {
    if (group->move == MOVE_REFLECT)
        choose_simplex(evolution, group);
    for (uint32_t axis = 0; axis < evolution->search->dimension; axis++) {
        double centre = group->centroid[axis], worst = group->members[group->worst].point[axis];
        double reflected = 2 * centre - worst, end = CLAMP(reflected, 0, 1);
        if (group->move == MOVE_REFLECT)
            point[axis] = end == reflected ? reflected : (centre + end) / 2;
        else
            point[axis] = group->move == MOVE_CONTRACT ? (centre + worst) / 2 : scatter_within(evolution, group, axis);
    }
}

static void hear(const Evolution *evolution, Complex *group, const double *point, Merit merit) {
    Candidate *worst = &group->members[group->worst];
    if (group->move != MOVE_SCATTER && !merit_is_better(merit, worst->merit)) {
        group->move++;
        return;
    }
    memcpy(worst->point, point, evolution->search->dimension * sizeof(double));
    worst->merit = merit;
    sort_candidates(group->members, evolution->size);
    group->move = MOVE_REFLECT;
    group->steps_left--;
}

static bool evolve_complexes(const Evolution *evolution) {
    Search *search = evolution->search;
    Complex *end = evolution->complexes + evolution->complex_count;
    for (;;) {
        size_t count = 0;
        for (Complex *group = evolution->complexes; group < end; group++)
            if (group->steps_left)
                propose(evolution, group, evolution->points + count++ * search->dimension);
        if (!count)
            return true;
        if (!search_try(search, evolution->points, count, evolution->designs))
            return false;
        count = 0;
        for (Complex *group = evolution->complexes; group < end; group++) {
            if (group->steps_left) {
                hear(evolution, group, evolution->points + count * search->dimension,
                     search_merit(search, evolution->designs[count]));
                count++;
            }
        }
    }
}

/* Deals the population out, evolves each complex, and gathers them again. */
static bool shuffle(const Evolution *evolution) {
    uint32_t complexes = evolution->complex_count, total = complexes * evolution->size;
    for (uint32_t i = 0; i < total; i++) {
        evolution->complexes[i % complexes].members[i / complexes] = evolution->population[i];
        evolution->complexes[i % complexes].steps_left = evolution->size;
    }
    if (!evolve_complexes(evolution))
        return false;
    for (uint32_t i = 0; i < total; i++)
        evolution->population[i] = evolution->complexes[i % complexes].members[i / complexes];
    sort_candidates(evolution->population, total);
    return true;
}

static bool populate(const Evolution *evolution, Arena *arena) {
    Search *search = evolution->search;
    size_t n = search->dimension, total = (size_t)evolution->complex_count * evolution->size;
    double *points = ARENA_NEW(arena, double, total *n);
    GRand *chance = search_chance(search, "first points", 0);
    memcpy(points, search->own_point, n * sizeof(double));
    search_scatter(search, chance, points + n, total - 1);
    g_rand_free(chance);
    if (!search_try(search, points, total, evolution->designs))
        return false;
    for (size_t i = 0; i < total; i++)
        evolution->population[i] = (Candidate){points + i * n, search_merit(search, evolution->designs[i])};
    sort_candidates(evolution->population, (uint32_t)total);
    return true;
}

/* The worst quarter is left out, since scattered points keep joining it. */
static uint32_t core_size(const Evolution *evolution) { return evolution->complex_count * evolution->size * 3 / 4; }

static bool has_shrunk(const Evolution *evolution) {
    const double *best = evolution->population->point;
    for (uint32_t i = 1; i <= core_size(evolution); i++)
        for (uint32_t axis = 0; axis < evolution->search->dimension; axis++)
            if (fabs(evolution->population[i].point[axis] - best[axis]) > 1e-6)
                return false;
    return true;
}

/* A difference is small beside both the best value and the widest spread so far, so a flat start is no agreement. Near
 * a perfect fit it is small beside the first best value. */
static void evolve(const Evolution *evolution, double tolerance) {
    const Candidate *best = evolution->population, *last = best + core_size(evolution);
    Merit mark = best->merit;
    double widest = 0, first = NAN;
    for (int idle = 0; idle < MOST_IDLE_SHUFFLES && !has_shrunk(evolution); idle++) {
        bool is_level = isfinite(best->merit.breach) && last->merit.breach == best->merit.breach;
        double spread = is_level ? last->merit.value - best->merit.value : NAN;
        first = is_level && isnan(first) ? fabs(best->merit.value) : first;
        widest = fmax(widest, spread);
        double small = tolerance * fmin(fmax(fabs(best->merit.value), 1e-5 * first), widest);
        if (spread < small || !shuffle(evolution))
            return;
        if (best->merit.breach < mark.breach * (1 - tolerance / 10) ||
            (best->merit.breach == mark.breach && best->merit.value < mark.value - small / 10)) {
            mark = best->merit;
            idle = -1;
        }
    }
}

void search_evolve(Search *search, double tolerance) {
    uint32_t n = search->dimension, size = 2 * n + 1;
    uint64_t last_run = search->last_run;
    search->last_run -= search_runs_left(search) / search->goal->replicates / 4 * search->goal->replicates;
    uint64_t afforded = search_runs_left(search) / search->goal->replicates / size / LEAST_SHUFFLES;
    uint32_t wanted =
        MAX(MAX(LEAST_COMPLEXES, n), search->goal->replicates > 1 ? 0 : (LEAST_POPULATION + size - 1) / size);
    uint32_t complexes = (uint32_t)CLAMP(afforded, 2, wanted);
    Arena *arena = arena_new();
    Evolution evolution = {search,
                           size,
                           complexes,
                           ARENA_NEW(arena, Candidate, (size_t)complexes * size),
                           ARENA_NEW(arena, Complex, complexes),
                           ARENA_NEW(arena, double, (size_t)complexes *n),
                           ARENA_NEW(arena, const Design *, (size_t)complexes *size),
                           ARENA_NEW(arena, bool, size)};
    for (uint32_t i = 0; i < complexes; i++)
        evolution.complexes[i] =
            (Complex){ARENA_NEW(arena, Candidate, size),
                      arena_own(arena, search_chance(search, "complex", i), (GDestroyNotify)g_rand_free),
                      .centroid = ARENA_NEW(arena, double, n)};
    if (populate(&evolution, arena))
        evolve(&evolution, tolerance);
    search->last_run = last_run;
    arena_free(arena);
}

#include "engine/search/squares.h"

#include <math.h>
#include <string.h>

enum {
    MOST_ITERATIONS = 200,
    MOST_ITERATIONS_FROM_AFAR = 50,
    WANTED_AGREEMENTS = 2,
    LEAST_STARTS = 8,
    STARTS_PER_AXIS = 4
};
enum { WANTS_RESIDUALS = 1, GO_ON = 0, STOP = -1 }; /* in cminpack's callback */

double axis_step(const Varied *varied, double share, double part) {
    if (varied->is_log)
        return MIN(part / log(varied->high / varied->low), 10 * part);
    return part * CLAMP(fabs(varied_value(varied, share)) / (varied->high - varied->low), 1e-3, 10);
}

/* cminpack knows no bounds. So a point outside the cube is run on its surface, and if cminpack takes it, it is started
 * again from there. An axis on which the descent leads out of the cube is held. */
typedef struct {
    Search *search;
    size_t length;   /* of the residuals; cminpack gets zeros after them, if there are fewer than axes */
    double breach;   /* of the first design */
    double *point;   /* that cminpack has taken last */
    double *probes;  /* a point for each axis */
    double *changed; /* their residuals */
    const Design **designs;
    const Design *lowest;
    const Design *known; /* an optimum that it need not find again, or NULL */
    int iterations_left;
    bool has_left_cube;
} Squares;

/* cminpack measures its steps against the size of the point, which must not be near 0. */
static const double OFFSET = 1;

static void place_point(const Squares *squares, const double *shifted, double *point) {
    for (uint32_t axis = 0; axis < squares->search->dimension; axis++)
        point[axis] = axis < squares->search->smooth_count ? CLAMP(shifted[axis] - OFFSET, 0, 1) : squares->point[axis];
}

static bool is_usable(const Squares *squares, const Design *design) {
    return search_merit(squares->search, design).breach <= squares->breach;
}

/* Whether the design lies in the hollow of the known optimum, so that going on would only lead there. */
static bool has_arrived(const Squares *squares, const Design *design) {
    if (!squares->known)
        return false;
    Merit own = search_merit(squares->search, design), known = search_merit(squares->search, squares->known);
    bool is_near = own.breach == known.breach && own.value >= known.value && own.value <= 1.02 * known.value;
    for (uint32_t axis = 0; axis < squares->search->smooth_count; axis++)
        is_near &= fabs(design->point[axis] - squares->known->point[axis]) < 0.02;
    return is_near;
}

/* Huge residuals make it take a shorter step. */
static int give_residuals(Squares *squares, const double *shifted, double *residuals, size_t count) {
    Search *search = squares->search;
    const Design *design = NULL;
    place_point(squares, shifted, squares->probes);
    if (!search_try_residuals(search, squares->probes, 1, &design, residuals))
        return STOP;
    for (size_t i = is_usable(squares, design) ? squares->length : 0; i < count; i++)
        residuals[i] = i < squares->length ? 1e140 : 0;
    if (merit_is_better(search_merit(search, design), search_merit(search, squares->lowest)))
        squares->lowest = design;
    if (!has_arrived(squares, design))
        return GO_ON;
    squares->lowest = squares->known;
    return STOP;
}

static void fill_column(const Squares *squares, uint32_t axis, const double *residuals, double *column) {
    double share = squares->point[axis], step = squares->probes[axis * squares->search->dimension + axis] - share;
    const double *changed = squares->changed + axis * squares->length;
    double slope = 0;
    for (size_t i = 0; i < squares->length; i++) {
        column[i] = (changed[i] - residuals[i]) / step;
        slope += column[i] * residuals[i];
    }
    if ((share == 0 && slope > 0) || (share == 1 && slope < 0) || !isfinite(slope))
        memset(column, 0, squares->length * sizeof(double));
}

static int give_slopes(Squares *squares, const double *shifted, const double *residuals, double *slopes, size_t rows) {
    Search *search = squares->search;
    size_t n = search->dimension;
    place_point(squares, shifted, squares->point);
    for (uint32_t axis = 0; axis < search->smooth_count; axis++) {
        double share = squares->point[axis], step = axis_step(search->axes[axis], share, 1e-6);
        squares->has_left_cube |= shifted[axis] < OFFSET || shifted[axis] > OFFSET + 1;
        memcpy(squares->probes + axis * n, squares->point, n * sizeof(double));
        squares->probes[axis * n + axis] += share + step <= 1 ? step : -step;
    }
    if (squares->iterations_left-- <= 0 || squares->has_left_cube ||
        !search_try_residuals(search, squares->probes, search->smooth_count, squares->designs, squares->changed))
        return STOP;
    memset(slopes, 0, rows * search->smooth_count * sizeof(double));
    for (uint32_t axis = 0; axis < search->smooth_count; axis++)
        if (is_usable(squares, squares->designs[axis]))
            fill_column(squares, axis, residuals, slopes + axis * rows);
    return GO_ON;
}

static int answer(void *context, int count, int axes, const double *shifted, double *residuals, double *slopes,
                  int rows, int wanted) {
    (void)axes;
    return wanted == WANTS_RESIDUALS ? give_residuals(context, shifted, residuals, (size_t)count)
                                     : give_slopes(context, shifted, residuals, slopes, (size_t)rows);
}

/* It gives the best design that it has met. */
static const Design *descend(Search *search, const Minimizers *minimizers, const Design *from, const Design *known,
                             double tolerance, int iterations) {
    size_t n = search->smooth_count, length = search_residual_count(search), rows = MAX(length, n);
    Arena *arena = arena_new();
    Squares squares = {search,
                       length,
                       search_merit(search, from).breach,
                       arena_copy(arena, from->point, search->dimension * sizeof(double)),
                       ARENA_NEW(arena, double, n * search->dimension),
                       ARENA_NEW(arena, double, n *length),
                       ARENA_NEW(arena, const Design *, n),
                       from,
                       known,
                       iterations,
                       true};
    double *shifted = ARENA_NEW(arena, double, 6 * n), *scales = shifted + n, *work = scales + n;
    double *residuals = ARENA_NEW(arena, double, (n + 2) * rows), *slopes = residuals + 2 * rows;
    int *pivots = ARENA_NEW(arena, int, n), evaluations = 0, differences = 0;
    while (squares.has_left_cube && squares.iterations_left > 0) {
        squares.has_left_cube = false;
        for (size_t axis = 0; axis < n; axis++) {
            shifted[axis] = squares.point[axis] + OFFSET;
            scales[axis] = 1;
        }
        minimizers->lmder(answer, &squares, (int)rows, (int)n, shifted, residuals, slopes, (int)rows, tolerance, 1e-12,
                          0, 3 * iterations, scales, 2, 0.1, 0, &evaluations, &differences, pivots, work, work + n,
                          work + 2 * n, work + 3 * n, residuals + rows);
    }
    arena_free(arena);
    return squares.lowest;
}

void descend_by_squares(Search *search, const Minimizers *minimizers, const Design *from) {
    /* A few rows are cheap, and may leave a long, flat valley. With many, this ends within a small part of an sd.
     */
    double rows = (double)search_residual_count(search);
    descend(search, minimizers, from, NULL, CLAMP(1e-14 * rows * rows, 1e-13, 1e-7), MOST_ITERATIONS);
}

void search_descend_again(Search *search, const Minimizers *minimizers) {
    if (!search->smooth_count || search->is_cut_short || search->status != SITU_OK)
        return;
    size_t n = search->dimension, count = LEAST_STARTS + STARTS_PER_AXIS * (size_t)search->smooth_count;
    g_autofree double *points = g_new(double, count *n);
    GRand *chance = search_chance(search, "descents", 0);
    search_scatter(search, chance, points, count);
    g_rand_free(chance);
    /* These are a check on a search that has ended, so they may use up the runs, and at most double them. */
    uint64_t last_run = search->last_run;
    search_allow(search, MIN(search_runs_left(search), trials_tally(search->trials)->runs));
    const Design *polished = search->best;
    for (size_t i = 0, agreements = 0; i < count && agreements < WANTED_AGREEMENTS; i++) {
        Merit best = search_merit(search, search->best);
        memcpy(points + i * n + search->smooth_count, search->best->point + search->smooth_count,
               (n - search->smooth_count) * sizeof(double));
        const Design *start = search_try_one(search, points + i * n);
        if (!start || !start->figures)
            continue;
        Merit found =
            search_merit(search, descend(search, minimizers, start, search->best, 1e-6, MOST_ITERATIONS_FROM_AFAR));
        double slack = 1e-4 * best.value + 1e-20 * search_merit(search, start).value;
        if (found.breach == best.breach && found.value <= best.value + slack)
            agreements = found.value < best.value - slack ? 0 : agreements + 1;
    }
    search->last_run = last_run;
    search->is_cut_short = false;
    Merit before = search_merit(search, polished);
    if (merit_is_better(search_merit(search, search->best), (Merit){before.breach, before.value * (1 - 1e-9)}))
        search_polish(search, minimizers, descend_by_squares);
}

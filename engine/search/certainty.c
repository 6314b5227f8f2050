#include "engine/search/certainty.h"

#include <math.h>
#include <string.h>

#include "engine/search/squares.h"

enum { MOST_SWEEPS = 60 };
/* Of the slopes' products, with each axis scaled to 1. Differences leave about 1e-16 where there should be 0. */
static const double LEAST_EIGENVALUE = 1e-12;
static const double WIDE_STEP = 0.05, INTERVAL_IN_SDS = 3.92, TIED_CORRELATION = 0.95;

uint64_t certainty_runs(const Search *search) { return 4 * (uint64_t)search->dimension + 1; }

static bool has_same_figures(const Search *search, const Design *a, const Design *b) {
    return a && a->figures && search->goal->is_alike(search->goal->context, a->figures, b->figures);
}

void search_restore_idle(Search *search, bool *is_idle) {
    g_autofree double *point = g_new(double, search->dimension + 1);
    bool was_cut_short = search->is_cut_short;
    for (uint32_t axis = 0; axis < search->dimension; axis++) {
        const Design *best = search->best, *design = best;
        const double shares[] = {0, 1, search->own_point[axis]};
        memcpy(point, best->point, search->dimension * sizeof(double));
        is_idle[axis] = true;
        for (size_t i = 0; i < G_N_ELEMENTS(shares) && is_idle[axis]; i++) {
            point[axis] = shares[i];
            is_idle[axis] = has_same_figures(search, design = search_try_one(search, point), best);
        }
        search->best = is_idle[axis] ? design : search->best;
    }
    search->is_cut_short = was_cut_short;
}

typedef struct {
    Search *search;
    const Design *best;
    size_t length;
    double *residuals, *beside; /* at the best design, and at two beside it */
    double *slopes;             /* a column for each axis, by its share */
    double *points;
} Survey;

/* Two runs give a slope of the second order, also at the end of a range. False if there is none. */
static bool find_slopes(const Survey *survey, uint32_t axis, double step) {
    Search *search = survey->search;
    size_t n = search->dimension;
    double share = survey->best->point[axis], offsets[2];
    const Design *designs[2];
    for (size_t i = 0; i < 2; i++) {
        memcpy(survey->points + i * n, survey->best->point, n * sizeof(double));
        offsets[i] = i ? step : -step;
        if (share + offsets[i] < 0 || share + offsets[i] > 1)
            offsets[i] *= -2;
        survey->points[i * n + axis] += offsets[i];
    }
    if (!search_try_residuals(search, survey->points, 2, designs, survey->beside))
        return false;
    double breach = search_merit(search, survey->best).breach, a = offsets[0], b = offsets[1];
    bool has[] = {search_merit(search, designs[0]).breach == breach, search_merit(search, designs[1]).breach == breach};
    for (size_t i = 0; i < survey->length; i++) {
        double first = (survey->beside[i] - survey->residuals[i]) / a;
        double second = (survey->beside[survey->length + i] - survey->residuals[i]) / b;
        double both = (b * first - a * second) / (b - a);
        survey->slopes[axis * survey->length + i] = has[0] && has[1] ? both : has[0] ? first : second;
    }
    return has[0] || has[1];
}

static double dot(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* A whole number, or one that acts in steps, has no slope. It is firm if the residuals change beside the best value. */
static Grip feel_steps(const Survey *survey, uint32_t axis) {
    Search *search = survey->search;
    const Varied *varied = search->axes[axis];
    Grip grip = GRIP_UNKNOWN;
    for (int side = -1; side <= 1; side += 2) {
        double *point = memcpy(survey->points, survey->best->point, search->dimension * sizeof(double));
        double value = survey->best->values[search_place(search, axis)] + side;
        point[axis] += side * WIDE_STEP;
        if (varied->is_whole ? value < varied->low || value > varied->high : point[axis] < 0 || point[axis] > 1)
            continue;
        if (varied->is_whole)
            point[axis] = varied_share(varied, value);
        const Design *design = search_try_one(search, point);
        if (has_same_figures(search, design, survey->best))
            return GRIP_FLAT;
        grip = design ? GRIP_FIRM : grip;
    }
    return grip;
}

static void rotate(double *a, double *b, size_t count, size_t stride, double cosine, double sine) {
    for (size_t i = 0; i < count * stride; i += stride) {
        double first = a[i];
        a[i] = cosine * first - sine * b[i];
        b[i] = sine * first + cosine * b[i];
    }
}

/* Jacobi's method. It leaves the eigenvalues on the diagonal, and each one's vector as a row of `vectors`. */
static void diagonalize(double *matrix, double *vectors, size_t n) {
    for (size_t i = 0; i < n * n; i++)
        vectors[i] = i / n == i % n;
    for (int sweep = 0, turns = 1; sweep < MOST_SWEEPS && turns; sweep++) {
        turns = 0;
        for (size_t i = 0; i < n * n; i++) {
            size_t p = i / n, q = i % n;
            if (p >= q || fabs(matrix[i]) < 1e-17)
                continue;
            double angle = atan(2 * matrix[i] / (matrix[q * n + q] - matrix[p * n + p])) / 2;
            rotate(matrix + p * n, matrix + q * n, n, 1, cos(angle), sin(angle));
            rotate(matrix + p, matrix + q, n, n, cos(angle), sin(angle));
            rotate(vectors + p * n, vectors + q * n, n, 1, cos(angle), sin(angle));
            turns++;
        }
    }
}

/* The axes that have slopes. `inverse` is that of their scaled products, without the directions in which no residual
 * changes. `blind` projects on those. */
typedef struct {
    size_t count, rank;
    uint32_t *axes;
    double *norms, *inverse, *blind;
} Curvature;

static void invert(const Survey *survey, Curvature *curvature, Arena *arena) {
    size_t n = curvature->count;
    double *products = ARENA_NEW(arena, double, n *n), *vectors = ARENA_NEW(arena, double, n *n);
    curvature->inverse = ARENA_NEW(arena, double, n *n);
    curvature->blind = ARENA_NEW(arena, double, n *n);
    for (size_t i = 0; i < n * n; i++)
        products[i] = dot(survey->slopes + curvature->axes[i / n] * survey->length,
                          survey->slopes + curvature->axes[i % n] * survey->length, survey->length) /
                      (curvature->norms[i / n] * curvature->norms[i % n]);
    diagonalize(products, vectors, n);
    for (size_t k = 0; k < n; k++) {
        double eigenvalue = products[k * n + k];
        bool is_seen = eigenvalue > LEAST_EIGENVALUE;
        curvature->rank += is_seen;
        for (size_t i = 0; i < n * n; i++)
            (is_seen ? curvature->inverse : curvature->blind)[i] +=
                vectors[k * n + i / n] * vectors[k * n + i % n] / (is_seen ? eigenvalue : 1);
    }
}

static bool are_tied(const Curvature *curvature, const Certainty *certainties, size_t i, size_t k) {
    size_t n = curvature->count;
    const double *inverse = curvature->inverse;
    if (certainties[curvature->axes[i]].grip == GRIP_FIRM || certainties[curvature->axes[k]].grip == GRIP_FIRM)
        return false;
    return fabs(curvature->blind[i * n + k]) > 1e-6 ||
           fabs(inverse[i * n + k]) > TIED_CORRELATION * sqrt(inverse[i * n + i] * inverse[k * n + k]);
}

static void tie(const Search *search, Certainty *certainties, uint32_t a, uint32_t b) {
    uint32_t kept = MIN(certainties[a].group, certainties[b].group),
             gone = MAX(certainties[a].group, certainties[b].group);
    certainties[a].grip = certainties[b].grip = GRIP_TIED;
    for (uint32_t axis = 0; axis < search->dimension; axis++)
        if (certainties[axis].group == gone)
            certainties[axis].group = kept;
}

static void judge(const Survey *survey, const Curvature *curvature, size_t row_count, Certainty *certainties) {
    const Search *search = survey->search;
    size_t n = curvature->count, fitted = curvature->rank;
    for (uint32_t axis = 0; axis < search->dimension; axis++)
        fitted += certainties[axis].grip == GRIP_FIRM;
    double variance = row_count > fitted
                          ? dot(survey->residuals, survey->residuals, survey->length) / (double)(row_count - fitted)
                          : NAN;
    for (size_t i = 0; i < n; i++) {
        uint32_t axis = curvature->axes[i];
        const Varied *varied = search->axes[axis];
        double share = sqrt(variance * curvature->inverse[i * n + i]) / curvature->norms[i];
        double span = varied->is_log
                          ? survey->best->values[search_place(search, axis)] * log(varied->high / varied->low)
                          : varied->high - varied->low;
        bool is_blind = curvature->blind[i * n + i] > 1e-8;
        certainties[axis].sd = is_blind ? NAN : share * span;
        certainties[axis].grip = is_blind || share * INTERVAL_IN_SDS > 1 ? GRIP_LOOSE : GRIP_FIRM;
    }
    for (size_t i = 0; i < n * n; i++)
        if (i / n < i % n && are_tied(curvature, certainties, i / n, i % n))
            tie(search, certainties, curvature->axes[i / n], curvature->axes[i % n]);
}

static void feel_axis(const Survey *survey, uint32_t axis, Curvature *curvature, Certainty *certainty) {
    const Varied *varied = survey->search->axes[axis];
    const double *column = survey->slopes + axis * survey->length;
    if (!varied->is_whole && !find_slopes(survey, axis, axis_step(varied, survey->best->point[axis], 1e-4)))
        return;
    double norm = sqrt(dot(column, column, survey->length));
    if (norm > 0 && isfinite(norm)) {
        curvature->axes[curvature->count] = axis;
        curvature->norms[curvature->count++] = norm;
    } else {
        certainty->grip = feel_steps(survey, axis);
    }
}

void search_assess(Search *search, const bool *is_idle, size_t row_count, Certainty *certainties) {
    size_t n = search->dimension, length = search_residual_count(search);
    Arena *arena = arena_new();
    Survey survey = {search,
                     search->best,
                     length,
                     ARENA_NEW(arena, double, length),
                     ARENA_NEW(arena, double, 2 * length),
                     ARENA_NEW(arena, double, n *length),
                     ARENA_NEW(arena, double, 2 * n)};
    Curvature curvature = {.axes = ARENA_NEW(arena, uint32_t, n), .norms = ARENA_NEW(arena, double, n)};
    const Design *again = NULL;
    bool was_cut_short = search->is_cut_short;
    bool has_runs = search_runs_left(search) >= certainty_runs(search) &&
                    search_try_residuals(search, survey.best->point, 1, &again, survey.residuals);
    for (uint32_t axis = 0; axis < n; axis++) {
        certainties[axis] = (Certainty){is_idle[axis] ? GRIP_IDLE : GRIP_UNKNOWN, NAN, axis};
        if (has_runs && !is_idle[axis])
            feel_axis(&survey, axis, &curvature, &certainties[axis]);
    }
    invert(&survey, &curvature, arena);
    judge(&survey, &curvature, row_count, certainties);
    search->best = survey.best;
    search->is_cut_short = was_cut_short;
    arena_free(arena);
}

#include "engine/search/polish.h"

#include <math.h>
#include <string.h>

enum { MOST_DESCENTS = 5, RUNS_PER_AXIS = 150, MOST_STEPS = 200 };
/* In shares of an axis. */
static const double FIRST_STEP = 0.02, NEAR_END = 1e-3;

/* An estimate over replicates is too rough to repay more digits. */
static double last_step(const Search *search) { return search->goal->replicates > 1 ? 1e-5 : 1e-8; }

typedef struct {
    Search *search;
    const Minimizers *minimizers;
    nlopt_opt problem;
    double *point;
    double highest; /* of the values so far */
} LocalProblem;

static const Design *try_point(LocalProblem *local, const double *shares) {
    Search *search = local->search;
    bool is_sound = true;
    for (uint32_t axis = 0; axis < search->smooth_count; axis++)
        is_sound &= isfinite(local->point[axis] = shares[axis]) != 0;
    const Design *design = is_sound ? search_try_one(search, local->point) : NULL;
    if (!design)
        local->minimizers->nlopt_force_stop(local->problem);
    return design;
}

/* A design that has no value of its own counts as a little worse than any so far. */
static double give_value(unsigned count, const double *shares, double *gradient,
                         void *context) { // NOLINT(*-non-const-parameter)
    (void)count, (void)gradient;
    LocalProblem *local = context;
    const Search *search = local->search;
    const Design *design = try_point(local, shares);
    Merit best = search_merit(search, search->best), merit = design ? search_merit(search, design) : best;
    if (isinf(merit.breach) || (!search->goal->margin_count && merit.breach > best.breach))
        return local->highest + fabs(local->highest - best.value);
    local->highest = MAX(local->highest, merit.value);
    return merit.value;
}

/* COBYLA nears a limit from either side, so it is given one that lies a hair within the real one. */
static void give_margins(unsigned margin_count, double *margins, unsigned count, const double *shares,
                         double *gradient, // NOLINT(*-non-const-parameter)
                         void *context) {
    (void)count, (void)gradient;
    LocalProblem *local = context;
    const Goal *goal = local->search->goal;
    const Design *design = try_point(local, shares);
    if (design && design->figures)
        goal->margins(goal->context, design->figures, margins);
    for (unsigned i = 0; i < margin_count; i++)
        margins[i] = design && design->figures ? margins[i] + 1e-9 : 1;
}

void descend_by_values(Search *search, const Minimizers *minimizers, const Design *from) {
    uint32_t margin_count = search->goal->margin_count;
    g_autofree double *point = g_memdup2(from->point, search->dimension * sizeof(double));
    g_autofree double *shares = g_memdup2(from->point, search->smooth_count * sizeof(double));
    nlopt_opt problem =
        minimizers->nlopt_create(margin_count ? NLOPT_LN_COBYLA : NLOPT_LN_BOBYQA, search->smooth_count);
    LocalProblem local = {search, minimizers, problem, point, search_merit(search, from).value};
    minimizers->nlopt_set_min_objective(problem, give_value, &local);
    if (margin_count)
        minimizers->nlopt_add_inequality_mconstraint(problem, margin_count, give_margins, &local, NULL);
    minimizers->nlopt_set_lower_bounds1(problem, 0);
    minimizers->nlopt_set_upper_bounds1(problem, 1);
    minimizers->nlopt_set_initial_step1(problem, FIRST_STEP);
    minimizers->nlopt_set_xtol_abs1(problem, last_step(search));
    minimizers->nlopt_set_maxeval(problem, RUNS_PER_AXIS * (int)search->smooth_count);
    /* However it ends, the search has kept the best design. */
    double value = 0;
    minimizers->nlopt_optimize(problem, shares, &value);
    minimizers->nlopt_destroy(problem);
}

static bool has_gained(const Search *search, Merit before, double share) {
    return merit_is_better(search_merit(search, search->best),
                           (Merit){before.breach, before.value - share * fabs(before.value)});
}

static void descend_from_best(Search *search, const Minimizers *minimizers, Descent *descend) {
    for (int i = 0; search->smooth_count && i < MOST_DESCENTS; i++) {
        Merit before = search_merit(search, search->best);
        descend(search, minimizers, search->best);
        if (!has_gained(search, before, 1e-2))
            return;
    }
}

/* True if a neighbour has led to a better design. */
static bool visit_neighbours(Search *search, const Minimizers *minimizers, Descent *descend) {
    const Design *centre = search->best;
    g_autofree double *point = g_new(double, search->dimension);
    for (uint32_t i = 2 * search->smooth_count; i < 2 * search->dimension; i++) {
        const Varied *varied = search->axes[i / 2];
        double value = centre->values[search_place(search, i / 2)] + (i % 2 ? 1 : -1);
        if (value < varied->low || value > varied->high)
            continue;
        memcpy(point, centre->point, search->dimension * sizeof(double));
        point[i / 2] = varied_share(varied, value);
        const Design *design = search_try_one(search, point);
        if (design && design->figures && search->smooth_count)
            descend(search, minimizers, design);
    }
    return has_gained(search, search_merit(search, centre), 1e-9);
}

static bool has_met_failures(const Search *search) {
    for (guint i = 0; i < search->designs->len; i++)
        if (search_merit(search, search->designs->pdata[i]).breach > 0)
            return true;
    return false;
}

/* A compass search, which closes in on the edge of a limit or of the values at which runs fail. */
static void step_along_axes(Search *search) {
    size_t n = search->dimension, count = 2 * (size_t)search->smooth_count;
    g_autofree double *points = g_new(double, count *n);
    g_autofree const Design **designs = g_new(const Design *, count);
    double step = FIRST_STEP;
    for (int steps = 0; steps < MOST_STEPS && step >= last_step(search); steps++) {
        const Design *centre = search->best;
        for (size_t i = 0; i < count; i++) {
            memcpy(points + i * n, centre->point, n * sizeof(double));
            points[i * n + i / 2] += i % 2 ? step : -step;
        }
        if (!search_try(search, points, count, designs))
            return;
        step /= search->best == centre ? 4 : 1;
    }
}

/* An end that does as well, but for rounding, is taken, so that the result says that it is on a bound. */
static void try_ends(Search *search) {
    g_autofree double *point = g_new(double, search->dimension);
    for (uint32_t axis = 0; axis < search->smooth_count; axis++) {
        memcpy(point, search->best->point, search->dimension * sizeof(double));
        if (fabs(point[axis] - round(point[axis])) > NEAR_END)
            continue;
        point[axis] = round(point[axis]);
        const Design *design = search_try_one(search, point);
        Merit best = search_merit(search, search->best);
        if (design &&
            !merit_is_better((Merit){best.breach, best.value + 1e-12 * fabs(best.value)}, search_merit(search, design)))
            search->best = design;
    }
}

void search_polish(Search *search, const Minimizers *minimizers, Descent *descend) {
    if (!search->best || !search->best->figures)
        return;
    descend_from_best(search, minimizers, descend);
    for (int steps = 0; steps < MOST_STEPS && visit_neighbours(search, minimizers, descend); steps++)
        continue;
    if (search->smooth_count && has_met_failures(search))
        step_along_axes(search);
    try_ends(search);
}

/* The draws of a plan's constants and initial values. Each is the quantile of a uniform number, which a run may be
 * handed in its options, or which comes of the plan's correlations. */
#ifndef KERNEL_DRAWS_H
#define KERNEL_DRAWS_H

#include "kernel/plan.h"
#include "kernel/random.h"

/* One call of a distribution in a constant or an `initial`. */
typedef struct ConstantDraw {
    uint32_t resource;
    uint32_t site; /* tells it from the other draws of that resource */
    Distribution distribution;
    bool is_correlated;
} ConstantDraw;

/* A constant that `correlations` names. */
typedef struct {
    const char *path;
    uint32_t draw; /* among the plan's `draws`; NO_ID if a setting has fixed it */
    bool falls;    /* it falls as its draw rises */
} Correlate;

/* A Gaussian copula. */
typedef struct Correlations {
    const Correlate *members;
    uint32_t count;
    const double *factor; /* the Cholesky factor of the normal correlations: row i has i + 1 numbers */
} Correlations;

/* The order of the plan's `draws`, for sorting. */
int draws_compare(const void *first, const void *second);
/* Its index among the plan's `draws`, or NO_ID. */
uint32_t draws_find(const Plan *plan, uint32_t resource, uint32_t site);

/* The uniform numbers of a plain run, one for each of the plan's `draws`, to free(). One that is not correlated is NaN,
 * which leaves it to its stream. */
double *draws_correlated(const Plan *plan, uint64_t seed, uint32_t replicate);
/* The same with a number for every draw. A design that keeps their ranks over the replicates keeps the correlations. */
double *draws_uniforms(const Plan *plan, uint64_t seed, uint32_t replicate);

#endif

/* What each term of an adaptive stock's rate adds, for a budget. The terms are integrated along the course that the
 * solver has found, so that keeping them changes no result. */
#ifndef KERNEL_SOLVER_GAINS_H
#define KERNEL_SOLVER_GAINS_H

#include "kernel/solver/course.h"

/* Over a stretch of time. */
typedef struct {
    uint32_t stock;
    Time from, to;
    double first, last; /* amounts */
    const Row *terms;   /* each flow, and what it added */
    size_t term_count;
} SolvedGains;

typedef void GainsListener(void *context, const SolvedGains *gains);

/* In a plan that splits rates: from now on the listener hears of each adaptive stock, whenever the run comes to an
 * instant or stops. NULL ends that. */
void run_set_gains_listener(Run *run, GainsListener *listener, void *context);

typedef struct {
    double added, gross;
    double lowest, highest; /* rates */
} TermSum;

/* Adds the course's last step, from `from` to `to`, to the sums, which go by resource. */
void gains_add(Course *course, TermSum *sums, double from, double to);
/* Tells the listener the sums of one of the course's stocks, and clears them. */
void gains_tell(const Course *course, TermSum *sums, uint32_t stock, SolvedGains gains, GainsListener *listener,
                void *context);

#endif

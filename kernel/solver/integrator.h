/* Backward differentiation with a varying step and order, by SUNDIALS's CVODE. The library is loaded when a run first
 * needs it, so that other models do not wait for it. */
#ifndef KERNEL_SOLVER_INTEGRATOR_H
#define KERNEL_SOLVER_INTEGRATOR_H

#include <stdbool.h>
#include <stdint.h>

typedef struct Integrator Integrator;

typedef struct {
    uint32_t count;
    uint32_t band;       /* a rate reads no amount that stands further than this from its own */
    double horizon;      /* a time that gives the first step its scale */
    double longest_step; /* or 0 */
    void *context;
    /* False if there are none at these amounts, and a shorter step is to be tried. */
    bool (*rates)(void *context, double time, const double *amounts, double *rates);
    /* The reciprocal of the error that a step may make in each amount. */
    void (*weights)(void *context, const double *amounts, double *weights);
} Problem;

/* NULL if the library cannot be loaded, with the cause in `*why`. */
Integrator *integrator_new(Problem problem, const char **why);
void integrator_free(Integrator *integrator);

/* Begins at time 0, and forgets all that went before. */
void integrator_begin(Integrator *integrator, const double *amounts);
/* For the steps to come; 0 for no limit. The very next may still keep to the old one. */
void integrator_limit_step(Integrator *integrator, double longest);
/* Takes one step, and gives the time of its end. False if it can take none. */
bool integrator_step(Integrator *integrator, double *end);
/* The amounts at a time within the last step. They last until the next call. */
const double *integrator_amounts(Integrator *integrator, double time);

#endif

/* Evaluating equations at a trial time and trial amounts, which changes nothing in the run. */
#ifndef KERNEL_SOLVER_EQUATIONS_H
#define KERNEL_SOLVER_EQUATIONS_H

#include "kernel/solver/system.h"
#include "kernel/state.h"

/* How a switch or a bend came out. */
typedef struct {
    double outcome;
    double margin; /* passes through 0 where the outcome changes; 0 if there is no such number */
    bool of_stock;
} Setting;

typedef LIST(Setting) Settings;

typedef struct {
    Run *run;
    double *values; /* by resource. A flow gets its rate, for each microsecond */
    double time;
    Time past_at;          /* the time from which the past is read */
    const Setting *locked; /* if not NULL: the switches keep these outcomes, in the order in which they are met */
    Settings *met;         /* if not NULL: gains each switch that is met */
    double *sizes;         /* if not NULL, by resource: how large the numbers are whose rounding a value bears */
    double result;         /* of a condition */
} Attempt;

/* False if it has no finite result. The run's machine then tells where its program stopped. */
bool equation_evaluate(Attempt *attempt, const Equation *equation, Initiator *initiator);
/* The first that has no result, or NULL. */
const Equation *equations_evaluate(Attempt *attempt, Equations equations);

#endif

/* A chain of equal first-order stages, solved exactly for an input that holds through a stretch of time. No term is
 * negative and nothing is subtracted, so no stretch is too long and nothing runs backwards. Amounts are in
 * value * microseconds. */
#ifndef KERNEL_STAGES_H
#define KERNEL_STAGES_H

#include "kernel/time.h"

enum { STAGES_MOST = 1000 };

/* The chain, with what it does in a stretch of the length that was last asked for. */
typedef struct {
    uint32_t count;
    double residence; /* the mean stay in one stage, in microseconds */
    Time stretch;
    double *exactly;  /* by j below `count`: the share of a stage's amount that moves on by j stages */
    double *at_least; /* by j up to `count`: the share that moves on by j or more */
    uint32_t reach;   /* `exactly` is negligible from here on */
    double through;   /* what leaves of an input of 1 that enters in this same stretch */
} Stages;

Stages stages_new(uint32_t count, double residence);
void stages_free(Stages *stages);
/* Moves the amounts on, and returns what has left the last stage. */
double stages_advance(Stages *stages, double *amounts, double input, Time stretch);
/* The rate at which it would be leaving after this stretch. */
double stages_outflow(Stages *stages, const double *amounts, double input, Time stretch);
double stages_through(Stages *stages, Time stretch);
/* The residence that gives this mean delay in all, if nothing may leave within the step in which it entered. */
double stages_fit_residence(uint32_t count, Time length, Time step);

#endif

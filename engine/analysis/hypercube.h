/* A Latin hypercube of a model's draws, which keeps their correlations. */
#ifndef ENGINE_ANALYSIS_HYPERCUBE_H
#define ENGINE_ANALYSIS_HYPERCUBE_H

#include "base/arena.h"
#include "kernel/plan.h"

/* Correlated draws have to be ranked, in memory. More replicates than this are several hypercubes for those draws. */
enum { HYPERCUBE_MOST_RANKED = 100000 };

typedef struct Hypercube Hypercube;

/* It lives in the arena. */
Hypercube *hypercube_new(const Plan *plan, uint32_t count, Arena *arena);
/* One number for each of the plan's draws. Take the replicates in their order. */
void hypercube_point(Hypercube *cube, uint32_t replicate, double *uniforms);

#endif

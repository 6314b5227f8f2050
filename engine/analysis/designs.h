/* Points that fill the unit cube. Each coordinate is a pure function of a key and its place, so a design of any length
 * takes no memory. All lie strictly between 0 and 1. */
#ifndef ENGINE_ANALYSIS_DESIGNS_H
#define ENGINE_ANALYSIS_DESIGNS_H

#include <stdint.h>

enum { SOBOL_MOST_DIMENSIONS = 3667, SOBOL_BITS = 32 };

/* Keys for independent parts of a design come of one key in this way. */
uint64_t design_key(uint64_t key, uint64_t part);
double design_uniform(uint64_t key, uint64_t index);
/* A random place within one of `count` equal strata. */
double design_within(uint64_t key, uint32_t stratum, uint32_t count);
/* Where a random permutation of `count` things takes this one. */
uint32_t design_shuffle(uint64_t key, uint32_t index, uint32_t count);
/* One column of a Latin hypercube of `count` points. */
double design_latin(uint64_t key, uint32_t index, uint32_t count);

/* One dimension of Sobol's sequence, with the direction numbers of Joe and Kuo (2008). */
typedef struct {
    uint32_t directions[SOBOL_BITS];
} SobolAxis;

SobolAxis design_sobol_axis(uint32_t dimension);
/* With Owen's scrambling, which the key picks. The first 2^m points fill the cube evenly. */
double design_sobol(const SobolAxis *axis, uint64_t key, uint32_t index);

#endif

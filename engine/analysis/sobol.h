/* Sobol's indices: the share of an output's variance that a factor explains alone, and with all its interactions. */
#ifndef ENGINE_ANALYSIS_SOBOL_H
#define ENGINE_ANALYSIS_SOBOL_H

#include "engine/analysis/factors.h"

/* Of `points` pairs of points, or somewhat fewer. Each pair takes two runs and one for each factor. */
situ_status sobol_analyse(Trials *trials, const Factors *factors, uint64_t points, Findings *findings);

#endif

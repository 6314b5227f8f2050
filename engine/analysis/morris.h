/* Morris's screening: how much an output changes when one factor moves, from many points. */
#ifndef ENGINE_ANALYSIS_MORRIS_H
#define ENGINE_ANALYSIS_MORRIS_H

#include "engine/analysis/factors.h"

/* Each path takes one run, and one more for each factor. */
situ_status morris_analyse(Trials *trials, const Factors *factors, uint64_t paths, Findings *findings);

#endif

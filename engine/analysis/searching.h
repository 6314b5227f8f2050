/* What `fit` and `optimize` have in common. */
#ifndef ENGINE_ANALYSIS_SEARCHING_H
#define ENGINE_ANALYSIS_SEARCHING_H

#include "engine/analysis/kind.h"
#include "engine/search/search.h"

/* The designs that a search may try unless `--runs` says otherwise. One that converges needs far fewer. */
uint64_t searching_usual_designs(const Search *search);
/* Refuses a model with nothing to vary. */
situ_status searching_refuse_no_parameters(const Trials *trials, const char *command);
/* Reports that no run has given a result, with the first cause. */
situ_status searching_fail(const Trials *trials);

/* The axis of a varied parameter, or NO_ID if the search's situation lacks it. */
uint32_t searching_axis(const Search *search, uint32_t place);
void searching_add_flag(Findings *findings, const char *name, const char *quantity, bool flag);
/* Adds the rows `best` and `at_bound` of the best design, and a remark if it is on a bound. */
void searching_add_value(Findings *findings, const Search *search, uint32_t axis, bool is_idle);
/* Adds the row `converged`, and a remark. */
void searching_add_convergence(Findings *findings, bool has_converged, uint64_t most_runs);

#endif

/* What a sensitivity analysis varies: the parameters of `vary`, and then the drawn constants. A point has a coordinate
 * from 0 to 1 for each parameter and for each draw, so a constant that makes several draws has several. */
#ifndef ENGINE_ANALYSIS_FACTORS_H
#define ENGINE_ANALYSIS_FACTORS_H

#include "engine/analysis/findings.h"

typedef struct {
    const char *path;
    const Varied *varied;  /* NULL for a drawn constant */
    uint32_t first, count; /* its coordinates */
    bool is_correlated;
} Factor;

typedef struct {
    const TrialSpace *space;
    const Factor *items;
    uint32_t count, coordinate_count;
    const uint32_t *draws; /* for each coordinate after those of the parameters, its place among the model's draws */
} Factors;

/* They live in the arena. A drawn constant that is also under `vary` is a parameter. */
Factors factors_list(const TrialSpace *space, Arena *arena);
/* The trial at this point. Its numbers live in the arena. */
Trial factors_trial(const Factors *factors, const double *point, Arena *arena);
/* How many groups of this many trials go in one batch. */
uint32_t factors_batch_groups(const Factors *factors, uint32_t group_size);
/* OUTPUT:FACTOR, in the arena. */
const char *factors_name(const Factors *factors, uint32_t output, uint32_t factor, Arena *arena);
/* Names the factors that changed no output. `has_effect` is by factor. */
void factors_remark_idle(const Factors *factors, const bool *has_effect, Findings *findings);
/* Says so if the model has chance that is no factor. */
void factors_remark_held(const Factors *factors, Findings *findings);

#endif

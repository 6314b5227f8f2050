/* NLopt and cminpack. They are loaded on demand, so that a command that does no search starts without them. */
#ifndef ENGINE_SEARCH_MINIMIZERS_H
#define ENGINE_SEARCH_MINIMIZERS_H

#include <cminpack-1/cminpack.h>
#include <nlopt.h>

#include "engine/host.h"

/* clang-format off */
#define NLOPT_FUNCTIONS(X) \
    X(nlopt_create) \
    X(nlopt_destroy) \
    X(nlopt_optimize) \
    X(nlopt_force_stop) \
    X(nlopt_set_min_objective) \
    X(nlopt_add_inequality_mconstraint) \
    X(nlopt_set_lower_bounds1) \
    X(nlopt_set_upper_bounds1) \
    X(nlopt_set_xtol_abs1) \
    X(nlopt_set_initial_step1) \
    X(nlopt_set_maxeval)
/* clang-format on */

#define MINIMIZER_FIELD(name) __typeof__ (&(name))(name);
typedef struct {
    NLOPT_FUNCTIONS(MINIMIZER_FIELD)
    MINIMIZER_FIELD(lmder)
} Minimizers;

/* Any status but SITU_OK has been reported. */
situ_status minimizers_load(const EngineHost *host, Minimizers *minimizers);

#endif

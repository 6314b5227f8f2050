/* The facts that rules assert under the names of their object's resources. */
#ifndef EXECUTORS_RULES_RESULTS_H
#define EXECUTORS_RULES_RESULTS_H

#include "model/model.h"

/* Makes each a side result, or refuses it if the resource has another source. Call it when all outputs are declared. */
void rule_results_declare(Model *model);

#endif

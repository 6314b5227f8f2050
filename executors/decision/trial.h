/* Works a decision table out for given values, with no run, as `situ test` does. */
#ifndef EXECUTORS_DECISION_TRIAL_H
#define EXECUTORS_DECISION_TRIAL_H

#include "executors/decision/table.h"

typedef struct {
    Model *model;
    const DecisionTable *table;
    /* The inputs, the other ports, and whatever else the cells name. All are `optional`. */
    const Port *inputs;
    uint32_t input_count;
    const uint32_t *resources; /* by input: the resource that a cell names, or NO_ID */
} DecisionTrial;

/* It lives as long as the model. */
const DecisionTrial *decision_trial_new(Model *model, const DecisionTable *table);

/* One example. It lives until the next. */
typedef struct {
    DecisionTable table; /* with every bound fixed */
    const double *values;
    const bool *fired; /* by row */
    const double *out; /* by port; all NaN if there is no answer */
    const char *fault; /* why a run would fail, or NULL */
} DecisionOutcome;

/* What is NaN in `given` is the model's, if that is a constant. False after reporting at `where` that more is needed.
 */
bool decision_trial_try(const DecisionTrial *trial, const double *given, Location where, DecisionOutcome *outcome);

#endif

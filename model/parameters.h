/* Parameters: the constants and initial values that a run may set without a load of its own. The results have the bits
 * of a load with the same settings.
 *
 * Whatever these functions cannot serve needs such a load: a value that is refused, one that shapes the model, or one
 * for which the load would have decided otherwise, as at an `if`. That load also gives the refusals. A model that runs
 * with other values still has its own in the plan, so explanations and takeovers need such a load too.
 *
 * `values` has a number for each of the model's parameters, in its resource's unit, or NaN where it is not set. Any
 * number of threads may call these functions on a loaded model. */
#ifndef MODEL_PARAMETERS_H
#define MODEL_PARAMETERS_H

#include "model/model.h"

/* Reads `PATH=VALUE` into its place among the values. False if the path is no parameter's, or the value is more than a
 * number with its unit, a date, a flag or a word. */
bool parameter_read(const Model *model, const char *setting, double *values);
/* A `PATH=VALUE` that gives exactly this value, or that a load refuses if it is none of that type. To g_free(). */
char *parameter_setting(const Model *model, uint32_t index, double value);
/* The `parameters` of a run's options, to g_free(); or NULL if these values need a load. */
double *parameters_derive(const Model *model, const double *values);

/* The last stage of a load. It fills in the model's parameters, and notes each that shapes the model. */
void parameters_finish(Model *model);

#endif

/* The root's `observations`. */
#ifndef MODEL_LOWER_OBSERVATIONS_H
#define MODEL_LOWER_OBSERVATIONS_H

#include "model/model.h"

/* It ends with NULL. */
extern const char *const OBSERVATION_KEYS[];

/* Fills the model's `observations`. Their resources are recorded, since a run is scored by its rows. */
void observations_read(Model *model);

#endif

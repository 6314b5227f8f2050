/* The criteria by which situations are ranked. */
#ifndef MODEL_LOWER_CRITERIA_H
#define MODEL_LOWER_CRITERIA_H

#include "model/model.h"

/* It ends with NULL. */
extern const char *const CRITERION_KEYS[];

void criteria_compile(Model *model);

#endif

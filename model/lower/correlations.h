/* The draws of a model's constants, and the root key `correlations`. */
#ifndef MODEL_LOWER_CORRELATIONS_H
#define MODEL_LOWER_CORRELATIONS_H

#include "model/model.h"

enum { CORRELATIONS_MOST_CONSTANTS = 1000 };

/* Once the drawn constants have their programs: fills the plan's `draws` and `correlations`. */
void correlations_compile(Model *model);

#endif

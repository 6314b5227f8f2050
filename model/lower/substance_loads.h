/* Water that a part of the library takes from another part, while the substance in it is left behind. */
#ifndef MODEL_LOWER_SUBSTANCE_LOADS_H
#define MODEL_LOWER_SUBSTANCE_LOADS_H

#include "model/model.h"

/* Refuses each such part. The model's steps are compiled, with no errors. */
void substance_loads_check(Model *model);

#endif

/* What a model says to no effect. It is refused where a result could then differ from what was meant. */
#ifndef MODEL_LOWER_WARNINGS_H
#define MODEL_LOWER_WARNINGS_H

#include "model/model.h"

void schedules_check(Model *model);
void warnings_check(Model *model);

#endif

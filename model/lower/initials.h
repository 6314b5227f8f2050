/* The `initial`s that read more than constants, and are worked out at the run's first instant. */
#ifndef MODEL_LOWER_INITIALS_H
#define MODEL_LOWER_INITIALS_H

#include "model/model.h"

/* Once the processes are compiled. */
void initials_compile(Model *model);
/* Puts each after those that it needs, through any processes, and reports loops. Only for a model without errors. */
void initials_order(Model *model);

#endif

/* Who hears of what: the conditions that each event calls for, and the values that a shared write makes lapse. */
#ifndef MODEL_LOWER_WATCHERS_H
#define MODEL_LOWER_WATCHERS_H

#include "model/model.h"

void watchers_connect(Model *model);

#endif

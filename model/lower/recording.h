/* The root's keys `record` and `history`: the resources whose values a run keeps. */
#ifndef MODEL_LOWER_RECORDING_H
#define MODEL_LOWER_RECORDING_H

#include "model/model.h"

void resources_record(Model *model);

#endif

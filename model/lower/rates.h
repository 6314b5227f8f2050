/* The stocks' rates: the events between ticks that call for each, and the program that works it out again. */
#ifndef MODEL_LOWER_RATES_H
#define MODEL_LOWER_RATES_H

#include "model/model.h"

void rates_connect(Model *model);

#endif

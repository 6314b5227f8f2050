/* The function `delay`. It leaves a draft of a transit, which model/lower/transits.c puts into the plan. */
#ifndef MODEL_FORMULA_DELAY_H
#define MODEL_FORMULA_DELAY_H

#include "model/formula/context.h"

typedef struct {
    Transit transit;
    Duration step;  /* that of its object, at which it is fed if it reads the time and has no clock of its own */
    bool is_nested; /* another delay reads it */
} TransitDraft;

Builtin function_delay;

#endif

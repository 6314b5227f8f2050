/* A call of one of the model's rasters. */
#ifndef MODEL_FORMULA_RASTER_CALL_H
#define MODEL_FORMULA_RASTER_CALL_H

#include "model/formula/context.h"

Builtin function_raster;

#endif

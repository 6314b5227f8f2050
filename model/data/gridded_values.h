/* Reads a gridded series at its objects. The first that asks has the files read for all of them, in one pass. */
#ifndef MODEL_DATA_GRIDDED_VALUES_H
#define MODEL_DATA_GRIDDED_VALUES_H

#include "model/data/gridded_files.h"

/* One for each of the source's times, NaN where data is lacking. They live as long as the model's archive. NULL after
 * reporting at `where`. */
const double *gridded_values(Model *model, const GriddedSource *source, const TreeObject *object, Location where);

#endif

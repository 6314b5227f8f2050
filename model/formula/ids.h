/* Lists and shared arrays in the model's arena. */
#ifndef MODEL_FORMULA_IDS_H
#define MODEL_FORMULA_IDS_H

#include "model/model.h"

void ids_add(Model *model, Ids *ids, uint32_t id);
/* The distinct ids of an array of uint32_t, rising. */
Ids ids_from(Model *model, GArray *array);
/* One copy for all arrays with the same bytes. */
const void *array_share(Model *model, const void *bytes, size_t size);

#endif

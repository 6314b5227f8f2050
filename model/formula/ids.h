/* Lists and shared arrays in the model's arena. */
#ifndef MODEL_FORMULA_IDS_H
#define MODEL_FORMULA_IDS_H

#include "model/model.h"

void ids_add(Model *model, Ids *ids, uint32_t id);
/* The distinct ids of an array of uint32_t, rising. */
Ids ids_from(Model *model, GArray *array);
/* The ids that are in either list, each once. The lists are in the order of `compare`, which is given the model, and
 * the first lives as long as the model. Equal unions with the same first list are one copy. */
Ids ids_union(Model *model, Ids long_list, Ids other, GCompareDataFunc compare);
/* One copy for all arrays with the same bytes. */
const void *array_share(Model *model, const void *bytes, size_t size);

#endif

/* The model that the check worker keeps between calls, as far as it could be read. */
#ifndef WORKBENCH_SERVE_OUTLINE_MODEL_H
#define WORKBENCH_SERVE_OUTLINE_MODEL_H

#include "engine/catalogue/reads.h"
#include "workbench/serve/call.h"

/* Loads the arguments' `model` with their `choices`, and appends its messages to `problems`, which may be NULL. If the
 * errors leave no tree, the last catalogue of that file stays and `*is_outdated` is set. NULL if there is none. */
const Catalogue *outline_model_load(PageCall *call, json_t *arguments, json_t *problems, bool *is_outdated);
/* The last that was loaded, if that was for the same model and choices. It lasts until the next load. */
const Catalogue *outline_model_get(PageCall *call, json_t *arguments);
/* Of that catalogue: see catalogue_list_reads(). They are listed when they are first wanted. */
const GArray *outline_model_reads(void);

#endif

/* How a model differs from the one whose run it takes over. */
#ifndef MODEL_CHANGES_H
#define MODEL_CHANGES_H

#include "model/model.h"

typedef struct Changes Changes;

/* It outlives `old`, but not `model`. */
Changes *changes_new(const Model *old, const Model *model);
void changes_free(Changes *changes);

/* The old process with this one's path and trigger, or NO_ID. */
uint32_t changes_former(const Changes *changes, uint32_t process);
/* What was edited in the process at this path, in a few words; or NULL. */
const char *changes_describe(const Changes *changes, const char *path);
/* The conditions that may now give another answer: for the edits, and since these resources have new values. They live
 * until the next call. */
Ids changes_unsettled(Changes *changes, Ids revalued);

#endif

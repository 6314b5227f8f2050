/* How a model differs from the one whose run it takes over. */
#ifndef ENGINE_TAKEOVER_CHANGES_H
#define ENGINE_TAKEOVER_CHANGES_H

#include "model/model.h"

typedef struct Changes Changes;

/* It outlives `old`, but not `model`. */
Changes *changes_new(const Model *old, const Model *model);
void changes_free(Changes *changes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Changes, changes_free)

/* By process: the old one with its path and trigger, or NO_ID. */
const uint32_t *changes_formers(const Changes *changes);
/* What was edited in the process at this path, in a few words; or NULL. */
const char *changes_describe(const Changes *changes, const char *path);
/* False if the models differ in nothing but their `end`, their data and what they record. */
bool changes_alter_results(const Changes *changes);
/* Has each stock end its step under way at the old rate, as it does when only alternatives change. */
void changes_wait_for_ticks(Changes *changes);
/* The conditions that may now give another answer: for the edits, and since these resources have new values. They live
 * until the next call. */
Ids changes_unsettled(Changes *changes, Ids revalued);

/* The `changed` of LoadOptions, for a `model` that takes over at `now`. They live in the arena. `*bear_on_plan` says
 * whether it must be loaded again with them. With TIME_NONE no stock is listed. */
const char *const *changes_list_paths(Model *old, const Model *model, Time now, Arena *arena, bool *bear_on_plan);

#endif

/* Resuming with a changed model: a new run takes over the state and the history of an old one. */
#ifndef ENGINE_BRANCH_H
#define ENGINE_BRANCH_H

#include "engine/resume_options.h"

/* The full texts of the edit's overrides, ending with NULL; or NULL after saying what is wrong. If one lies in the
 * past, the replay forgets that the old run went further, so that the branch is made there. */
GPtrArray *branch_read_overrides(Replay *old, Model *model, const ModelEdit *edit);
/* False after saying that the changed model, of this plan, cannot go on from where the old run is. */
bool branch_has_time_left(const Replay *old, const Plan *plan);
/* `*replay` is the old run's, and is replaced by the new one's, which stands at the change and may take `loaded` over.
 * `settings` are those that the old run did not have. If the state cannot move, no run is added. After a failure the
 * store can only be closed. */
situ_status branch_take_over(Replay **replay, Loaded *loaded, char *const *settings, const Answer *answers,
                             size_t answer_count, const char *const *overrides);

#endif

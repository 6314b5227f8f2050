/* Holds the rows of a replay against those that the run recorded. */
#ifndef ENGINE_REPLAY_CHECK_H
#define ENGINE_REPLAY_CHECK_H

#include "db/store/store.h"

typedef struct ReplayCheck ReplayCheck;

/* For one pass forward in time, which begins at `from`. It reads nothing until it is given rows. */
ReplayCheck *replay_check_new(Store *store, int64_t run, const Plan *plan, Time from);
void replay_check_free(ReplayCheck *check);
/* False once there is a difference, or the record cannot be read. */
bool replay_check_rows(ReplayCheck *check, Time now, const Row *rows, size_t count);
/* Likewise, for the recorded rows before `until` that the replay did not give. */
bool replay_check_finish(ReplayCheck *check, Time until);
/* After false: the first difference, as a phrase; or NULL, and then see store_error(). */
const char *replay_check_difference(const ReplayCheck *check);

/* Whether a replay's value is the recorded one, but for the last digits, which another libm may change. `scale` is the
 * greatest size that the resource has had. */
bool replay_check_values_agree(const ValueType *type, double replayed, double recorded, double scale);
/* A difference as a phrase, to g_free(). NaN is no value. */
char *replay_check_describe(const char *name, const ValueType *type, Time time, double replayed, double recorded);

#endif

/* What has steered a run since it began: the user's overrides, and its changes of structure. Both are kept among the
 * run's options, so they need no table of their own. */
#ifndef DB_STORE_STEERING_H
#define DB_STORE_STEERING_H

#include "db/store/model.h"

/* Each is a text that engine/overrides.h reads. Both lists end with NULL, and keep their order. */
bool store_add_overrides(Store *store, int64_t run, const char *const *texts);
bool store_read_overrides(Store *store, int64_t run, Arena *arena, const char *const **texts);

typedef struct {
    Time time;        /* the instants from here on have the new structure */
    const char *name; /* OBJECT=NAME for each choice that the run makes, parted by spaces */
    Ids gone;         /* the resources that it drops. They are not read back, but become lapses of the results */
} StructureChange;

bool store_add_structure_changes(Store *store, int64_t run, const StructureChange *changes, size_t count);
/* Those before the time that the run has reached, oldest first. */
bool store_read_structure_changes(Store *store, int64_t run, Arena *arena, const StructureChange **changes,
                                  size_t *count);
/* Drops those that a run which goes on from the time reached may no longer make. */
bool store_drop_later_changes(Store *store, int64_t run);

/* For the store's own files. */
void steering_add_lapses(Store *store, int64_t run, Arena *arena, StoredModel *model);
int64_t steering_count_lapses(Store *store, int64_t run);

#endif

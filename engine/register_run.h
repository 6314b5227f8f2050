/* Tells a store about a loaded model. */
#ifndef ENGINE_REGISTER_RUN_H
#define ENGINE_REGISTER_RUN_H

#include "db/store/store.h"
#include "model/model.h"

/* Adds the model's description and archive to the store, and fills in a new run of it: STATE_RUNNING at `start`, with
 * the model's seed and options. It is ready for store_add_run(), any number of times, or, with a parent, for
 * store_branch_run(). Its texts are the model's. On false, see store_error(). */
bool register_run(Store *store, const Model *model, StoredRun *run);
/* The same as if the model had been loaded with `--record none`, unless the user says what to record. */
bool register_later_replicate(Store *store, const Model *model, StoredRun *run);
/* Keeps the warnings of a model in its run's log. */
void register_run_warnings(Store *store, int64_t run, const Diagnostics *diagnostics);

/* For store_branch_run(). */
UnitConverter describe_units(Model *model);

#endif

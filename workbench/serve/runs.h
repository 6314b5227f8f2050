/* The runs that the run worker keeps for the page. A call names one by its argument `run`, which is `state.run.id`.
 * Each is in a temporary store of its own. The worker keeps those that were used last. */
#ifndef WORKBENCH_SERVE_RUNS_H
#define WORKBENCH_SERVE_RUNS_H

#include "db/store/results.h"
#include "engine/replay.h"
#include "workbench/serve/call.h"

/* The run that the arguments name. NULL after saying that it is gone. It lasts until the call ends. */
situ_run *runs_find(PageCall *call, json_t *arguments);
/* Takes over a new run, and moves it into its store. False after saying why not; it is then freed. */
bool runs_keep(situ_run *run);
/* Has the runs of this array of ids count as used. */
void runs_spare(const json_t *ids);
/* Of a run that is kept. */
const char *runs_id(const situ_run *run);

/* The run's store, record, model and plan. */
Replay *runs_replay(const situ_run *run);
/* Its rows. They last until runs_forget_results(). NULL after saying why not. */
const Results *runs_results(PageCall *call, const situ_run *run);
/* Call it before a run is advanced, answered or overridden. */
void runs_forget_results(const situ_run *run);
/* After runs_results(): their ids, as uint32_t, of the resource at a path or of the elements of the array there. It
 * follows aliases, and is empty if the run has neither. */
GArray *runs_find_resources(const situ_run *run, const char *path);

/* The page gives a time in milliseconds. Anything but a number gives `otherwise`. */
Time runs_time(const json_t *milliseconds, Time otherwise);
/* The texts of a JSON array, to g_strfreev(); NULL if there are none. */
char **runs_texts(const json_t *array);

#endif

/* Sums up the watched resources of a run as it goes: for each of the equal periods, the mean weighted by time. Its
 * memory does not grow with the run. */
#ifndef ENGINE_STUDY_MEANS_H
#define ENGINE_STUDY_MEANS_H

#include "db/store/results.h"
#include "db/store/study.h"
#include "model/model.h"

typedef struct Means Means;

/* What the model's criteria read, in at most 500 periods and none finer than its clocks. In the arena. */
Watch means_choose_watch(const Model *model, Arena *arena);

/* For any number of runs of the plan, one after another. `results` says how long values last. All must outlive it. */
Means *means_new(const Watch *watch, const Plan *plan, const Results *results);
void means_free(Means *means);

void means_restart(Means *means);
/* Passes over the rows of other resources. */
void means_add(Means *means, Time now, const Row *rows, size_t count);
/* Ends the run at `end`. Gives the periods of each resource in turn, NaN where it had no value, to g_free(). */
double *means_finish(Means *means, Time end, size_t *count);

/* The sums so far, which only this build can restore. False if they are of another size. */
GBytes *means_save(const Means *means);
bool means_restore(Means *means, GBytes *saved);

#endif

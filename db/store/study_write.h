/* Carries out a study in a store. Failures are as in store.h, and so is the use of arenas. */
#ifndef DB_STORE_STUDY_WRITE_H
#define DB_STORE_STUDY_WRITE_H

#include "db/store/study.h"

/* The study of this identity; `*number` is 0 if there is none. */
bool store_match_study(Store *store, const StudyIdentity *identity, int64_t *number);
/* Adds the study unless one matches, and sets its `number`. In either case it is left unranked, with this many
 * replicates, and those that had no values are no longer done. */
bool store_open_study(Store *store, Study *study);
/* Keeps the ranking that `study` holds. */
bool store_rank_study(Store *store, const Study *study);

/* One run of a study. */
typedef struct {
    int64_t run;
    uint32_t situation, replicate;
    bool untouched;    /* it is as store_add_replicate() left it */
    bool done;         /* it has its values, or a cause for having none */
    RunState state;    /* never STATE_DIED */
    const char *cause; /* or NULL */
} Replicate;

/* Adds a run that has not begun, as that replicate of a situation which `run` says. Gives its number. */
int64_t store_add_replicate(Store *store, int64_t study, uint32_t situation, const StoredRun *run);
/* Takes a run out of its study. It stays in the store. */
bool store_drop_replicate(Store *store, int64_t run);
/* All that the study has, by situation and replicate. */
bool store_read_replicates(Store *store, int64_t study, Arena *arena, const Replicate **replicates, size_t *count);

/* What came of a run: a cause, or else each criterion's value and each watched resource's means. */
typedef struct {
    const char *cause;
    const double *values, *means;
    size_t value_count, mean_count;
} Yield;

bool store_add_yield(Store *store, int64_t run, const Yield *yield);
/* Makes `run` a copy of a run of another store, with what came of it. With `run` 0 the copy is a new replicate. */
bool store_copy_replicate(Store *store, int64_t study, int64_t run, Store *from, const Replicate *replicate);
/* Fills `values[criterion * study->replicates + replicate]` for a situation in which every run has its values. */
bool store_read_values(Store *store, const Study *study, uint32_t situation, double *values);
/* Fills `values` with one run's value of each criterion, or NaN if it has none or is in no study. */
bool store_read_run_values(Store *store, int64_t run, uint32_t count, double *values);
/* The first replicate of this run's situation; `*first` is 0 if there is none, or the run is in no study. */
bool store_find_first_replicate(Store *store, int64_t run, int64_t *first);
/* Whether a run of the study has stored what a database answered. */
bool store_study_has_queried(Store *store, int64_t study, bool *has);

/* The unfinished sums of a run's means, as they stood at its snapshot at `time`. */
bool store_keep_sums(Store *store, int64_t run, Time time, GBytes *sums);
/* `*sums` is to g_bytes_unref(), and NULL if there are none or the run has been taken back since. */
bool store_read_sums(Store *store, int64_t run, Time *time, GBytes **sums);

/* Fills `means[replicate * count + i]` with the means from `first` on, which counts through all watched resources. */
bool store_read_means(Store *store, const Study *study, uint32_t situation, size_t first, size_t count, double *means);
/* Adds the period of the bands that belongs to the mean at `index`. */
bool store_add_band_period(Store *store, const Study *study, uint32_t situation, size_t index, uint32_t count,
                           const double levels[BAND_LEVELS]);

#endif

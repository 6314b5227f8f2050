/* Analyses in the store: what a fit, a sample, a sensitivity or an optimisation has found. See store.h for the rules.
 */
#ifndef DB_STORE_ANALYSIS_H
#define DB_STORE_ANALYSIS_H

#include "db/store/store.h"

/* One line of the results. No text but `text` is NULL. */
typedef struct {
    const char *name, *quantity;
    double value;     /* NaN if it has a text, or no value */
    const char *text; /* such as "true", or an alternative; or NULL */
    const char *unit;
} Finding;

/* Lists end with NULL. */
typedef struct {
    int64_t number; /* from 1; the store gives it */
    const char *identity, *command, *method;
    uint64_t seed;
    bool is_finished;

    /* These are set once it is finished. */
    int status;  /* with which the command ends */
    int64_t run; /* its best run, or one at the model's own values; or 0 */
    const Finding *findings;
    size_t finding_count;
    bool is_table;     /* each name is a row, and each quantity a column; a finding with no name stands apart */
    bool may_be_stale; /* its trials asked a database, or some failed: they might do otherwise now */
    const char *const *remarks;                   /* sentences for people */
    uint32_t situation;                           /* of `run`, among the analysis's own */
    const char *const *settings, *const *choices; /* what the search found, as PATH=VALUE and OBJECT=NAME */
    const char *details;                          /* JSON for the report, or NULL */
} StoredAnalysis;

/* The last analysis with this identity, or with NULL the last of all. It is 0 if there is none. */
bool store_find_analysis(Store *store, const char *identity, int64_t *number);
/* Adds one that is not finished, and gives its number. */
int64_t store_add_analysis(Store *store, const StoredAnalysis *analysis);
bool store_read_analysis(Store *store, int64_t number, Arena *arena, StoredAnalysis *analysis);
/* Writes its results, and drops its trials. */
bool store_finish_analysis(Store *store, const StoredAnalysis *analysis);
bool store_set_analysis_run(Store *store, int64_t analysis, int64_t run);

/* The outcomes of trials, as engine/trials/log.c packs them. */
bool store_add_trials(Store *store, int64_t analysis, int64_t page, const void *bytes, size_t size);
bool store_read_trials(Store *store, int64_t analysis, int64_t page,
                       void (*each)(void *context, const void *bytes, size_t size), void *context);
/* -1 if there is none. */
bool store_last_trial_page(Store *store, int64_t analysis, int64_t *page);
/* Either store may have the error. */
bool store_copy_trials(Store *store, int64_t analysis, Store *from, int64_t own_analysis);

#endif

/* Reads a study: the situations of a model, each run as several replicates, and how they rank. A figure that is not
 * known is NaN. What is read lives in the caller's arena; on false, see store_error(). */
#ifndef DB_STORE_STUDY_H
#define DB_STORE_STUDY_H

#include "db/store/store.h"

/* A winner that ranks first in a smaller share of the resamplings is not called one. */
#define STUDY_CLEAR_SHARE 0.95
/* Resampling sees only the replicates that were run, so with fewer than these any share looks too sure. */
enum { STUDY_ENOUGH_REPLICATES = 10 };

/* A criterion in one situation. Its numbers are in `unit`. */
typedef struct {
    const char *name, *about; /* `about` may be NULL */
    const char *formula, *unit;
    double percentile; /* that joins the replicates: 0 is `min`, 100 is `max` and NaN the mean */
    int better;        /* -1 for lower, 1 for higher, 0 for neither */
    bool is_condition; /* its formula gives a flag */
    const char *per;   /* the period for which it is worked out, or NULL for the whole run */
    double across;     /* that joins the periods, as `percentile` does the replicates */
    uint32_t cycle;    /* after how many replicates the same resampled years come again, or 0 */
    /* Formulas of constants may make these differ between situations. Without the first two it has no deviation. */
    double nominal, tolerance, limit;

    double value;
    double low, high;  /* its 95 % interval, of which an end may be infinite */
    double deviation;  /* in tolerances, with its sign; 0 on the good side */
    bool passes_limit; /* with its whole interval */
    bool is_unsure;    /* the limit lies inside its interval */
} StudyCriterion;

/* The changing numbers and flags that the criteria read. Each run leaves their means over equal periods. */
typedef struct {
    const char *const *resources, *const *units; /* in path order */
    uint32_t count, periods;
    Time start, end;
} Watch;

/* When a period begins; `watch->periods` gives the end. */
static inline Time watch_boundary(const Watch *watch, uint32_t period) {
    Time span = watch->end - watch->start;
    return watch->start + span / watch->periods * period + span % watch->periods * period / watch->periods;
}

typedef struct {
    const char *name; /* its `object=name` pairs; "" in a model with no choices */
    int64_t run;      /* its first replicate, which has the full series; 0 in a shard that lacks it */
    StudyCriterion *criteria;
    const char *const *record; /* the patterns that its model records by itself; ends with NULL */
    Watch watch;

    uint32_t rank; /* from 1 */
    double score;  /* NaN if no criterion has a nominal; or if a run did not finish, and then so are the values */
    bool acceptable;
    bool is_unsure;      /* it is not `acceptable`, but passes no limit for certain */
    uint32_t worst;      /* the criterion that hurts most; NO_ID if none does */
    uint32_t matched_by; /* the best-ranked other situation that is at least as good on every criterion, or NO_ID */
    double first_share;  /* of the resamplings in which it ranks first; NaN with one replicate */
    uint32_t unfinished; /* runs that failed or paused */
    const char *cause;   /* of the first of them, or NULL */
} StudySituation;

/* Runs belong to one study only if all of these agree. */
typedef struct {
    const char *model;   /* a hash of all that loading read */
    const char *options; /* a hash of the situations, settings, answers and what is recorded */
    const char *build;
    uint64_t seed;
} StudyIdentity;

typedef struct {
    int64_t number; /* from 1 */
    StudyIdentity identity;
    uint32_t replicates;
    bool ranked; /* otherwise it is under way, was interrupted or is a shard: ranks are 0, and there are no bands */
    StudySituation *situations; /* in the order of the model's alternatives */
    uint32_t situation_count, criterion_count;
} Study;

/* The study to which a run belongs, or with run 0 the latest study. `*number` is 0 if there is none. */
bool store_find_study(Store *store, int64_t run, int64_t *number);
bool store_read_study(Store *store, int64_t number, Arena *arena, Study *study);

enum { BAND_MIN, BAND_P5, BAND_P25, BAND_P50, BAND_P75, BAND_P95, BAND_MAX, BAND_LEVELS };

/* Percentiles, over the replicates, of a resource's time-weighted mean in `from <= t < to`. */
typedef struct {
    Time from, to;
    uint32_t count; /* the replicates that had a value then; periods in which none had are left out */
    double levels[BAND_LEVELS];
} BandPeriod;

typedef struct {
    const char *resource, *unit;
    const BandPeriod *periods; /* at most 500, oldest first */
    size_t period_count;
} Band;

/* One for each watched resource that had values; none if there is one replicate, or a run of the situation did not
 * finish. `situation` is an index. */
bool store_read_bands(Store *store, int64_t study, uint32_t situation, Arena *arena, const Band **bands, size_t *count);

#endif

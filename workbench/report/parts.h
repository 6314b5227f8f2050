/* What the files of `situ report` ask of each other. They gather one JSON value, whose shape ../page/packed.js states.
 * A function that gives false or NULL failed to read the store: see store_error(). */
#ifndef WORKBENCH_REPORT_PARTS_H
#define WORKBENCH_REPORT_PARTS_H

#include <jansson.h>

#include "db/store/results.h"
#include "db/store/study.h"

/* Holds each distinct JSON value once, since situations have most things in common. */
typedef struct {
    GString *text;       /* the values, each followed by a comma */
    GHashTable *indices; /* by text */
} Pool;

/* A run that the page shows. */
typedef struct {
    Results results;
    uint32_t situation; /* its index in the study, or NO_ID */
    GArray *chosen;     /* the resources that the page has, as uint32_t in path order */
    uint32_t unchosen;  /* resources that match the patterns, but found no room */
    json_t *json;       /* the report's */
} ShownRun;

typedef struct {
    Store *store;
    Arena *arena;
    char *const *patterns;
    Study study;    /* its number is 0 if there is none */
    ShownRun *runs; /* the page opens on the first */
    uint32_t run_count;
    Pool pool;
    json_t *json;
    bool is_brief;       /* it has only the resources that named charts and fans show */
    const GArray *stops; /* the times of the page's clock, once the series are added */
} Report;

/* json.c. All but pool_add() make a new value. Times are in milliseconds. NULL, NaN and TIME_NONE give null. */
Pool pool_start(void);
void pool_finish(Pool *pool);
/* Its values, as an array. */
json_t *pool_values(const Pool *pool);
/* Takes the value over, and gives its index as a new value. */
json_t *pool_add(Pool *pool, json_t *value);
json_t *report_text(const char *text);
json_t *report_texts(const char *const *texts, size_t count);
json_t *report_number(double number);
json_t *report_time(Time time);
/* An array of double, exactly, as base64. */
json_t *report_doubles(const GArray *numbers);

/* structure.c: the type Resource of the page. */
json_t *report_resource(const StoredResource *resource);

/* choice.c. `numbers` are the runs that were asked for. */
bool report_choose_runs(Report *report, const int64_t *numbers, size_t count);
void report_choose_resources(const Report *report, ShownRun *run);
/* The first pattern that matches nothing in any run, or NULL. */
const char *report_idle_pattern(const Report *report);
/* One run's part of a limit on the whole page, and no more than `most`. */
static inline uint32_t report_share(const Report *report, uint32_t total, uint32_t most) {
    return MIN(total / report->run_count, most);
}

/* gather.c: after the choice of runs, all but the budgets. `takes_latest` is as for report_add_analyses(). */
bool report_gather(Report *report, bool takes_latest);
/* Frees all that the report has, and closes its store if that is still open. */
void report_finish(Report *report);

/* Each of these adds its keys to the JSON of a run, or of the report. */
bool report_add_structure(Report *report, ShownRun *run);
bool report_add_record(Report *report, ShownRun *run);
/* For the processes of these rules. */
bool report_add_firings(Report *report, ShownRun *run, const RuleFirings *rules, size_t count);
bool report_add_study(Report *report);
bool report_add_distributions(Report *report, ShownRun *run);
bool report_add_observations(Report *report, const Results *results, json_t *owner);
/* Those of the runs that are shown; and with `takes_latest`, the store's latest of each kind. */
bool report_add_analyses(Report *report, bool takes_latest);
/* It takes the room that the pool has left, so it comes last. */
bool report_add_series(Report *report);

/* shapes.c: after the series. */
bool report_add_shapes(Report *report);

/* analyses.c: the command of the store's last analysis, if the store has no run at all; or NULL. */
bool report_find_lone_analysis(Report *report, const char **command);

/* series.c: visits the rows, and a NaN wherever a value that lasted a while lapsed. A value from before the run that is
 * still in force counts as a row at its start. */
typedef void (*RowVisitor)(void *context, StoredSample row);
bool report_walk_rows(const Results *results, uint32_t resource, RowVisitor visit, void *context);
/* Adds one series to a pool, thinned at the stops if it has more than `limit` rows. Gives its index, or null for none.
 */
json_t *report_one_series(Pool *pool, const Results *results, uint32_t resource, const GArray *stops, size_t limit);

/* Repeats the runs in workers, so the report's store must be closed. A run that cannot be repeated gets a warning and
 * no budgets. False only after an interrupt. */
bool report_add_budgets(Report *report, const char *store);

/* html.c: the whole file. Free it with g_string_free(). */
GString *report_page(const Report *report);

#endif

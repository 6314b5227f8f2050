/* The series of a report. They are read once to learn their sizes, and again to keep as many rows as there is room for.
 * All are thinned at the same stops, so that the page has every value at every stop exactly. */
#include <math.h>
#include <string.h>

#include "workbench/report/parts.h"
#include "workbench/report/thinning.h"

enum {
    BATCH = 4096,
    PAGE_DATA_BYTES = 8000000,
    LEAST_SERIES_BYTES = 3000000,
    SERIES_BYTES = 200,
    ROW_BYTES = 13,
    PERIOD_BYTES = 11,
    LEAST_ROWS = 24,
    MOST_ROWS = 20000, /* of a series: more make a chart slow */
    MOST_STOPS = 2000,
};

/* What a first reading tells. Gaps count as rows, except in `written`. */
typedef struct {
    const Results *results;
    uint32_t resource;
    bool is_instantaneous;
    uint64_t digest;
    size_t rows, changes, written;
    Time least_step;
    Tally tally;
    StoredSample last;
    json_t *index; /* in the pool, once it is there */
} Survey;

bool report_walk_rows(const Results *results, uint32_t resource, RowVisitor visit, void *context) {
    const StoredResource *stored = &results->model.resources[resource];
    bool may_lapse = stored->supply == SUPPLY_LASTING || stored->lapse_count;
    Cursor *cursor = cursor_new(results, resource, TIME_NONE, BATCH);
    const StoredSample *rows = NULL;
    size_t count = cursor_read(cursor, &rows);
    Time lapse = results_opening_lapse(results, resource), start = results->model.start;
    if (lapse != TIME_NONE && start < (count ? rows->time : results->run.reached))
        visit(context, (StoredSample){start, stored->opening.value});
    else
        lapse = TIME_NEVER;
    for (; count; count = cursor_read(cursor, &rows))
        for (const StoredSample *row = rows; row < rows + count; row++) {
            if (lapse < row->time)
                visit(context, (StoredSample){lapse, NAN});
            visit(context, *row);
            lapse = may_lapse ? results_lapse(results, resource, row->time) : TIME_NEVER;
            lapse = lapse == row->time + 1 ? TIME_NEVER : lapse;
        }
    if (lapse < results->run.reached)
        visit(context, (StoredSample){lapse, NAN});
    return cursor_close(cursor);
}

static uint64_t mix(uint64_t digest, uint64_t word) {
    digest = (digest ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    digest = (digest ^ digest >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return digest ^ digest >> 32;
}

/* Values that last an instant count alike in a mean, as in `situ export`. */
static Time end_of_row(const Survey *survey, StoredSample row, Time next) {
    return MAX(survey->is_instantaneous ? MIN(row.time + 1, next) : next, row.time);
}

static void tally_last(Survey *survey, Time until) {
    if (survey->rows && !isnan(survey->last.value))
        tally_add(&survey->tally, survey->last.value, end_of_row(survey, survey->last, until) - survey->last.time);
}

static void survey_row(void *context, StoredSample row) {
    Survey *survey = context;
    uint64_t bits;
    memcpy(&bits, &row.value, sizeof bits);
    survey->digest = mix(mix(survey->digest, (uint64_t)row.time), bits);
    tally_last(survey, row.time);
    if (survey->rows)
        survey->least_step = MIN(survey->least_step, row.time - survey->last.time);
    survey->changes += !survey->rows || row.value != survey->last.value;
    survey->written += !isnan(row.value);
    survey->rows++;
    survey->last = row;
}

/* Gives each chosen resource of each run, in order, its survey or NULL. Equal series share one, which `distinct` lists.
 */
static bool survey_all(Report *report, GPtrArray *surveys, GPtrArray *distinct, Time *shape_step) {
    g_autoptr(GHashTable) known = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (const ShownRun *run = report->runs; run < report->runs + report->run_count; run++)
        for (guint i = 0; i < run->chosen->len; i++) {
            Survey survey = {&run->results, g_array_index(run->chosen, uint32_t, i), .least_step = TIME_NEVER};
            const StoredResource *stored = &run->results.model.resources[survey.resource];
            survey.digest = survey.is_instantaneous = results_last_an_instant(stored);
            if (stored->recorded && !report_walk_rows(survey.results, survey.resource, survey_row, &survey))
                return false;
            if (stored->type.kind == VALUE_GEOMETRY) { /* it has no series, and only sets the pace of the stops */
                *shape_step = MIN(*shape_step, survey.least_step);
                g_ptr_array_add(surveys, NULL);
                continue;
            }
            tally_last(&survey, run->results.run.reached);
            survey.digest = mix(survey.digest, (uint64_t)run->results.run.reached);
            Survey *same = g_hash_table_lookup(known, &survey.digest);
            if (survey.rows && !same) {
                same = g_memdup2(&survey, sizeof survey); /* a Tally needs more alignment than an arena gives */
                g_hash_table_insert(known, &same->digest, same);
                g_ptr_array_add(distinct, same);
            }
            g_ptr_array_add(surveys, same);
        }
    return true;
}

static Keeping choose_keeping(const Survey *survey, size_t limit) {
    if (survey->rows <= limit)
        return KEEP_ALL;
    return 2 * survey->changes <= limit && !survey->is_instantaneous ? KEEP_CHANGES : KEEP_EXTREMES;
}

static size_t estimate_bytes(const GPtrArray *distinct, size_t limit) {
    size_t bytes = 0;
    for (guint i = 0; i < distinct->len; i++) {
        const Survey *survey = distinct->pdata[i];
        const size_t rows[] = {
            [KEEP_ALL] = survey->rows, [KEEP_CHANGES] = 2 * survey->changes, [KEEP_EXTREMES] = limit};
        Keeping keeping = choose_keeping(survey, limit);
        bytes += SERIES_BYTES + ROW_BYTES * rows[keeping];
        bytes += keeping == KEEP_EXTREMES ? PERIOD_BYTES * limit / ROWS_PER_STOP : 0;
    }
    return bytes;
}

/* The most rows that one series may keep. */
static size_t choose_limit(const Report *report, const GPtrArray *distinct) {
    size_t room = PAGE_DATA_BYTES - MIN(report->pool.text->len, PAGE_DATA_BYTES - LEAST_SERIES_BYTES);
    size_t limit = MOST_ROWS;
    while (limit > LEAST_ROWS && estimate_bytes(distinct, limit) > room)
        limit -= limit / LEAST_ROWS;
    return limit;
}

static GArray *add_stops(Report *report, const GPtrArray *distinct, size_t limit, Time shape_step) {
    Time from = TIME_NEVER, to = TIME_NONE, step = TIME_NEVER;
    for (const ShownRun *run = report->runs; run < report->runs + report->run_count; run++) {
        from = MIN(from, run->results.model.start);
        to = MAX(to, run->results.run.reached);
    }
    for (guint i = 0; i < distinct->len; i++)
        step = MIN(step, ((const Survey *)distinct->pdata[i])->least_step);
    step = MIN(step, shape_step);
    Duration period;
    GArray *stops = thinning_stops(from, to, step, MIN(limit / ROWS_PER_STOP, MOST_STOPS), &period);
    json_t *list = json_array();
    for (guint i = 0; i < stops->len; i++)
        json_array_append_new(list, report_time(g_array_index(stops, Time, i)));
    char text[TIME_TEXT_SIZE];
    json_object_update_new(report->json, json_pack("{so ss}", "stops", list, "period", duration_format(period, text)));
    return stops;
}

static Time common_divisor(Time a, Time b) { return b ? common_divisor(b, a % b) : a; }

/* The first time, and the steps from there in their largest common unit, which is in microseconds. */
static json_t *describe_times(const StoredSample *rows, size_t count) {
    Time unit = 0;
    for (size_t i = 1; i < count; i++)
        unit = common_divisor(rows[i].time - rows[i - 1].time, unit);
    json_t *steps = json_array();
    for (size_t i = 1; i < count; i++)
        json_array_append_new(steps, json_integer((rows[i].time - rows[i - 1].time) / MAX(unit, 1)));
    return json_pack("{so sI so}", "first", report_time(rows[0].time), "unit", (json_int_t)unit, "steps", steps);
}

/* The second reading of a series. */
typedef struct {
    const Survey *survey;
    Thinner thinner;
    PeriodTallies periods; /* only if it is thinned to its extremes */
} Packing;

static void tally_periods(Packing *packing, Time until) {
    StoredSample last = packing->thinner.last;
    if (packing->periods.tallies && packing->thinner.started && !isnan(last.value))
        period_tallies_add(&packing->periods, last, end_of_row(packing->survey, last, until));
}

static void pack_row(void *context, StoredSample row) {
    Packing *packing = context;
    tally_periods(packing, row.time);
    thinner_add(&packing->thinner, row);
}

/* The extremes do not tell the mean over a part of the run, so each period's goes with them, and its weight. */
static json_t *describe_periods(Pool *pool, const PeriodTallies *periods) {
    g_autoptr(GArray) means = g_array_new(false, false, sizeof(double));
    g_autoptr(GArray) weights = g_array_new(false, false, sizeof(double));
    for (size_t i = 0; i < periods->count; i++) {
        double mean = tally_mean(&periods->tallies[i]), weight = (double)periods->tallies[i].covered;
        g_array_append_val(means, mean);
        g_array_append_val(weights, weight);
    }
    return json_pack("{so so}", "means", report_doubles(means), "weights", pool_add(pool, report_doubles(weights)));
}

static bool add_one(Pool *pool, Survey *survey, const GArray *stops, size_t limit) {
    static const char *const names[] = {[KEEP_ALL] = "all", [KEEP_CHANGES] = "changes", [KEEP_EXTREMES] = "extremes"};
    g_autoptr(GArray) kept = g_array_new(false, false, sizeof(StoredSample));
    const Time *first_stop = &g_array_index(stops, Time, 0);
    Keeping keeping = choose_keeping(survey, limit);
    g_autofree Tally *tallies = keeping == KEEP_EXTREMES ? g_new0(Tally, stops->len) : NULL;
    Packing packing = {survey,
                       {keeping, first_stop, first_stop + stops->len, .kept = kept},
                       {first_stop, tallies, .count = stops->len - 1}};
    if (!report_walk_rows(survey->results, survey->resource, pack_row, &packing))
        return false;
    tally_periods(&packing, survey->results->run.reached);
    thinner_finish(&packing.thinner);
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));
    for (guint i = 0; i < kept->len; i++)
        g_array_append_val(values, g_array_index(kept, StoredSample, i).value);
    json_t *times = pool_add(pool, describe_times(&g_array_index(kept, StoredSample, 0), kept->len));
    const Tally *tally = &survey->tally;
    json_t *series =
        json_pack("{so so ss sI so so so}", "times", times, "values", report_doubles(values), "kept", names[keeping],
                  "rows", (json_int_t)survey->written, "least", report_number(tally->least), "most",
                  report_number(tally->most), "mean", report_number(tally_mean(tally)));
    if (tallies)
        json_object_set_new(series, "periods", describe_periods(pool, &packing.periods));
    survey->index = pool_add(pool, series);
    return true;
}

json_t *report_one_series(Pool *pool, const Results *results, uint32_t resource, const GArray *stops, size_t limit) {
    Survey survey = {results, resource, results_last_an_instant(&results->model.resources[resource]),
                     .least_step = TIME_NEVER};
    if (!report_walk_rows(results, resource, survey_row, &survey))
        return NULL;
    tally_last(&survey, results->run.reached);
    if (!survey.rows)
        return json_null();
    return add_one(pool, &survey, stops, limit) ? survey.index : NULL;
}

static void list_series(Report *report, const GPtrArray *surveys) {
    guint next = 0;
    for (const ShownRun *run = report->runs; run < report->runs + report->run_count; run++) {
        json_t *list = json_array();
        for (guint i = 0; i < run->chosen->len; i++) {
            const Survey *survey = surveys->pdata[next++];
            json_array_append(list, survey ? survey->index : json_null());
        }
        json_object_set_new(run->json, "series", list);
    }
}

bool report_add_series(Report *report) {
    g_autoptr(GPtrArray) surveys = g_ptr_array_new();
    g_autoptr(GPtrArray) distinct = g_ptr_array_new_with_free_func(g_free);
    Time shape_step = TIME_NEVER;
    if (!survey_all(report, surveys, distinct, &shape_step))
        return false;
    size_t limit = choose_limit(report, distinct);
    g_autoptr(GArray) stops = add_stops(report, distinct, limit, shape_step);
    bool sound = true;
    for (guint i = 0; sound && i < distinct->len; i++)
        sound = add_one(&report->pool, distinct->pdata[i], stops, limit);
    report->stops = arena_own(report->arena, g_array_ref(stops), (GDestroyNotify)g_array_unref);
    if (sound)
        list_series(report, surveys);
    for (guint i = 0; i < distinct->len; i++)
        json_decref(((Survey *)distinct->pdata[i])->index);
    return sound;
}

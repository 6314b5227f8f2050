/* Reads a run's results for the page: values at one time, and series for charts. */
#include <math.h>

#include "workbench/report/thinning.h"
#include "workbench/serve/runs.h"

enum { MOST_ROWS = 20000, MOST_BRIEF_ROWS = 1200, MOST_STOPS = 1000, MOST_ELEMENTS = 12, BATCH = 512 };

/* The last row that is not after the time, or else the opening value; NaN if that has lapsed. False if the store fails.
 */
static bool read_row_at(const Results *results, uint32_t id, Time time, StoredSample *row) {
    Opening opening = results->model.resources[id].opening;
    *row = opening.exists ? (StoredSample){opening.time, opening.value} : (StoredSample){TIME_NONE, NAN};
    Cursor *cursor = cursor_new_covering(results, id, time, BATCH);
    const StoredSample *rows;
    bool is_past = false;
    for (size_t count; !is_past && (count = cursor_read(cursor, &rows));)
        for (size_t i = 0; i < count && !(is_past = rows[i].time > time); i++)
            *row = rows[i];
    if (row->time != TIME_NONE && results_lapse(results, id, row->time) <= time)
        row->value = NAN;
    return cursor_close(cursor);
}

/* A constant that is not recorded is known only for the time since the run's model took over. */
static bool read_value(situ_run *run, const Results *results, uint32_t id, Time time, StoredSample *row) {
    const StoredResource *resource = &results->model.resources[id];
    const Replay *replay = runs_replay(run);
    const situ_reading *reading;
    *row = (StoredSample){TIME_NONE, NAN};
    if (time < results->model.start || time >= replay_limit(&replay->stored))
        return true;
    if (resource->recorded)
        return read_row_at(results, id, time, row);
    if (resource->supply == SUPPLY_CONSTANT && !resource->retired && !replay->model->structure &&
        (!replay->stored.parent || time >= replay->stored.branched) &&
        situ_run_read(run, resource->path, &reading) == SITU_OK)
        row->value = reading->value;
    return true;
}

static void widen_range(void *tally, StoredSample row) {
    if (!isnan(row.value))
        tally_add(tally, row.value, 0);
}

/* NULL if the store fails. */
static json_t *describe_value(situ_run *run, const Results *results, uint32_t id, Time time, bool with_range) {
    const StoredResource *resource = &results->model.resources[id];
    StoredSample row;
    Tally tally = {0};
    if (!read_value(run, results, id, time, &row) ||
        (with_range && resource->recorded && !report_walk_rows(results, id, widen_range, &tally)))
        return NULL;
    json_t *json = json_pack("{so so so sb}", "resource", report_resource(resource), "value", report_number(row.value),
                             "time", report_time(row.time), "recorded", resource->recorded);
    const char *wkt;
    if (tally.any)
        json_object_set_new(json, "range", json_pack("[oo]", report_number(tally.least), report_number(tally.most)));
    if (resource->type.kind == VALUE_GEOMETRY && !isnan(row.value) && situ_run_shape(run, row.value, &wkt) == SITU_OK)
        json_object_set_new(json, "wkt", report_text(wkt));
    return json;
}

static json_t *fail_store(PageCall *call, const Results *results, json_t *unfinished) {
    json_decref(unfinished);
    host_fail_store(call->host, SITU_FAILED, results->store);
    return NULL;
}

/* {run, time, paths, ranges} gives {values}: see valuesAt() in page/run.js. */
static json_t *give_values(PageCall *call, json_t *arguments) {
    situ_run *run = runs_find(call, arguments);
    const Results *results = run ? runs_results(call, run) : NULL;
    if (!results)
        return NULL;
    Time time = runs_time(json_object_get(arguments, "time"), results->model.start);
    g_auto(GStrv) paths = runs_texts(json_object_get(arguments, "paths"));
    json_t *values = json_object();
    for (char **path = paths; path && *path; path++) {
        g_autoptr(GArray) ids = runs_find_resources(run, *path);
        if (ids->len == 1 &&
            json_object_set_new(values, *path,
                                describe_value(run, results, g_array_index(ids, uint32_t, 0), time,
                                               json_is_true(json_object_get(arguments, "ranges")))) != 0)
            return fail_store(call, results, values);
    }
    return json_pack("{so}", "values", values);
}

static void add_stops(GArray *stops, Time from, Time to, size_t most, Duration *period) {
    g_autoptr(GArray) more = thinning_stops(from, to, 1, most, period);
    g_array_append_vals(stops, more->data, more->len - 1);
}

/* They lie closest in the span that is asked for, whose period it gives, so that a zoom shows more of a thinned series.
 */
static GArray *choose_stops(const Results *results, json_t *arguments, size_t most, Duration *period) {
    Time start = results->model.start, end = MAX(results->run.reached, start + 1);
    Time from = runs_time(json_object_get(arguments, "from"), start),
         to = runs_time(json_object_get(arguments, "to"), end);
    from = CLAMP(from, start, end - 1);
    to = CLAMP(to, from + 1, end);
    GArray *stops = g_array_new(false, false, sizeof(Time));
    Duration outside;
    add_stops(stops, start, from, most / 4, &outside);
    add_stops(stops, from, to, most, period);
    add_stops(stops, to, end, most / 4, &outside);
    return g_array_append_val(stops, end);
}

/* NULL if the store fails. */
static json_t *describe_elements(Pool *pool, const Results *results, const GArray *ids, const GArray *stops,
                                 size_t limit) {
    json_t *elements = json_array();
    for (guint i = 0; i < MIN(ids->len, MOST_ELEMENTS); i++) {
        uint32_t id = g_array_index(ids, uint32_t, i);
        const StoredResource *resource = &results->model.resources[id];
        json_t *series = resource->recorded ? report_one_series(pool, results, id, stops, limit) : json_null();
        if (!series) {
            json_decref(elements);
            return NULL;
        }
        json_array_append_new(elements, json_pack("{so sb so}", "resource", report_resource(resource), "recorded",
                                                  resource->recorded, "series", series));
    }
    return json_pack("{so si}", "elements", elements, "count", (int)ids->len);
}

/* {run, paths, from, to, brief, observations}: see loadResults() in page/run_results.js. It is packed as a report's
 * data is. */
static json_t *give_series(PageCall *call, json_t *arguments) {
    situ_run *run = runs_find(call, arguments);
    const Results *results = run ? runs_results(call, run) : NULL;
    if (!results)
        return NULL;
    size_t limit = json_is_true(json_object_get(arguments, "brief")) ? MOST_BRIEF_ROWS : MOST_ROWS;
    Duration period;
    g_autoptr(GArray) stops = choose_stops(results, arguments, MIN(limit / ROWS_PER_STOP, MOST_STOPS), &period);
    char text[TIME_TEXT_SIZE];
    json_t *named = json_array(), *times = json_array();
    json_t *answer = json_pack("{so so ss}", "named", named, "stops", times, "period", duration_format(period, text));
    for (guint i = 0; i < stops->len; i++)
        json_array_append_new(times, report_time(g_array_index(stops, Time, i)));
    Report report = {results->store, .run_count = 1, .pool = pool_start()};
    g_auto(GStrv) paths = runs_texts(json_object_get(arguments, "paths"));
    bool is_sound =
        !json_is_true(json_object_get(arguments, "observations")) || report_add_observations(&report, results, answer);
    for (char **path = paths; is_sound && path && *path; path++) {
        g_autoptr(GArray) ids = runs_find_resources(run, *path);
        is_sound = json_array_append_new(named, describe_elements(&report.pool, results, ids, stops, limit)) == 0;
    }
    json_object_set_new(answer, "pool", pool_values(&report.pool));
    pool_finish(&report.pool);
    return is_sound ? answer : fail_store(call, results, answer);
}

const PageCallEntry result_calls[] = {
    {"run_values", IN_RUN_WORKER, give_values},
    {"run_series", IN_RUN_WORKER, give_series},
    {0},
};

/* Reads a run: its last values, series and criteria. */
#include <math.h>
#include <string.h>

#include "base/words.h"
#include "db/store/shapes.h"
#include "engine/api/outline.h"
#include "engine/api/run.h"
#include "model/load.h"

enum { ROWS_AT_A_TIME = 4096 };

/* `replay` resolves aliases, and may be NULL. NULL after saying that there is no such resource. */
static const OutlineResource *find_resource(situ_run *run, const Replay *replay, const char *path) {
    if (!call_requires(&run->call, path, "path"))
        return NULL;
    const situ_outline *outline = situ_run_outline(run);
    const OutlineResource *found = outline_find(outline, path);
    if (!found && replay) {
        model_lock(replay->model);
        uint32_t id = model_find_resource(replay->model, path);
        model_unlock(replay->model);
        found = id == NO_ID ? NULL : outline_find(outline, replay->plan->resources[id].path);
    }
    if (!found)
        outline_refuse_path(outline, &run->call.host, path);
    return found;
}

static situ_status read_value(situ_run *run, const char *path) {
    Replay *replay;
    situ_status status = api_run_replay(run, &replay);
    if (status != SITU_OK || (status = api_run_prepare(run, replay)) != SITU_OK)
        return status;
    const OutlineResource *resource = find_resource(run, replay, path);
    if (!resource)
        return SITU_BAD_INPUT;
    uint32_t id = plan_find_resource(replay->plan, resource->public.path);
    if (id == NO_ID)
        return host_fail(&run->call.host, SITU_BAD_INPUT, "'%s' is not in the %s", path,
                         replay->model->structure ? "structure that the run has now"
                                                  : "branch's model, and has only past rows");
    Reading reading = run->last_readings ? run->last_readings[id] : run_read(replay->run, id);
    if (replay->model->structure && !isnan(reading.value))
        reading.value = structure_to_whole(replay->model->structure, id, reading.value);
    run->reading = (situ_reading){&resource->public, reading.value, reading.written, reading.lapses};
    return SITU_OK;
}

situ_status situ_run_read(situ_run *run, const char *path, const situ_reading **reading) {
    if (!reading)
        return call_refuse_null("reading");
    *reading = NULL;
    if (!run)
        return call_refuse_null("run");
    call_enter(&run->call);
    situ_status status = read_value(run, path);
    *reading = status == SITU_OK ? &run->reading : NULL;
    return call_end(&run->call, status);
}

/* An opened run is read as it was then, whatever another process has added since. */
static bool open_stored_rows(situ_run *run, Store *store) {
    const StoredRun *record = api_run_record(run);
    Results *results = ARENA_NEW(run->results, Results, 1);
    if (!results_open(store, record->number, run->results, results))
        return false;
    results->limit = MIN(results->limit, replay_limit(record));
    run->stored_rows = results;
    return true;
}

static bool read_stored_rows(situ_run *run, Store *store, uint32_t resource, RowArrays *rows) {
    if (!run->stored_rows && !open_stored_rows(run, store))
        return false;
    Cursor *cursor = cursor_new(run->stored_rows, resource, TIME_NONE, ROWS_AT_A_TIME);
    const StoredSample *samples;
    for (size_t count; (count = cursor_read(cursor, &samples));)
        for (size_t i = 0; i < count; i++)
            row_arrays_add(rows, samples[i].time, samples[i].value);
    return cursor_close(cursor);
}

/* NULL after saying why the store cannot be read. */
static situ_series *make_series(situ_run *run, const Replay *replay, const OutlineResource *resource) {
    Store *store = replay ? replay->store : run->store;
    RowArrays *rows = ARENA_NEW(run->results, RowArrays, 1);
    if (!store && run->rows.by_resource)
        rows = &run->rows.by_resource[resource->id];
    if (store &&
        !read_stored_rows(run, store, resource->id, arena_own(run->results, rows, (GDestroyNotify)row_arrays_clear))) {
        host_fail_store(&run->call.host, SITU_FAILED, store);
        return NULL;
    }
    situ_series series = {&resource->public, rows->count, rows->times, rows->values};
    return arena_copy(run->results, &series, sizeof series);
}

static situ_status find_series(situ_run *run, const char *path, const situ_series **series) {
    const Replay *replay = run->session ? session_replay(run->session) : NULL;
    const OutlineResource *resource = find_resource(run, replay, path);
    if (!resource)
        return SITU_BAD_INPUT;
    if (!resource->public.is_recorded)
        return host_fail(&run->call.host, SITU_BAD_INPUT, "'%s' has no series, since it %s", path,
                         resource->public.is_constant ? "is a constant" : "was left out by 'record'");
    if (!run->series)
        run->series = arena_table(run->results, NULL, NULL, NULL);
    if ((*series = g_hash_table_lookup(run->series, resource)))
        return SITU_OK;
    if (!(*series = make_series(run, replay, resource)))
        return SITU_FAILED;
    g_hash_table_insert(run->series, (void *)resource, (void *)*series);
    return SITU_OK;
}

situ_status situ_run_series(situ_run *run, const char *path, const situ_series **series) {
    if (!series)
        return call_refuse_null("series");
    *series = NULL;
    if (!run)
        return call_refuse_null("run");
    call_enter(&run->call);
    return call_end(&run->call, find_series(run, path, series));
}

static situ_status find_shape(situ_run *run, double key, const char **wkt) {
    Replay *replay = run->session ? session_replay(run->session) : run->reader;
    Store *store = replay ? replay->store : run->store;
    char *text = replay ? replay_spell_shape(replay, key) : NULL;
    if (!text && store)
        text = store_find_shape(store, api_run_record(run)->number, key);
    if (!text)
        return host_fail(&run->call.host, SITU_BAD_INPUT, "this is not the value of any geometry that the run holds");
    g_free(run->explanation);
    *wkt = run->explanation = text;
    return SITU_OK;
}

situ_status situ_run_shape(situ_run *run, double key, const char **wkt) {
    if (!wkt)
        return call_refuse_null("wkt");
    *wkt = NULL;
    if (!run)
        return call_refuse_null("run");
    call_enter(&run->call);
    return call_end(&run->call, find_shape(run, key, wkt));
}

/* Closing the periods that criteria sum up runs some processes once more, which is no part of the run. */
static void keep_last_readings(situ_run *run, const Replay *replay) {
    const Plan *plan = replay->plan;
    bool has_periods = false;
    for (uint32_t i = 0; i < plan->trail_count; i++)
        has_periods |= plan->trails[i].by_period;
    if (!has_periods)
        return;
    Reading *readings = ARENA_NEW(run->arena, Reading, plan->named_count);
    for (uint32_t id = 0; id < plan->named_count; id++)
        readings[id] = run_read(replay->run, id);
    run->last_readings = readings;
}

/* It can be done only once for a run, so a failure is kept too. */
static void evaluate_criteria(situ_run *run, const Replay *replay) {
    const Model *model = replay->model;
    const char **names = ARENA_NEW(run->arena, const char *, model->criterion_count);
    const char **units = ARENA_NEW(run->arena, const char *, model->criterion_count);
    double *values = ARENA_NEW(run->arena, double, model->criterion_count);
    keep_last_readings(run, replay);
    if (!run_close_periods(replay->run)) {
        run->criteria_failure = arena_printf(run->arena, "the criteria have no value: %s", run_failure(replay->run));
        return;
    }
    for (uint32_t i = 0; i < model->criterion_count; i++) {
        const Criterion *criterion = &model->criteria[i];
        names[i] = criterion->name;
        units[i] = criterion->probe.type->unit;
        if (!run_evaluate(replay->run, &criterion->probe, &values[i])) {
            run->criteria_failure =
                arena_printf(run->arena, "criterion '%s' has no value: %s", names[i], run_failure(replay->run));
            return;
        }
    }
    situ_criteria criteria = {model->criterion_count, names, units, values};
    run->criteria = arena_copy(run->arena, &criteria, sizeof criteria);
}

static situ_status find_criteria(situ_run *run) {
    if (situ_run_state(run) != SITU_RUN_FINISHED)
        return host_fail(&run->call.host, SITU_BAD_INPUT, "the run has not finished, so its criteria have no values");
    Replay *replay;
    situ_status status = api_run_replay(run, &replay);
    if (status != SITU_OK)
        return status;
    if (!run->criteria && !run->criteria_failure)
        evaluate_criteria(run, replay);
    return run->criteria ? SITU_OK : host_fail(&run->call.host, SITU_FAILED, "%s", run->criteria_failure);
}

situ_status situ_run_criteria(situ_run *run, const situ_criteria **criteria) {
    if (!criteria)
        return call_refuse_null("criteria");
    *criteria = NULL;
    if (!run)
        return call_refuse_null("run");
    call_enter(&run->call);
    situ_status status = find_criteria(run);
    *criteria = run->criteria;
    return call_end(&run->call, status);
}

static situ_status find_criterion(situ_run *run, const char *name, double *value) {
    situ_status status = call_requires(&run->call, name, "name") ? find_criteria(run) : SITU_BAD_INPUT;
    if (status != SITU_OK)
        return status;
    const situ_criteria *criteria = run->criteria;
    for (size_t i = 0; i < criteria->count; i++) {
        if (strcmp(criteria->names[i], name) == 0) {
            *value = criteria->values[i];
            return SITU_OK;
        }
    }
    const char *near = g_utf8_validate(name, -1, NULL) ? words_nearest(name, criteria->names, criteria->count) : NULL;
    return near ? host_fail(&run->call.host, SITU_BAD_INPUT, "unknown criterion '%s'; did you mean '%s'?", name, near)
                : host_fail(&run->call.host, SITU_BAD_INPUT, "unknown criterion '%s'", name);
}

situ_status situ_run_criterion(situ_run *run, const char *name, double *value) {
    if (!value)
        return call_refuse_null("value");
    *value = NAN;
    if (!run)
        return call_refuse_null("run");
    call_enter(&run->call);
    return call_end(&run->call, find_criterion(run, name, value));
}

#include <stdlib.h>

#include "db/store/parts.h"
#include "db/store/steering.h"

static int compare_paths(const void *a, const void *b, void *context) {
    const StoredResource *resources = context;
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    int order = path_compare_arrays(resources[left].path, resources[right].path);
    /* Of namesakes, the retired one has the earlier rows. */
    return order ? order : resources[right].retired - resources[left].retired;
}

static Ids list_recorded(const StoredModel *model, Arena *arena) {
    uint32_t *items = ARENA_NEW(arena, uint32_t, model->resource_count), count = 0;
    for (uint32_t i = 0; i < model->resource_count; i++)
        if (model->resources[i].recorded)
            items[count++] = i;
    /* Those of one plan are in order already. */
    bool is_sorted = !count || !model->resources[items[count - 1]].retired;
    for (uint32_t i = 1; is_sorted && i < count; i++)
        is_sorted = compare_paths(&items[i - 1], &items[i], model->resources) <= 0;
    if (!is_sorted)
        g_qsort_with_data(items, (gint)count, sizeof *items, compare_paths, model->resources);
    return (Ids){items, count};
}

static void open_with_early_answers(Results *results, Arena *arena) {
    size_t count = 0;
    const Answer *answers = answers_read(results->store, results->run.number, ANSWERS_EARLY, arena, &count);
    for (size_t i = 0; i < count && answers[i].resource < results->model.resource_count; i++) {
        Opening *opening = &results->model.resources[answers[i].resource].opening;
        if (!opening->exists || opening->time <= answers[i].time)
            *opening = (Opening){true, answers[i].time, answers[i].value};
    }
}

static bool open_rows(Store *store, int64_t run, unsigned parts, Arena *arena, Results *results) {
    *results = (Results){.store = store};
    store_begin_reading(store);
    store_read_run(store, run, arena, &results->run);
    store_read_model(store, results->run.model, parts, arena, &results->model);
    if (!store_commit(store))
        return false;
    results->recorded = list_recorded(&results->model, arena);
    results->limit = results->run.state == STATE_FINISHED ? TIME_NEVER : results->run.reached;
    return true;
}

static bool open_with_answers(Store *store, int64_t run, unsigned parts, Arena *arena, Results *results) {
    store_begin_reading(store);
    open_rows(store, run, parts, arena, results);
    results->timed_answers =
        answers_read(store, results->run.number, ANSWERS_TIMED, arena, &results->timed_answer_count);
    open_with_early_answers(results, arena);
    steering_add_lapses(store, results->run.number, arena, &results->model);
    return store_commit(store);
}

bool results_open(Store *store, int64_t run, Arena *arena, Results *results) {
    return open_with_answers(store, run, MODEL_RESOURCES, arena, results);
}

bool results_open_recorded(Store *store, int64_t run, Arena *arena, Results *results) {
    return open_with_answers(store, run, MODEL_RECORDED, arena, results);
}

bool results_open_rows(Store *store, int64_t run, Arena *arena, Results *results) {
    return open_rows(store, run, MODEL_RESOURCES, arena, results);
}

static int compare_answers(const void *a, const void *b) {
    const Answer *left = a, *right = b;
    if (left->resource != right->resource)
        return left->resource < right->resource ? -1 : 1;
    return (left->time > right->time) - (left->time < right->time);
}

Time results_lapse(const Results *results, uint32_t resource, Time written) {
    const StoredResource *stored = &results->model.resources[resource];
    Time lapse = TIME_NEVER;
    if (stored->lasts.micros != TIME_NEVER)
        lapse = series_lapse(&(Series){.lasts = stored->lasts, .month_ends = stored->month_ends}, written);
    if (results->timed_answer_count) {
        const Answer *answer = bsearch(&(Answer){.time = written, .resource = resource}, results->timed_answers,
                                       results->timed_answer_count, sizeof *answer, compare_answers);
        if (answer)
            lapse = time_add(written, answer->lasts, 1);
    }
    for (uint32_t i = 0; i < stored->lapse_count; i++)
        if (stored->lapses[i] > written)
            return MIN(lapse, stored->lapses[i]);
    return lapse;
}

Time results_opening_lapse(const Results *results, uint32_t resource) {
    Opening opening = results->model.resources[resource].opening;
    Time lapse = opening.exists ? results_lapse(results, resource, opening.time) : TIME_NONE;
    return lapse > results->model.start ? lapse : TIME_NONE;
}

double tally_mean(const Tally *tally) {
    if (!tally->covered)
        return tally->last;
    double mean = (double)(tally->integral / tally->covered);
    return CLAMP(mean, tally->least, tally->most);
}

double tally_total(const Tally *tally, Time unit) { return (double)(tally->integral / unit); }

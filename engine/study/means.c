#include "engine/study/means.h"

#include <math.h>
#include <string.h>

#include "model/lower/charts.h"

enum { MOST_PERIODS = 500 };

/* One resource. Values are summed as differences from the period's first, so that a steady one comes out exactly. */
typedef struct {
    double value;
    Time since, until; /* the value holds from `since`, up to which it has been summed */
    uint32_t period;
    Time period_end, covered;
    double first, sum;
} Gauge;

struct Means {
    const Watch *watch;
    const Results *results;
    uint32_t *gauge_of; /* for each resource of the plan, or NO_ID */
    Gauge *unstarted;   /* the gauges as a run begins */
    size_t size;        /* of the gauges and the means, which lie in one block */
    Gauge *gauges;
    double *means;
};

static uint32_t count_periods(const Plan *plan) {
    Time span = plan->end - plan->start, finest = span;
    for (uint32_t i = 0; i < plan->process_count; i++) {
        const Process *process = &plan->processes[i];
        if (process->trigger == TRIGGER_EVERY)
            finest = MIN(finest, duration_mean_micros(plan->clocks[process->clock].period));
        else if (process->trigger != TRIGGER_ON_DEMAND && process->trigger != TRIGGER_WHEN)
            finest = 1;
    }
    for (uint32_t i = 0; i < plan->named_count; i++)
        if (plan->resources[i].details->series)
            finest = MIN(finest, duration_mean_micros(plan->resources[i].details->series->lasts));
    return (uint32_t)fmin(MOST_PERIODS, round((double)span / (double)MAX(finest, 1)));
}

Watch means_choose_watch(const Model *model, Arena *arena) {
    const Plan *plan = &model->plan;
    g_autofree bool *is_read = g_new0(bool, plan->resource_count + 1);
    size_t room = 0;
    for (const Criterion *criterion = model->criteria; criterion < model->criteria + model->criterion_count;
         criterion++)
        for (uint32_t i = 0; i < criterion->probe.reads.count; i++, room++)
            is_read[criterion->probe.reads.items[i]] = true;
    for (uint32_t i = 0; model->charts && i < plan->named_count; i++)
        if (g_hash_table_contains(model->charts->fan_paths, plan->resources[i].path)) {
            is_read[i] = true;
            room++;
        }
    const char **paths = ARENA_NEW(arena, const char *, room), **units = ARENA_NEW(arena, const char *, room);
    Watch watch = {paths, units, .periods = count_periods(plan), .start = plan->start, .end = plan->end};
    for (uint32_t i = 0; i < plan->named_count; i++) {
        const Resource *resource = &plan->resources[i];
        ValueKind kind = resource->type->kind;
        if (is_read[i] && resource->supply != SUPPLY_CONSTANT && (kind == VALUE_NUMBER || kind == VALUE_FLAG)) {
            paths[watch.count] = arena_string(arena, resource->path);
            units[watch.count++] = arena_string(arena, resource->type->unit);
        }
    }
    return watch;
}

Means *means_new(const Watch *watch, const Plan *plan, const Results *results) {
    Means *means = g_new(Means, 1);
    *means = (Means){watch, results, g_new(uint32_t, plan->resource_count + 1), g_new(Gauge, watch->count + 1),
                     .size = watch->count * (sizeof(Gauge) + watch->periods * sizeof(double))};
    means->gauges = g_malloc0(means->size + 1);
    means->means = (double *)(means->gauges + watch->count);
    for (uint32_t i = 0; i < plan->resource_count; i++)
        means->gauge_of[i] = NO_ID;
    for (uint32_t i = 0; i < watch->count; i++) {
        uint32_t resource = plan_find_resource(plan, watch->resources[i]);
        Gauge *gauge = &means->unstarted[i];
        *gauge = (Gauge){.since = watch->start, .until = watch->start, .period_end = watch_boundary(watch, 1)};
        if (resource == NO_ID || resource >= results->model.resource_count) /* chance may have left it out */
            continue;
        means->gauge_of[resource] = i;
        gauge->value = results->model.resources[resource].opening.value;
        gauge->until = MAX(watch->start, results_opening_lapse(results, resource));
    }
    return means;
}

void means_free(Means *means) {
    g_free(means->gauge_of);
    g_free(means->unstarted);
    g_free(means->gauges);
    g_free(means);
}

void means_restart(Means *means) { memcpy(means->gauges, means->unstarted, means->watch->count * sizeof(Gauge)); }

static inline void sum_up_to(Gauge *gauge, Time time) {
    Time length = MIN(time, gauge->until) - gauge->since;
    gauge->since = time;
    if (length <= 0)
        return;
    if (!gauge->covered)
        gauge->first = gauge->value;
    gauge->sum += (gauge->value - gauge->first) * (double)length;
    gauge->covered += length;
}

static void close_period(Means *means, Gauge *gauge) {
    const Watch *watch = means->watch;
    sum_up_to(gauge, gauge->period_end);
    means->means[(size_t)(gauge - means->gauges) * watch->periods + gauge->period] =
        gauge->covered ? gauge->first + gauge->sum / (double)gauge->covered : NAN;
    gauge->sum = 0;
    gauge->covered = 0;
    gauge->period_end = ++gauge->period < watch->periods ? watch_boundary(watch, gauge->period + 1) : TIME_NEVER;
}

void means_add(Means *means, Time now, const Row *rows, size_t count) {
    for (const Row *row = rows; row < rows + count; row++) {
        if (means->gauge_of[row->resource] == NO_ID)
            continue;
        Gauge *gauge = &means->gauges[means->gauge_of[row->resource]];
        while (gauge->period_end <= now)
            close_period(means, gauge);
        sum_up_to(gauge, MAX(now, gauge->since));
        gauge->value = row->value;
        gauge->until = results_lapse(means->results, row->resource, now);
    }
}

double *means_finish(Means *means, Time end, size_t *count) {
    const Watch *watch = means->watch;
    for (Gauge *gauge = means->gauges; gauge < means->gauges + watch->count; gauge++)
        for (gauge->until = MIN(gauge->until, end); gauge->period < watch->periods;)
            close_period(means, gauge);
    *count = (size_t)watch->count * watch->periods;
    return g_memdup2(means->means, *count * sizeof(double));
}

GBytes *means_save(const Means *means) { return g_bytes_new(means->gauges, means->size); }

bool means_restore(Means *means, GBytes *saved) {
    if (g_bytes_get_size(saved) != means->size)
        return false;
    if (means->size)
        memcpy(means->gauges, g_bytes_get_data(saved, NULL), means->size);
    return true;
}

#include "workbench/cli/size_estimate.h"

#include <glib.h>

static const double bytes_per_row = 10;

static double count_between(const Time *times, size_t count, Time from, Time to) {
    double within = 0;
    for (size_t i = 0; i < count; i++)
        within += times[i] >= from && times[i] < to;
    return within;
}

static double count_ticks(const Plan *plan, const Clock *clock) {
    Time to = MIN(clock->to, plan->end);
    if (duration_mean_micros(clock->period) == 0)
        return count_between(clock->times, clock->time_count, plan->start, to);
    int64_t first = time_first_tick(clock->from, clock->period, plan->start);
    return (double)MAX(time_first_tick(clock->from, clock->period, to) - first, 0);
}

/* False if only a run can tell how many more there will be. */
static bool count_rows(const Plan *plan, const Resource *resource, double *rows) {
    if (resource->supply == SUPPLY_CONSTANT || resource->supply == SUPPLY_STOCK)
        *rows += 1;
    if (resource->details->series)
        *rows +=
            count_between(resource->details->series->times, resource->details->series->count, plan->start, plan->end);
    Ids producers = (resource->supply == SUPPLY_STOCK ? &plan->resources[resource->flow] : resource)->producers;
    bool known = resource->supply == SUPPLY_CONSTANT || resource->details->series || producers.count > 0;
    for (uint32_t i = 0; i < producers.count; i++) {
        const Process *process = &plan->processes[producers.items[i]];
        if (resource->supply != SUPPLY_SHARED && (process->trigger == TRIGGER_EVERY || process->trigger == TRIGGER_AT))
            *rows += count_ticks(plan, &plan->clocks[process->clock]);
        else
            known = false;
    }
    return known;
}

char *size_estimate_describe(const Plan *plan) {
    double rows = 0;
    uint32_t recorded = 0, unknown = 0;
    for (const Resource *resource = plan->resources; resource < plan->resources + plan->named_count; resource++) {
        recorded += resource->recorded;
        unknown += resource->recorded && !count_rows(plan, resource, &rows);
    }
    char start[TIME_TEXT_SIZE], end[TIME_TEXT_SIZE];
    GString *out = g_string_new(NULL);
    g_string_append_printf(out, "objects: %u, resources: %u, processes: %u; from %s to %s\n", plan->object_count - 1,
                           plan->named_count, plan->process_count, time_format(plan->start, start),
                           time_format(plan->end, end));
    g_autofree char *size = g_format_size((guint64)MIN(rows * bytes_per_row, 1e19));
    g_string_append_printf(out, "results to come: about %.0f rows (%s) of %u recorded resources", rows, size, recorded);
    if (unknown)
        g_string_append_printf(out, ", and more for the %u that events, demand or answers write", unknown);
    g_string_append_c(out, '\n');
    return g_string_free(out, false);
}

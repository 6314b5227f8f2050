#include "engine/takeover/new_amounts.h"

#include <math.h>
#include <string.h>

#include "engine/explain/constant_inputs.h"
#include "engine/takeover/dependence.h"
#include "engine/takeover/program_equal.h"
#include "model/formula/array_paths.h"
#include "model/load.h"

bool *new_amounts_find(const Model *model, char *const *settings) {
    bool *is_set = g_new0(bool, model->plan.resource_count + 1);
    for (; settings && *settings; settings++) {
        g_autofree char *name = g_strstrip(g_strndup(*settings, strcspn(*settings, "=")));
        g_autoptr(GArray) ids = array_paths_find(model, name);
        for (guint i = 0; i < ids->len; i++)
            is_set[g_array_index(ids, uint32_t, i)] = true;
    }
    return is_set;
}

/* Passes the mark of each of these on to the constants that it was made from. 0 is no mark. */
static void mark_constant_inputs(Model *model, uint32_t *marks) {
    g_autoptr(GArray) waiting = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t id = 0; id < model->plan.named_count; id++)
        if (marks[id])
            g_array_append_val(waiting, id);
    for (guint next = 0; next < waiting->len; next++) {
        uint32_t id = g_array_index(waiting, uint32_t, next);
        Ids names = constant_inputs_find(model, id);
        for (uint32_t i = 0; i < names.count; i++) {
            if (!marks[names.items[i]]) {
                marks[names.items[i]] = marks[id];
                g_array_append_val(waiting, names.items[i]);
            }
        }
    }
}

static void mark_constants(const Plan *plan, Ids reads, uint32_t *marks) {
    for (uint32_t i = 0; i < reads.count; i++)
        if (plan->resources[reads.items[i]].supply == SUPPLY_CONSTANT)
            marks[reads.items[i]] = 1;
}

bool new_amounts_check_constants(const Replay *old, Model *new_model, const bool *is_set) {
    const Plan *plan = &new_model->plan;
    /* By resource: one more than the resource whose `initial` it gives, and whether the run to come reads it. */
    g_autofree uint32_t *starts = g_new0(uint32_t, plan->named_count), *used = g_new0(uint32_t, plan->named_count);
    bool sets_constant = false;
    for (uint32_t id = 0; id < plan->named_count; id++)
        sets_constant |= is_set[id] && plan->resources[id].supply == SUPPLY_CONSTANT;
    if (!sets_constant || run_time(old->run) == plan->start)
        return true;
    for (uint32_t id = 0; id < plan->named_count; id++) {
        if (plan->resources[id].supply == SUPPLY_CONSTANT)
            continue;
        uint32_t was = plan_find_resource(old->plan, plan->resources[id].path);
        used[id] = was == NO_ID;
        if (was != NO_ID && !numbers_are_equal(old->plan->resources[was].initial, plan->resources[id].initial))
            starts[id] = id + 1;
    }
    for (uint32_t id = 0; id < plan->process_count; id++)
        for (uint32_t s = 0; s < plan->processes[id].step_count; s++)
            mark_constants(plan, plan->processes[id].steps[s].reads, used);
    for (uint32_t id = 0; id < plan->condition_count; id++)
        mark_constants(plan, plan->conditions[id].reads, used);
    mark_constant_inputs(new_model, starts);
    mark_constant_inputs(new_model, used);
    for (uint32_t id = 0; id < plan->named_count; id++) {
        if (!is_set[id] || plan->resources[id].supply != SUPPLY_CONSTANT || !starts[id] || used[id])
            continue;
        const char *begun = plan->resources[starts[id] - 1].path;
        return !host_fail(old->host, SITU_BAD_INPUT,
                          "--set: '%s' gives only the 'initial' of '%s', which has begun already\n"
                          "  give it a value from now on with --set %s=VALUE, or begin again with 'situ run'",
                          plan->resources[id].path, begun, begun);
    }
    return true;
}

/* The rest of the step would go on at a rate that was worked out for the old amount. */
static bool stocks_can_be_set(const Replay *new_model, const bool *is_set) {
    const Plan *plan = new_model->plan;
    g_autofree bool *between_ticks = g_new0(bool, plan->resource_count + 1);
    bool any = false;
    for (uint32_t id = 0; id < plan->named_count; id++)
        any |= between_ticks[id] = is_set[id] && plan->resources[id].supply == SUPPLY_STOCK &&
                                   !isnan(run_read(new_model->run, plan->resources[id].flow).value);
    g_autofree bool *affected = g_memdup2(between_ticks, plan->resource_count + 1);
    if (any)
        dependence_spread(plan, affected, DOWNSTREAM);
    char tick[TIME_TEXT_SIZE];
    for (uint32_t id = 0; id < plan->named_count; id++)
        if (between_ticks[id] && affected[plan->resources[id].flow])
            return !host_fail(new_model->host, SITU_BAD_INPUT,
                              "--set: the stock '%s' is between two ticks, and its rate depends on the amount that "
                              "is set\n  go on to its next tick with --until %s, and set it there",
                              plan->resources[id].path, time_format(run_stock_step_end(new_model->run, id), tick));
    return true;
}

static bool is_replaced_at_once(const Replay *new_model, const Resource *resource) {
    if (resource->supply == SUPPLY_LASTING)
        return resource->details->series || !resource->lagged;
    uint32_t producer =
        resource->supply == SUPPLY_TIMED && resource->producers.count == 1 ? resource->producers.items[0] : NO_ID;
    return producer != NO_ID && !resource->lagged && new_model->plan->processes[producer].trigger == TRIGGER_EVERY &&
           !new_model->plan->processes[producer].steps->also_count &&
           new_model->plan->processes[producer].to > run_time(new_model->run) &&
           run_step_end(new_model->run, producer) == run_time(new_model->run);
}

bool new_amounts_check(const Replay *new_model, const bool *is_set) {
    if (run_time(new_model->run) == new_model->plan->start)
        return true;
    for (uint32_t id = 0; id < new_model->plan->named_count; id++)
        if (is_set[id] && is_replaced_at_once(new_model, &new_model->plan->resources[id]))
            return !host_fail(new_model->host, SITU_BAD_INPUT,
                              "--set: nothing would read the value given to '%s', since its process or its data "
                              "replaces it at once\n  set a constant that the process reads, or edit the model and "
                              "give it with --model",
                              new_model->plan->resources[id].path);
    return stocks_can_be_set(new_model, is_set);
}

#include "model/lower/cycles.h"

#include <math.h>

#include "kernel/recent_lists.h"
#include "model/formula/drafts.h"

enum { MOST_TICKS = 400, SEARCH_BUDGET = 20000000, MOST_NAMES = 20 };
#define ANY_TIME TIME_NONE

typedef enum { UNSEEN, ON_PATH, CLEARED } Colour;

typedef struct {
    uint32_t process, output; /* what it is needed for */
    uint32_t need, producer;  /* how far its inputs have been followed */
} Stride;

typedef struct {
    Model *model;
    const Plan *plan;
    Time time;
    guint8 *colours;
    bool *reported;
    GArray *path;
    int64_t budget;
    RecentLists followed; /* the lists of needs in which nothing is left to follow */
} Search;

static bool ticks_at(const Clock *clock, Time time) {
    if (!clock->times)
        return time < clock->to &&
               time_add(clock->from, clock->period, time_first_tick(clock->from, clock->period, time)) == time;
    for (uint32_t i = 0; i < clock->time_count; i++)
        if (clock->times[i] == time)
            return true;
    return false;
}

bool process_is_surely_due(const Model *model, const Process *process, Time time) {
    if (process->trigger == TRIGGER_WAIT)
        return time == MAX(process->from, model->plan.start) && time < process->to;
    return ticks_at(clock_at(model, process->clock), time);
}

static bool would_run(const Search *search, uint32_t id) {
    const Process *process = &search->plan->processes[id];
    if (job_at(search->model, id)->bad || process->trigger == TRIGGER_TRACK)
        return false;
    return search->time == ANY_TIME || process->trigger > TRIGGER_AT ||
           process_is_surely_due(search->model, process, search->time);
}

/* At `start`, a process whose first tick lies ahead runs all the same for an output that has no `initial`. */
static bool would_start_early(const Search *search, uint32_t id, const Resource *output) {
    const Process *process = &search->plan->processes[id];
    return search->time == search->plan->start && !job_at(search->model, id)->bad && process->trigger < TRIGGER_AT &&
           output->supply == SUPPLY_TIMED && !output->answerable && output->producers.count == 1 &&
           isnan(output->initial);
}

/* A `when` that a shared resource sets off may fire at any point of an instant, so only its condition is sure to count.
 */
static uint32_t need_at(const Plan *plan, const Process *process, uint32_t index) {
    Ids tested = process->trigger == TRIGGER_WHEN ? plan->conditions[process->condition].needs : (Ids){0},
        used = process->steps->needs;
    if (index < tested.count)
        return tested.items[index];
    bool scanned = false;
    Ids reads = process->trigger == TRIGGER_WHEN ? plan->conditions[process->condition].reads : (Ids){0};
    for (uint32_t i = 0; i < reads.count; i++)
        scanned |= plan->resources[reads.items[i]].supply == SUPPLY_SHARED ||
                   plan->resources[reads.items[i]].lapses_on_shared_write;
    return index - tested.count < used.count && !scanned ? used.items[index - tested.count] : NO_ID;
}

static uint32_t sure_producers(const Resource *resource) {
    return resource->supply != SUPPLY_LASTING ? resource->producers.count
           : resource->details->series        ? 0
                                              : MIN(resource->producers.count, 1);
}

static void report(Search *search, uint32_t process, uint32_t resource) {
    const Plan *plan = search->plan;
    const Stride *path = (const Stride *)(void *)search->path->data;
    guint first = search->path->len - 1;
    while (path[first].process != process)
        first--;
    g_autoptr(GString) names = g_string_new(plan->resources[resource].path);
    for (guint i = first; i < search->path->len; i++) {
        search->reported[path[i].process] = true;
        if (i > first && i - first <= MOST_NAMES)
            g_string_append_printf(names, " -> %s",
                                   i - first < MOST_NAMES ? plan->resources[path[i].output].path : "...");
    }
    diagnostics_error(search->model->diagnostics, plan->processes[process].where,
                      "process '%s' " PLAN_CYCLE_WORDS "%s -> %s", plan->processes[process].path, names->str,
                      plan->resources[resource].path);
    const StepDraft *draft = job_at(search->model, process)->drafts;
    bool in_formulas = first + 1 == search->path->len && draft->has_formulas && draft->target_count > 1;
    diagnostics_hint(search->model->diagnostics, PLAN_CYCLE_ADVICE "%s",
                     in_formulas ? " A formula sees the new values of only those above it." : "");
}

static void enter(Search *search, uint32_t process, uint32_t output) {
    Stride stride = {process, output, 0, 0};
    search->colours[process] = ON_PATH;
    g_array_append_val(search->path, stride);
}

static bool search_from(Search *search, uint32_t root) {
    const Plan *plan = search->plan;
    bool found = false;
    for (enter(search, root, NO_ID); search->path->len; search->budget--) {
        Stride *top = &g_array_index(search->path, Stride, search->path->len - 1);
        const Process *process = &plan->processes[top->process];
        /* With no cycle so far, all that a list leads to is cleared once a process that needs it is. */
        RecentList *followed =
            found || process->trigger == TRIGGER_WHEN ? NULL : recent_list(&search->followed, process->steps->needs);
        uint32_t resource = followed && followed->mark ? NO_ID : need_at(plan, process, top->need);
        if (resource == NO_ID) {
            if (followed)
                followed->mark = 1;
            search->colours[top->process] = CLEARED;
            g_array_set_size(search->path, search->path->len - 1);
        } else if (top->producer == sure_producers(&plan->resources[resource])) {
            top->need++;
            top->producer = 0;
        } else {
            uint32_t producer = plan->resources[resource].producers.items[top->producer++];
            found |= search->colours[producer] == ON_PATH;
            if (search->colours[producer] == ON_PATH && search->time != ANY_TIME && !search->reported[producer] &&
                !search->reported[top->process])
                report(search, producer, resource);
            else if (search->colours[producer] == UNSEEN &&
                     (would_run(search, producer) || would_start_early(search, producer, &plan->resources[resource])))
                enter(search, producer, resource);
        }
    }
    return found;
}

static bool search_at(Search *search, Time time) {
    bool found = false;
    search->time = time;
    search->followed = (RecentLists){0};
    search->budget -= search->plan->process_count;
    memset(search->colours, UNSEEN, search->plan->process_count);
    for (uint32_t id = 0; id < search->plan->process_count; id++)
        if (search->colours[id] == UNSEEN && would_run(search, id))
            found |= search_from(search, id);
    return found;
}

static Time tick_in_run(const Plan *plan, const Clock *clock, uint32_t n) {
    if (clock->times)
        return n < clock->time_count && clock->times[n] >= plan->start ? clock->times[n] : TIME_NEVER;
    return time_add(clock->from, clock->period, time_first_tick(clock->from, clock->period, plan->start) + n);
}

void cycles_check(Model *model) {
    const Plan *plan = &model->plan;
    g_autofree guint8 *colours = g_new(guint8, plan->process_count + 1);
    g_autofree bool *reported = g_new0(bool, plan->process_count + 1);
    g_autoptr(GArray) path = g_array_new(false, false, sizeof(Stride));
    Search search = {model, plan, ANY_TIME, colours, reported, path, .budget = SEARCH_BUDGET};
    if (!search_at(&search, ANY_TIME) || search_at(&search, plan->start))
        return;
    for (uint32_t n = 0; n < MOST_TICKS; n++) {
        for (uint32_t c = 0; c < plan->clock_count && search.budget > 0; c++) {
            Time time = tick_in_run(plan, &plan->clocks[c], n);
            if (time < plan->end && search_at(&search, time))
                return;
        }
    }
}

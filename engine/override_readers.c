#include "engine/override_readers.h"

#include <stdlib.h>
#include <string.h>

#include "base/home.h"
#include "engine/takeover/dependence.h"
#include "kernel/compare.h"
#include "kernel/solver/system.h"
#include "kernel/vm/program.h"

enum { REACHED = 1 };

static bool reads_any(const Process *process, const Influence *reach) {
    for (uint32_t i = 0; i < process->steps->reads.count; i++)
        if (reach->marks[process->steps->reads.items[i]])
            return true;
    return false;
}

/* The stock whose rate this is, or NO_ID. */
static uint32_t stock_of(const Plan *plan, const Process *process) {
    Ids outputs = process->steps->outputs;
    const Resource *flow = outputs.count ? &plan->resources[outputs.items[0]] : NULL;
    return flow && flow->supply == SUPPLY_FLOW ? flow->flow : NO_ID;
}

static Time next_tick(const Clock *clock, Time time) {
    const Time *listed = clock->times, *end = listed + clock->time_count;
    while (listed < end && *listed < time)
        listed++;
    if (clock->times)
        return listed < end ? *listed : TIME_NEVER;
    Time tick = time_add(clock->from, clock->period, time_first_tick(clock->from, clock->period, time));
    return tick < clock->to ? tick : TIME_NEVER;
}

/* The clock of the process that writes it at this time, or NULL. */
static const Clock *own_clock(const Plan *plan, const Resource *resource, Time time) {
    Ids producers = (resource->supply == SUPPLY_STOCK ? &plan->resources[resource->flow] : resource)->producers;
    for (uint32_t i = 0; i < producers.count; i++) {
        const Process *process = &plan->processes[producers.items[i]];
        if (process->clock != NO_ID && process->from <= time && time < process->to)
            return &plan->clocks[process->clock];
    }
    return NULL;
}

/* Whether it is a formula that the solver works out between instants. */
static bool moves(const Plan *plan, const Resource *resource) {
    for (uint32_t i = 0; plan->solving && resource->producers.count && i < plan->solving->moving.count; i++)
        if (plan->solving->moving.items[i] == resource->producers.items[0])
            return true;
    return false;
}

/* A rate with no condition can be worked out again only if that gives what its tick would have. */
static bool is_plain_rate(const Process *process) {
    const Shape *shape = process->steps->program.shape;
    for (const Instruction *at = shape->instructions; at < shape->instructions + shape->count; at++)
        if (at->operation == OP_PREV || at->operation == OP_TIME ||
            (at->operation == OP_SERVICE && at->c >= SERVICE_FIRST_IMPURE && at->c != SERVICE_SUM))
            return false;
    return true;
}

/* As is_plain_rate(), but a formula is worked out for the time of the change. */
static bool is_plain_formula(const Step *step) {
    const Shape *shape = step->program.shape;
    for (const Instruction *at = shape->instructions; at < shape->instructions + shape->count; at++)
        if (at->operation == OP_PREV || at->operation == OP_DT ||
            (at->operation == OP_SERVICE && at->c >= SERVICE_FIRST_IMPURE && at->c != SERVICE_SUM &&
             at->c != SERVICE_WRITE))
            return false;
    return step->has_formulas && !step->writes_shared;
}

/* Rules decide at their own activations, and so does a process for which the modeller has stated `every`. */
static bool keeps_its_ticks(const Model *model, const Process *process) {
    const TreeObject *object = model->tree.objects.items[process->object];
    const char *name = process->path + strlen(object->path) + (*object->path != 0);
    const Member *member = tree_look_up(&model->tree, object->processes, name, NULL).named;
    member = member ? member : tree_look_up(&model->tree, object->resources, name, NULL).named;
    const Node *every = member ? node_get(member->spec, "every") : NULL;
    return (process->steps->executor && process->steps->executor->rule_count) ||
           (member && node_as_written(member->spec)) ||
           (every && !(every->where.file && g_str_has_prefix(every->where.file, HOME_PREFIX)));
}

/* By resource, whether a stock, a total, a mean or a delay hangs on it. Free it with g_free(). */
static bool *find_added_up(const Plan *plan) {
    bool *marks = g_new0(bool, plan->resource_count + 1);
    for (uint32_t id = plan->named_count; id < plan->resource_count; id++)
        marks[id] = true;
    for (const Trail *trail = plan->trails; trail < plan->trails + plan->trail_count; trail++)
        marks[trail->resource] |= (trail->kind == TRAIL_TOTAL && !trail->test.shape) || trail->kind == TRAIL_FEED;
    dependence_spread(plan, marks, UPSTREAM);
    return marks;
}

static void mark_counted(bool *marks, Program program) {
    for (uint32_t i = 0; program.shape && i < program.shape->count; i++)
        if (program.shape->instructions[i].operation == OP_PREV)
            marks[program.operands[program.shape->instructions[i].operand].index] = true;
}

/* By resource, whether `prev` reads it, so that one more row would change its meaning. Free it with g_free(). */
static bool *find_counted(const Plan *plan) {
    bool *marks = g_new0(bool, plan->resource_count + 1);
    for (const Trail *trail = plan->trails; trail < plan->trails + plan->trail_count; trail++)
        marks[trail->resource] |= trail->kind == TRAIL_PREV;
    for (const Process *process = plan->processes; process < plan->processes + plan->process_count; process++)
        for (uint32_t s = 0; s < process->step_count; s++)
            mark_counted(marks, process->steps[s].program);
    for (uint32_t id = 0; id < plan->condition_count; id++)
        mark_counted(marks, plan->conditions[id].program);
    return marks;
}

static bool writes_any(const Process *process, const bool *marks) {
    for (uint32_t i = 0; i < process->steps->outputs.count; i++)
        if (marks[process->steps->outputs.items[i]])
            return true;
    return false;
}

bool override_is_foreseen(const Plan *plan, uint32_t id, Time time) {
    const Resource *resource = &plan->resources[id];
    if (time <= plan->start || time >= plan->end || resource->supply == SUPPLY_SHARED)
        return true;
    const Clock *own = own_clock(plan, resource, time);
    const Series *series = resource->details->series;
    return (own && next_tick(own, time) == time) ||
           (series && series->count && bsearch(&time, series->times, series->count, sizeof time, compare_times));
}

/* How far a change gets within its instant. */
typedef struct {
    Influence reach;
    bool *follows;      /* by process: a formula that is worked out again */
    const Clock *blind; /* of a process that should be, and cannot; or NULL */
} Change;

/* True if it has found another formula that follows. */
static bool sort_readers(const Model *model, Change *change, Time time, const bool *added_up, const bool *counted) {
    const Plan *plan = &model->plan;
    bool grew = false;
    for (uint32_t id = 0; id < plan->process_count; id++) {
        const Process *reader = &plan->processes[id];
        const Clock *clock = reader->trigger == TRIGGER_EVERY ? &plan->clocks[reader->clock] : NULL;
        if (!clock || change->follows[id] || !reads_any(reader, &change->reach) || !writes_any(reader, added_up) ||
            time < clock->from || time >= clock->to)
            continue;
        Ids outputs = reader->steps->outputs;
        bool is_due = next_tick(clock, time) == time;
        if (stock_of(plan, reader) != NO_ID) {
            change->blind = is_due || reader->condition != NO_ID || is_plain_rate(reader) ? change->blind : clock;
        } else if (!is_due && !moves(plan, &plan->resources[outputs.items[0]]) && !keeps_its_ticks(model, reader)) {
            change->follows[id] = is_plain_formula(reader->steps) && !writes_any(reader, counted);
            change->blind = change->follows[id] ? change->blind : clock;
            grew |= change->follows[id];
            for (uint32_t i = 0; change->follows[id] && i < outputs.count; i++)
                change->reach.marks[outputs.items[i]] = REACHED;
        }
    }
    return grew;
}

/* Free it with change_free(). */
static Change trace_change(const Model *model, uint32_t id, Time time) {
    const Plan *plan = &model->plan;
    Change change = {influence_new(model), g_new0(bool, plan->process_count + 1), NULL};
    change.reach.marks[id] = REACHED;
    influence_spread(&change.reach, REACHED, DOWNSTREAM);
    if (override_is_foreseen(plan, id, time))
        return change;
    if (moves(plan, &plan->resources[id])) {
        change.blind = own_clock(plan, &plan->resources[id], time);
        return change;
    }
    g_autofree bool *added_up = find_added_up(plan), *counted = find_counted(plan);
    while (sort_readers(model, &change, time, added_up, counted))
        influence_spread(&change.reach, REACHED, DOWNSTREAM);
    return change;
}

static void change_free(Change *change) {
    influence_free(&change->reach);
    g_free(change->follows);
}

const Clock *override_find_blind_clock(const Model *model, uint32_t resource, Time time, Time *next) {
    if (override_is_foreseen(&model->plan, resource, time))
        return NULL;
    Change change = trace_change(model, resource, time);
    change_free(&change);
    if (change.blind)
        *next = MIN(next_tick(change.blind, time), model->plan.end);
    return change.blind;
}

/* A process on the way back along what it needs, and the next of its reads to visit. */
typedef struct {
    uint32_t process, read;
} Visit;

static void visit(GArray *way, bool *seen, uint32_t process) {
    if (!seen[process])
        g_array_append_vals(way, &(Visit){process, 0}, 1);
    seen[process] = true;
}

/* Each comes after those that it needs. */
static Ids order_formulas(const Plan *plan, const bool *follows, Arena *arena) {
    g_autofree bool *seen = g_new0(bool, plan->process_count + 1);
    GArray *order = arena_array(arena, sizeof(uint32_t));
    g_autoptr(GArray) way = g_array_new(false, false, sizeof(Visit));
    for (uint32_t id = 0; id < plan->process_count; id++) {
        if (follows[id])
            visit(way, seen, id);
        while (way->len) {
            Visit *last = &g_array_index(way, Visit, way->len - 1);
            Ids needs = plan->processes[last->process].steps->needs;
            if (last->read < needs.count) {
                Ids producers = plan->resources[needs.items[last->read++]].producers;
                for (uint32_t i = 0; i < producers.count; i++)
                    visit(way, seen, producers.items[i]);
                continue;
            }
            if (follows[last->process])
                g_array_append_val(order, last->process);
            g_array_set_size(way, way->len - 1);
        }
    }
    return (Ids){(const uint32_t *)(void *)order->data, order->len};
}

/* The solver writes a formula that moves all the time, so there the next write is that of its next tick. */
Time override_end(const Plan *plan, uint32_t id, Time from, Time until) {
    const Resource *resource = &plan->resources[id];
    const Clock *clock = until == TIME_NONE && moves(plan, resource) ? own_clock(plan, resource, from) : NULL;
    return resource->supply == SUPPLY_STOCK ? TIME_NONE : clock ? next_tick(clock, from + 1) : until;
}

OverrideReaders override_find_readers(const Model *model, uint32_t resource, Time time, Arena *arena) {
    const Plan *plan = &model->plan;
    Change change = trace_change(model, resource, time);
    Influence reach = change.reach;
    GArray *calls = arena_array(arena, sizeof(uint32_t)), *stocks = arena_array(arena, sizeof(uint32_t));
    for (uint32_t id = 0; id < plan->condition_count; id++) {
        const Condition *condition = &plan->conditions[id];
        if (reach.marks[reach.first_condition + id] ||
            (condition->kind == CONDITION_WHEN && reach.marks[reach.first_process + condition->process]) ||
            (condition->kind == CONDITION_RATE && reads_any(&plan->processes[condition->process], &reach)))
            g_array_append_val(calls, id);
    }
    for (const Process *process = plan->processes; process < plan->processes + plan->process_count; process++) {
        uint32_t stock = stock_of(plan, process);
        if (stock != NO_ID && process->condition == NO_ID && reads_any(process, &reach) && is_plain_rate(process))
            g_array_append_val(stocks, stock);
    }
    Ids formulas = order_formulas(plan, change.follows, arena);
    change_free(&change);
    return (OverrideReaders){formulas,
                             {(const uint32_t *)(void *)calls->data, calls->len},
                             {(const uint32_t *)(void *)stocks->data, stocks->len}};
}

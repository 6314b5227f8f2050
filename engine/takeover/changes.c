#include "engine/takeover/changes.h"

#include <math.h>
#include <string.h>

#include "engine/takeover/program_equal.h"
#include "model/lower/influence.h"

enum { UNSETTLED = 1 };

struct Changes {
    uint32_t *formers; /* by process */
    GHashTable *edits; /* from a process's path to words */
    Influence graph;
    GArray *unsettled;
    const Plan *plan;
    bool alter_results, wait_for_ticks;
};

typedef struct {
    Changes *changes;
    const Plan *old, *plan;
    ProgramComparison comparison;
    bool same_world; /* all that rules and queries can see without naming it as an input */
} Comparison;

static bool same_texts(const char *const *a, const char *const *b) {
    static const char *const none[] = {NULL};
    return g_strv_equal(a ? a : none, b ? b : none);
}

static bool has_same_world(const Model *old, const Model *model) {
    bool same = archive_count(old->archive) == archive_count(model->archive) &&
                old->plan.object_count == model->plan.object_count &&
                same_texts(old->options.choices, model->options.choices) &&
                same_texts(old->options.structure, model->options.structure);
    for (size_t i = 0; same && i < archive_count(model->archive); i++)
        same = g_bytes_equal(archive_entry(old->archive, i).bytes, archive_entry(model->archive, i).bytes);
    for (uint32_t i = 0; same && i < model->plan.object_count; i++)
        same = g_str_equal(old->plan.objects[i].path, model->plan.objects[i].path);
    return same;
}

static const char *condition_text(const Plan *plan, uint32_t id) {
    return id == NO_ID ? "" : plan->conditions[id].part.text;
}

static bool same_wording(const Comparison *comparison, uint32_t old, uint32_t condition) {
    return g_str_equal(condition_text(comparison->old, old), condition_text(comparison->plan, condition));
}

static bool same_times(const Comparison *comparison, const Process *old, const Process *process) {
    if (process->priority != old->priority)
        return false;
    if (process->trigger == TRIGGER_WHEN)
        return same_wording(comparison, old->condition, process->condition);
    if (process->clock == NO_ID)
        return process->from == old->from && process->to == old->to;
    const Clock *now = &comparison->plan->clocks[process->clock], *was = &comparison->old->clocks[old->clock];
    return now->from == was->from && now->to == was->to && now->period.micros == was->period.micros &&
           now->period.months == was->period.months && now->time_count == was->time_count &&
           (!now->time_count || memcmp(now->times, was->times, now->time_count * sizeof(Time)) == 0);
}

static bool same_executor(const Step *old, const Step *step) {
    return old->type == step->type && old->has_formulas == step->has_formulas &&
           (!step->type || step->type->same_as(old, step));
}

static bool same_step_as_written(const Comparison *comparison, const Step *old, const Step *step) {
    bool same = old->part_count == step->part_count && same_executor(old, step) &&
                same_wording(comparison, old->until, step->until) &&
                same_wording(comparison, old->unless, step->unless);
    for (uint32_t i = 0; same && i < step->part_count; i++)
        same = g_strcmp0(old->parts[i].name, step->parts[i].name) == 0 &&
               g_strcmp0(old->parts[i].text, step->parts[i].text) == 0;
    return same;
}

static void note_edits(const Comparison *comparison, const Process *old, const Process *process) {
    bool retimed = !same_times(comparison, old, process), rewritten = old->step_count != process->step_count;
    for (uint32_t s = 0; !rewritten && s < process->step_count; s++)
        rewritten = !same_step_as_written(comparison, &old->steps[s], &process->steps[s]);
    if (retimed || rewritten)
        g_hash_table_insert(comparison->changes->edits, (void *)process->path,
                            !rewritten ? "when it runs"
                            : retimed  ? "what it does, and when"
                                       : "what it does");
}

static bool same_results(Comparison *comparison, const Step *old, const Step *step) {
    bool same = same_executor(old, step) && (!step->executor || comparison->same_world) &&
                programs_are_equal(&comparison->comparison, old->program, step->program);
    for (uint32_t i = 0; same && step->executor && i < step->outputs.count; i++)
        same = numbers_are_equal(old->executor->outputs[i].fallback, step->executor->outputs[i].fallback);
    return same;
}

static void compare_processes(Comparison *comparison) {
    Changes *changes = comparison->changes;
    g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t id = 0; id < comparison->old->process_count; id++)
        g_hash_table_insert(by_path, (void *)comparison->old->processes[id].path,
                            (void *)&comparison->old->processes[id]);
    for (uint32_t id = 0; id < comparison->plan->process_count; id++) {
        const Process *process = &comparison->plan->processes[id], *old = g_hash_table_lookup(by_path, process->path);
        old = old && old->trigger == process->trigger ? old : NULL;
        changes->formers[id] = old ? (uint32_t)(old - comparison->old->processes) : NO_ID;
        if (old)
            note_edits(comparison, old, process);
        changes->alter_results |= !old || changes_describe(changes, process->path);
        for (uint32_t s = 0; !changes->alter_results && s < process->step_count; s++)
            changes->alter_results =
                !programs_are_equal(&comparison->comparison, old->steps[s].program, process->steps[s].program);
        if (process->trigger == TRIGGER_ON_DEMAND && !(old && same_results(comparison, old->steps, process->steps)))
            changes->graph.marks[changes->graph.first_process + id] = UNSETTLED;
    }
}

static bool same_supply(const Comparison *comparison, const Resource *old, const Resource *resource) {
    if (old->supply != resource->supply || resource->supply != SUPPLY_LASTING)
        return old->supply == resource->supply;
    bool same = old->producers.count == resource->producers.count &&
                !old->details->series == !resource->details->series &&
                old->details->lasts.micros == resource->details->lasts.micros &&
                old->details->lasts.months == resource->details->lasts.months;
    for (uint32_t i = 0; same && i < resource->producers.count; i++)
        same = comparison->changes->formers[resource->producers.items[i]] == old->producers.items[i];
    return same;
}

/* But for the rounding of a change of unit. One that is drawn never counts as the same. */
static bool same_constant(const Model *model, const Resource *old, const Resource *resource) {
    const ValueType *was = old->type, *type = resource->type;
    if (old->supply != SUPPLY_CONSTANT || was->kind != type->kind || old->details->draw.shape ||
        resource->details->draw.shape)
        return false;
    if (type->kind == VALUE_CATEGORY)
        return g_str_equal(was->words[(size_t)old->initial], type->words[(size_t)resource->initial]);
    if (g_str_equal(was->unit, type->unit))
        return old->initial == resource->initial;
    g_autofree char *why = NULL;
    const Unit *from = unit_parse(model->units, was->unit, &why),
               *to = from ? unit_parse(model->units, type->unit, &why) : NULL;
    return to && unit_same_dimension(from, to) &&
           fabs(conversion_apply(unit_conversion(from, to), old->initial) - resource->initial) <=
               4e-16 * fabs(resource->initial);
}

static void compare_resources(const Comparison *comparison, const Model *model) {
    for (uint32_t id = 0; id < comparison->plan->named_count; id++) {
        const Resource *resource = &comparison->plan->resources[id];
        uint32_t old = plan_find_resource(comparison->old, resource->path);
        if (old == NO_ID || !same_supply(comparison, &comparison->old->resources[old], resource))
            comparison->changes->graph.marks[id] = UNSETTLED;
        comparison->changes->alter_results |= comparison->changes->graph.marks[id] ||
                                              (resource->supply == SUPPLY_CONSTANT && !resource->details->draw.shape &&
                                               !same_constant(model, &comparison->old->resources[old], resource));
    }
}

/* A condition is known by its words, since steps may move. */
static char *condition_key(const Condition *condition, uint32_t old_process) {
    return g_strdup_printf("%u %u %s", old_process, (unsigned)condition->kind, condition->part.text);
}

static void compare_conditions(Comparison *comparison) {
    Changes *changes = comparison->changes;
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t id = 0; id < comparison->old->condition_count; id++) {
        const Condition *old = &comparison->old->conditions[id];
        g_hash_table_insert(by_key, condition_key(old, old->process), (void *)old);
    }
    for (uint32_t id = 0; id < comparison->plan->condition_count; id++) {
        const Condition *condition = &comparison->plan->conditions[id];
        g_autofree char *key =
            condition_key(condition, condition->kind == CONDITION_STOP ? NO_ID : changes->formers[condition->process]);
        const Condition *old = g_hash_table_lookup(by_key, key);
        if (old && programs_are_equal(&comparison->comparison, old->program, condition->program))
            continue;
        changes->alter_results = true;
        changes->graph.marks[changes->graph.first_condition + id] = UNSETTLED;
        if (condition->kind == CONDITION_WHEN)
            changes->graph.marks[changes->graph.first_process + condition->process] = UNSETTLED;
    }
}

Changes *changes_new(const Model *old, const Model *model) {
    Changes *changes = g_new(Changes, 1);
    *changes = (Changes){g_new(uint32_t, model->plan.process_count),
                         g_hash_table_new(g_str_hash, g_str_equal),
                         influence_new(model),
                         g_array_new(false, false, sizeof(uint32_t)),
                         .plan = &model->plan,
                         .wait_for_ticks = model->options.only_chooses,
                         .alter_results = old->plan.seed != model->plan.seed ||
                                          old->plan.named_count != model->plan.named_count ||
                                          old->plan.process_count != model->plan.process_count};
    Comparison comparison = {changes, &old->plan, &model->plan, program_comparison_new(&old->plan, &model->plan),
                             has_same_world(old, model)};
    compare_processes(&comparison);
    compare_resources(&comparison, model);
    compare_conditions(&comparison);
    program_comparison_free(&comparison.comparison);
    return changes;
}

void changes_free(Changes *changes) {
    g_free(changes->formers);
    g_hash_table_unref(changes->edits);
    influence_free(&changes->graph);
    g_array_unref(changes->unsettled);
    g_free(changes);
}

const uint32_t *changes_formers(const Changes *changes) { return changes->formers; }

const char *changes_describe(const Changes *changes, const char *path) {
    return g_hash_table_lookup(changes->edits, path);
}

bool changes_alter_results(const Changes *changes) { return changes->alter_results; }

void changes_wait_for_ticks(Changes *changes) { changes->wait_for_ticks = true; }

Ids changes_unsettled(Changes *changes, Ids revalued) {
    Influence *graph = &changes->graph;
    for (uint32_t i = 0; i < revalued.count; i++)
        graph->marks[revalued.items[i]] = UNSETTLED;
    influence_spread(graph, UNSETTLED, DOWNSTREAM);
    g_array_set_size(changes->unsettled, 0);
    for (uint32_t id = 0; id < graph->first_call - graph->first_condition; id++)
        if (graph->marks[graph->first_condition + id] &&
            !(changes->wait_for_ticks && changes->plan->conditions[id].kind == CONDITION_RATE))
            g_array_append_val(changes->unsettled, id);
    return (Ids){(const uint32_t *)(void *)changes->unsettled->data, changes->unsettled->len};
}

static const Process *rate_of(const Plan *plan, const Resource *stock) {
    return &plan->processes[plan->resources[stock->flow].producers.items[0]];
}

static bool changes_between_ticks(ProgramComparison *comparison, const Resource *old, const Resource *stock, Time now) {
    if (old->supply != SUPPLY_STOCK)
        return false;
    const Process *rate = rate_of(comparison->plan, stock);
    const Clock *clock = &comparison->plan->clocks[rate->clock];
    return time_add(clock->from, clock->period, time_first_tick(clock->from, clock->period, now)) != now &&
           (old->solved != stock->solved ||
            !programs_are_equal(comparison, rate_of(comparison->old, old)->steps->program, rate->steps->program));
}

const char *const *changes_list_paths(Model *old, const Model *model, Time now, Arena *arena, bool *bear_on_plan) {
    GPtrArray *paths = arena_pointers(arena);
    ProgramComparison comparison = program_comparison_new(&old->plan, &model->plan);
    *bear_on_plan = false;
    for (uint32_t id = 0; id < model->plan.named_count; id++) {
        const Resource *resource = &model->plan.resources[id];
        bool is_stock = resource->supply == SUPPLY_STOCK;
        uint32_t former = resource->supply <= SUPPLY_STOCK ? plan_find_resource(&old->plan, resource->path) : NO_ID;
        if (former == NO_ID)
            continue;
        const Resource *was = &old->plan.resources[former];
        if (is_stock ? now != TIME_NONE && changes_between_ticks(&comparison, was, resource, now)
                     : !same_constant(model, was, resource) || model_constant_has_changed(old, resource->path)) {
            g_ptr_array_add(paths, arena_string(arena, resource->path));
            *bear_on_plan |= is_stock || resource->lagged;
        }
    }
    program_comparison_free(&comparison);
    g_ptr_array_add(paths, NULL);
    return (const char *const *)paths->pdata;
}

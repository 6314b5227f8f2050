/* Describes a plan for the store. */
#include <stdlib.h>
#include <string.h>

#include "db/store/parts.h"
#include "kernel/compare.h"

static const char *const trigger_names[] = {
    [TRIGGER_EVERY] = "every", [TRIGGER_WAIT] = "wait",           [TRIGGER_AT] = "at",
    [TRIGGER_WHEN] = "when",   [TRIGGER_ON_DEMAND] = "on_demand", [TRIGGER_TRACK] = "track",
};

typedef struct Describer {
    const Plan *plan;
    Arena *arena;
    GArray *ids;
    GString *text;
} Describer;

static StoredObject describe_object(const Object *object, GBytes *shape, bool is_root) {
    StoredObject stored = {
        object->path, object->name, object->type, object->about, is_root ? NO_ID : object->parent, NULL, 0};
    if (shape)
        stored.wkb = g_bytes_get_data(shape, &stored.wkb_size);
    return stored;
}

static void find_lapses(const Describer *describer, Ids producers, StoredResource *stored) {
    Time *lapses = ARENA_NEW(describer->arena, Time, producers.count);
    for (uint32_t i = 0; i < producers.count; i++) {
        Time to = describer->plan->processes[producers.items[i]].to;
        if (to != TIME_NEVER)
            lapses[stored->lapse_count++] = to;
    }
    qsort(lapses, stored->lapse_count, sizeof *lapses, compare_times);
    stored->lapses = lapses;
}

static Opening find_opening(const Series *series, Time start) {
    size_t low = 0, high = series ? series->count : 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (series->times[middle] < start)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? (Opening){true, series->times[low - 1], series->values[low - 1]} : (Opening){0};
}

static StoredResource describe_resource(const Describer *describer, const Resource *resource) {
    StoredResource stored = {
        .path = resource->path,
        .about = resource->about,
        .object = describer->plan->objects[resource->object].path,
        .type = *resource->type,
        .supply = resource->supply,
        .recorded = resource->recorded,
        .lasts = {.micros = TIME_NEVER},
    };
    if (resource->supply == SUPPLY_TIMED)
        find_lapses(describer, resource->producers, &stored);
    if (resource->supply == SUPPLY_LASTING) {
        stored.lasts = resource->details->series ? resource->details->series->lasts : resource->details->lasts;
        stored.month_ends = resource->details->series && resource->details->series->month_ends;
        stored.opening = find_opening(resource->details->series, describer->plan->start);
    }
    return stored;
}

/* A hidden flow stands for its stock. */
static void gather_ids(Describer *describer, Ids ids) {
    for (uint32_t i = 0; i < ids.count; i++) {
        const Resource *resource = &describer->plan->resources[ids.items[i]];
        uint32_t id = resource->supply == SUPPLY_FLOW ? resource->flow : ids.items[i];
        if (id < describer->plan->named_count)
            g_array_append_val(describer->ids, id);
    }
}

static void gather_condition(Describer *describer, uint32_t condition) {
    if (condition != NO_ID)
        gather_ids(describer, describer->plan->conditions[condition].reads);
}

/* What was gathered, in order and each once. */
static Ids take_ids(Describer *describer) {
    GArray *gathered = describer->ids;
    g_array_sort(gathered, compare_ids);
    uint32_t *items = ARENA_NEW(describer->arena, uint32_t, gathered->len), count = 0;
    for (guint i = 0; i < gathered->len; i++)
        if (count == 0 || items[count - 1] != g_array_index(gathered, uint32_t, i))
            items[count++] = g_array_index(gathered, uint32_t, i);
    g_array_set_size(gathered, 0);
    return (Ids){items, count};
}

static Ids list_inputs(Describer *describer, const Process *process) {
    /* A list that many processes share stays one. */
    Ids reads = process->step_count ? process->steps->reads : (Ids){0};
    if (process->trigger != TRIGGER_WHEN && process->trigger != TRIGGER_TRACK && reads.count &&
        reads.items[reads.count - 1] < describer->plan->named_count)
        return reads;
    if (process->trigger == TRIGGER_WHEN)
        gather_condition(describer, process->condition);
    for (uint32_t i = 0; i < process->step_count; i++) {
        gather_ids(describer, process->steps[i].reads);
        if (process->trigger == TRIGGER_TRACK) {
            gather_condition(describer, process->steps[i].until);
            gather_condition(describer, process->steps[i].unless);
        }
    }
    return take_ids(describer);
}

static void describe_ports(Describer *describer, const Process *process, StoredProcess *stored) {
    stored->inputs = list_inputs(describer, process);
    for (uint32_t i = 0; i < process->step_count; i++)
        gather_ids(describer, process->steps[i].outputs);
    stored->outputs = take_ids(describer);
}

static const char *describe_clock(const Describer *describer, const Process *process) {
    char text[TIME_TEXT_SIZE];
    if (process->trigger == TRIGGER_WHEN)
        return describer->plan->conditions[process->condition].part.text;
    if (process->trigger != TRIGGER_EVERY || process->clock == NO_ID)
        return NULL;
    duration_format(describer->plan->clocks[process->clock].period, text);
    return arena_string(describer->arena, text);
}

/* The steps of a track may use one rule set twice. */
static void add_rules(Arena *arena, const Executor *executor, StoredProcess *stored) {
    if (!stored->rule_count) {
        stored->rules = executor->rules;
        stored->rule_count = executor->rule_count;
        return;
    }
    const char **rules = ARENA_NEW(arena, const char *, stored->rule_count + executor->rule_count + 1);
    memcpy((void *)rules, (const void *)stored->rules, stored->rule_count * sizeof *rules);
    for (uint32_t i = 0; i < executor->rule_count; i++)
        if (!g_strv_contains(rules, executor->rules[i]))
            rules[stored->rule_count++] = executor->rules[i];
    stored->rules = rules;
}

static void describe_executors(Describer *describer, const Process *process, StoredProcess *stored) {
    GString *kinds = g_string_truncate(describer->text, 0);
    for (uint32_t i = 0; i < process->step_count; i++) {
        const Step *step = &process->steps[i];
        if (step_executor_key(step) && !strstr(kinds->str, step_executor_key(step)))
            g_string_append(g_string_append(kinds, kinds->len ? " " : ""), step_executor_key(step));
        if (step->executor && step->executor->rule_count)
            add_rules(describer->arena, step->executor, stored);
        if (!stored->origin)
            stored->origin = step->origin;
    }
    stored->executor = arena_text(describer->arena, kinds->str, kinds->len);
}

static StoredProcess describe_process(Describer *describer, const Process *process) {
    StoredProcess stored = {
        .path = process->path,
        .about = process->about,
        .object = process->object,
        .trigger = trigger_names[process->trigger],
        .clock = describe_clock(describer, process),
    };
    describe_ports(describer, process, &stored);
    describe_executors(describer, process, &stored);
    return stored;
}

StoredResource model_resource_at(const StoredModel *model, uint32_t id) {
    const Describer *describer = model->describer;
    return describer ? describe_resource(describer, &describer->plan->resources[id]) : model->resources[id];
}

StoredProcess model_process_at(const StoredModel *model, uint32_t id) {
    Describer *describer = model->describer;
    return describer ? describe_process(describer, &describer->plan->processes[id]) : model->processes[id];
}

static void free_text(void *text) { g_string_free(text, true); }

StoredModel store_outline_plan(const Plan *plan, const Geography *geography, Arena *arena) {
    Describer describer = {plan, arena, arena_array(arena, sizeof(uint32_t)),
                           arena_own(arena, g_string_new(NULL), free_text)};
    StoredModel model = {
        .name = plan->name,
        .about = plan->about,
        .crs = geography->crs,
        .start = plan->start,
        .end = plan->end,
        .zone = plan->zone,
        .objects = ARENA_NEW(arena, StoredObject, plan->object_count),
        .describer = arena_copy(arena, &describer, sizeof describer),
        .object_count = plan->object_count,
        .resource_count = plan->named_count,
        .process_count = plan->process_count,
    };
    for (uint32_t i = 0; i < model.object_count; i++)
        model.objects[i] = describe_object(&plan->objects[i], geography->shapes ? geography->shapes[i] : NULL, i == 0);
    return model;
}

StoredModel store_describe_plan(const Plan *plan, const Geography *geography, Arena *arena) {
    StoredModel model = store_outline_plan(plan, geography, arena);
    model.resources = ARENA_NEW(arena, StoredResource, model.resource_count);
    model.processes = ARENA_NEW(arena, StoredProcess, model.process_count);
    for (uint32_t i = 0; i < model.resource_count; i++)
        model.resources[i] = model_resource_at(&model, i);
    for (uint32_t i = 0; i < model.process_count; i++)
        model.processes[i] = model_process_at(&model, i);
    model.describer = NULL;
    return model;
}

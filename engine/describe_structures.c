#include "engine/describe_structures.h"

#include <string.h>

#include "gis/geometry.h"
#include "model/lower/charts.h"

typedef StoredModel DescribePlan(const Plan *plan, const Geography *geography, Arena *arena);

static StoredModel describe_one(const Model *model, DescribePlan *describe, Arena *arena) {
    uint32_t count = model->plan.object_count;
    GBytes **shapes = ARENA_NEW(arena, GBytes *, count);
    for (uint32_t i = 0; i < count; i++) {
        const Geometry *geometry = space_own_geometry(model->space, i);
        if (geometry && (shapes[i] = geometry_wkb(model->space, geometry)))
            arena_own(arena, shapes[i], (GDestroyNotify)g_bytes_unref);
    }
    const Crs *crs = space_crs(model->space);
    StoredModel described =
        describe(&model->plan, &(Geography){{crs->name, crs->definition, crs->epsg}, shapes}, arena);
    described.observations = model->observations;
    described.observation_count = model->observation_count;
    described.charts = model->charts ? model->charts->json : NULL;
    return described;
}

typedef struct {
    Arena *arena;
    GArray *objects, *resources, *processes;
    GHashTable *object_places, *process_places; /* by path, counting from 1 */
} Merger;

static uint32_t place_of(GHashTable *places, const char *path) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(places, path)) - 1;
}

static void merge_objects(Merger *merger, const StoredModel *own) {
    for (uint32_t i = 0; i < own->object_count; i++) {
        StoredObject object = own->objects[i];
        if (place_of(merger->object_places, object.path) != NO_ID)
            continue;
        object.parent = i ? place_of(merger->object_places, own->objects[object.parent].path) : NO_ID;
        g_array_append_val(merger->objects, object);
        g_hash_table_insert(merger->object_places, (void *)object.path, GUINT_TO_POINTER(merger->objects->len));
    }
}

/* A value holds for as long as any of the structures would let it. */
static void merge_resources(Merger *merger, const StoredModel *own, const Structure *structure) {
    for (uint32_t i = 0; i < own->resource_count; i++) {
        const StoredResource *resource = &own->resources[i];
        uint32_t id = structure->resources[i].id;
        if (id == merger->resources->len)
            g_array_append_vals(merger->resources, resource, 1);
        StoredResource *known = &g_array_index(merger->resources, StoredResource, id);
        known->supply = structure->all->whole.resources[id].supply;
        known->recorded = structure->all->whole.resources[id].recorded;
        if (known->lasts.micros != TIME_NEVER &&
            (resource->lasts.micros == TIME_NEVER ||
             duration_mean_micros(resource->lasts) > duration_mean_micros(known->lasts))) {
            known->lasts = resource->lasts;
            known->month_ends = resource->month_ends;
        }
        if (known->lapse_count != resource->lapse_count ||
            (known->lapse_count && memcmp(known->lapses, resource->lapses, known->lapse_count * sizeof(Time)) != 0))
            known->lapse_count = 0;
    }
}

static Ids join_ids(Arena *arena, Ids known, Ids own, const Structure *structure) {
    uint32_t *ids = ARENA_NEW(arena, uint32_t, known.count + own.count), count = 0;
    for (uint32_t i = 0; i < known.count + own.count; i++) {
        uint32_t id = i < known.count ? known.items[i] : structure->resources[own.items[i - known.count]].id, seen = 0;
        while (i >= known.count && seen < known.count && known.items[seen] != id)
            seen++;
        if (i < known.count || seen == known.count)
            ids[count++] = id;
    }
    return (Ids){ids, count};
}

static void join_rules(Arena *arena, StoredProcess *known, const StoredProcess *own) {
    const char **rules = ARENA_NEW(arena, const char *, known->rule_count + own->rule_count + 1);
    for (uint32_t i = 0; i < known->rule_count; i++)
        rules[i] = known->rules[i];
    for (uint32_t i = 0; i < own->rule_count; i++)
        if (!g_strv_contains(rules, own->rules[i]))
            rules[known->rule_count++] = own->rules[i];
    known->rules = rules;
}

static void merge_processes(Merger *merger, const StoredModel *own, const Structure *structure) {
    for (const StoredProcess *process = own->processes; process < own->processes + own->process_count; process++) {
        if (place_of(merger->process_places, process->path) == NO_ID) {
            StoredProcess added = *process;
            added.object = place_of(merger->object_places, own->objects[process->object].path);
            added.inputs = added.outputs = (Ids){0};
            g_array_append_val(merger->processes, added);
            g_hash_table_insert(merger->process_places, (void *)added.path, GUINT_TO_POINTER(merger->processes->len));
        }
        StoredProcess *known =
            &g_array_index(merger->processes, StoredProcess, place_of(merger->process_places, process->path));
        known->inputs = join_ids(merger->arena, known->inputs, process->inputs, structure);
        known->outputs = join_ids(merger->arena, known->outputs, process->outputs, structure);
        if (process->rule_count && known->rules != process->rules)
            join_rules(merger->arena, known, process);
    }
}

StoredModel describe_structures(const Model *model, Arena *arena) {
    StoredModel whole = describe_one(model->first, store_describe_plan, arena);
    if (!model->structure)
        return whole;
    Merger merger = {arena,
                     arena_array(arena, sizeof(StoredObject)),
                     arena_array(arena, sizeof(StoredResource)),
                     arena_array(arena, sizeof(StoredProcess)),
                     arena_table(arena, g_str_hash, g_str_equal, NULL),
                     arena_table(arena, g_str_hash, g_str_equal, NULL)};
    for (uint32_t i = 0; i < model_structure_count(model); i++) {
        const Model *each = model_structure_at(model, i);
        StoredModel own = i ? describe_one(each, store_describe_plan, arena) : whole;
        merge_objects(&merger, &own);
        merge_resources(&merger, &own, each->structure);
        merge_processes(&merger, &own, each->structure);
    }
    whole.objects = (StoredObject *)(void *)merger.objects->data;
    whole.resources = (StoredResource *)(void *)merger.resources->data;
    whole.processes = (StoredProcess *)(void *)merger.processes->data;
    whole.object_count = merger.objects->len;
    whole.resource_count = merger.resources->len;
    whole.process_count = merger.processes->len;
    return whole;
}

StoredModel outline_structures(const Model *model, Arena *arena) {
    return model->structure ? describe_structures(model, arena) : describe_one(model, store_outline_plan, arena);
}

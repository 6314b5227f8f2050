/* A run's resources, processes and places, for the report. */
#include <stdlib.h>
#include <string.h>

#include "gis/geometry.h"
#include "workbench/report/parts.h"

enum {
    MOST_PROCESSES = 5000,
    MOST_PROCESSES_IN_ALL = 18000,
    MOST_PLACES = 10000,
    MOST_PLACES_IN_ALL = 60000,
    FULL_DETAIL_BYTES = 1000000, /* of WKB; a larger map is simplified */
    MOST_MAP_BYTES = 3000000,    /* of GeoJSON */
    COORDINATE_DIGITS = 9,
};
static const double COARSENESS = 1.0 / 500;

static const char *supply_name(const StoredResource *resource) {
    if (resource->supply == SUPPLY_CONSTANT)
        return "constant";
    if (resource->supply == SUPPLY_STOCK)
        return "stock";
    return results_last_an_instant(resource) ? "instant" : "held";
}

json_t *report_resource(const StoredResource *resource) {
    const ValueType *type = &resource->type;
    return json_pack("{so so so ss ss so}", "path", report_text(resource->path), "about", report_text(resource->about),
                     "unit", report_text(type->unit), "kind", store_kind_name(type->kind), "supply",
                     supply_name(resource), "words", report_texts(type->words, type->word_count));
}

/* Gives each of the model's resources its index in the pool, or NULL if it is not shown. To g_free(). */
static json_t **add_resources(Report *report, ShownRun *run) {
    const StoredModel *model = &run->results.model;
    json_t **pooled = g_new0(json_t *, model->resource_count + 1), *list = json_array();
    for (guint i = 0; i < run->chosen->len; i++) {
        uint32_t id = g_array_index(run->chosen, uint32_t, i);
        pooled[id] = pool_add(&report->pool, report_resource(&model->resources[id]));
        json_array_append_new(list, pooled[id]);
    }
    json_object_set_new(run->json, "resources", list);
    return pooled;
}

static json_t *list_shown(Ids ids, json_t *const *pooled) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < ids.count; i++)
        if (pooled[ids.items[i]])
            json_array_append(list, pooled[ids.items[i]]);
    return list;
}

static bool writes_shown(const StoredProcess *process, json_t *const *pooled) {
    for (uint32_t i = 0; i < process->outputs.count; i++)
        if (pooled[process->outputs.items[i]])
            return true;
    return process->outputs.count == 0;
}

static void add_processes(Report *report, ShownRun *run, const StoredModel *model, json_t *const *pooled) {
    json_t *list = json_array();
    uint32_t room = report_share(report, MOST_PROCESSES_IN_ALL, MOST_PROCESSES);
    for (const StoredProcess *p = model->processes; p < model->processes + model->process_count; p++) {
        if (json_array_size(list) == room || !writes_shown(p, pooled))
            continue;
        json_t *process = json_pack(
            "{so so so so so so so so}", "path", report_text(p->path), "about", report_text(p->about), "trigger",
            report_text(p->trigger), "clock", report_text(p->clock), "executor", report_text(p->executor), "origin",
            report_text(p->origin), "inputs", list_shown(p->inputs, pooled), "outputs", list_shown(p->outputs, pooled));
        json_array_append_new(list, pool_add(&report->pool, process));
    }
    json_object_set_new(run->json, "processes", list);
}

/* GeoJSON as text, since its numbers need fewer digits than the page's others. NULL if it cannot be projected. */
static char *outline(Space *space, const StoredObject *object, double coarseness) {
    Geometry *geometry = space_read_wkb(space, object->wkb, object->wkb_size, NULL);
    if (!geometry)
        return NULL;
    g_autofree char *exact = geometry_geojson(space, geometry, coarseness);
    json_auto_t *shape = json_loads(exact, 0, NULL);
    return json_dumps(shape, JSON_COMPACT | JSON_REAL_PRECISION(COORDINATE_DIGITS));
}

/* The objects that have a geometry; first those that hold a resource which is shown. */
static GPtrArray *list_places(const ShownRun *run, const StoredModel *model) {
    g_autoptr(GHashTable) holders = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < run->chosen->len; i++)
        g_hash_table_add(holders, (void *)run->results.model.resources[g_array_index(run->chosen, uint32_t, i)].object);
    GPtrArray *first = g_ptr_array_new(), *others = g_ptr_array_new();
    for (StoredObject *object = model->objects; object < model->objects + model->object_count; object++)
        if (object->wkb)
            g_ptr_array_add(g_hash_table_contains(holders, object->path) ? first : others, object);
    g_ptr_array_extend_and_steal(first, others);
    return first;
}

static void add_map(Report *report, ShownRun *run, const StoredModel *model) {
    g_autoptr(GPtrArray) places = list_places(run, model);
    guint room = MIN(places->len, report_share(report, MOST_PLACES_IN_ALL, MOST_PLACES));
    size_t exact_bytes = 0, bytes = 0;
    for (guint i = 0; i < room; i++)
        exact_bytes += ((const StoredObject *)places->pdata[i])->wkb_size;
    bool simplified = exact_bytes > FULL_DETAIL_BYTES;
    Space *space = space_new();
    bool has_crs = room && space_set_crs(space, model->crs.name);
    json_t *list = json_array();
    for (guint i = 0; has_crs && i < room && bytes < MOST_MAP_BYTES; i++) {
        const StoredObject *object = places->pdata[i];
        g_autofree char *shape = outline(space, object, simplified ? COARSENESS : 0);
        if (!shape)
            continue;
        bytes += strlen(shape);
        json_t *place = json_pack("{so so so ss}", "path", report_text(object->path), "about",
                                  report_text(object->about), "type", report_text(object->type), "shape", shape);
        json_array_append_new(list, pool_add(&report->pool, place));
    }
    json_object_set_new(run->json, "map",
                        json_pack("{so si sb sb}", "places", list, "count", (int)places->len, "simplified", simplified,
                                  "local", !model->crs.definition));
    space_free(space);
}

bool report_add_structure(Report *report, ShownRun *run) {
    Arena *arena = arena_new();
    StoredModel model;
    bool sound = store_read_model(report->store, run->results.run.model, MODEL_WHOLE, arena, &model);
    if (sound) {
        g_autofree json_t **pooled = add_resources(report, run);
        add_processes(report, run, &model, pooled);
        add_map(report, run, &model);
        json_object_set_new(run->json, "counts",
                            json_pack("{si si si si}", "objects", (int)model.object_count - 1, "resources",
                                      (int)model.resource_count, "processes", (int)model.process_count, "unchosen",
                                      (int)run->unchosen));
    }
    arena_free(arena);
    return sound;
}

/* The calls of the workbench's map: see page/map_pane.js. */
#include <string.h>

#include "gis/geometry.h"
#include "workbench/serve/outline_entry.h"
#include "workbench/serve/outline_model.h"

enum { MOST_PLACES = 20000, MOST_MAP_BYTES = 20000000, MOST_LAYERS = 300, MOST_SHAPES = 1000 };
static const double COARSENESS = 1.0 / 2000;

static char *layer_key(const Variable *variable) {
    const ValueType *type = &variable->quantity->type;
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%s %d %s", variable->member->name, type->kind, type->unit);
    for (uint32_t i = 0; i < type->word_count; i++)
        g_string_append_printf(key, " %s", type->words[i]);
    return g_string_free(key, false);
}

/* A layer is the resources of one name and type that objects with a geometry hold. */
static void add_to_layers(const Catalogue *catalogue, const TreeObject *object, int place, json_t *layers) {
    g_autoptr(GArray) main = outline_entry_main(catalogue, object, 1);
    uint32_t first = catalogue->first_members[object->index];
    for (uint32_t id = first; id < first + object->resources.count; id++) {
        const Variable *variable = catalogue_variable(&catalogue->entries[id]);
        if (!variable || !variable->quantity || variable->spec->alias ||
            variable->quantity->type.kind == VALUE_GEOMETRY)
            continue;
        g_autofree char *key = layer_key(variable);
        json_t *layer = json_object_get(layers, key);
        if (!layer && json_object_size(layers) < MOST_LAYERS) {
            layer = json_pack("{so s[] s[] si}", "resource", outline_entry_json(catalogue, id), "places", "constants",
                              "main", 0);
            json_object_set_new_nocheck(layers, key, layer);
        }
        if (!layer)
            continue;
        bool is_known = variable_is_constant(variable) && variable->valuing == VARIABLE_KNOWN && !variable->drawn;
        json_t *value = is_known ? json_real(variable->value) : NULL, *mains = json_object_get(layer, "main");
        json_array_append_new(json_object_get(layer, "places"), json_integer(place));
        json_array_append_new(json_object_get(layer, "constants"), value ? value : json_null());
        json_integer_set(mains, json_integer_value(mains) + (main->len && g_array_index(main, uint32_t, 0) == id));
    }
}

/* The resources whose values are geometries that a run gives. */
static json_t *list_shapes(const Catalogue *catalogue) {
    json_t *paths = json_array();
    for (uint32_t id = 0; catalogue && id < catalogue->entry_count && json_array_size(paths) < MOST_SHAPES; id++) {
        const Variable *variable = catalogue_variable(&catalogue->entries[id]);
        if (variable && variable->quantity == &QUANTITY_GEOMETRY && variable->produced)
            json_array_append_new(paths, report_text(variable->path));
    }
    return paths;
}

/* GeoJSON for each WKT in the model's coordinates; null for one that is empty. */
static json_t *convert_shapes(PageCall *call, json_t *arguments) {
    const Catalogue *catalogue = outline_model_get(call, arguments);
    json_t *texts = json_object_get(arguments, "texts"), *outlines = json_array();
    for (size_t i = 0; catalogue && i < json_array_size(texts); i++) {
        const char *text = json_string_value(json_array_get(texts, i));
        Space *space = catalogue->model->space;
        Geometry *geometry = text ? geometry_of_wkt(space, text) : NULL;
        g_autofree char *outline =
            geometry && !geometry_is_empty(geometry) ? geometry_geojson(space, geometry, COARSENESS) : NULL;
        geometry_free(geometry);
        json_array_append_new(outlines, report_text(outline));
    }
    return json_pack("{so}", "outlines", outlines);
}

static json_t *describe_map(PageCall *call, json_t *arguments) {
    const Catalogue *catalogue = outline_model_get(call, arguments);
    json_t *places = json_array(), *layers = json_object();
    TreeObjects objects = catalogue ? catalogue->model->tree.objects : (TreeObjects){0};
    size_t bytes = 0;
    for (uint32_t i = 0; i < objects.count && json_array_size(places) < MOST_PLACES && bytes < MOST_MAP_BYTES; i++) {
        const TreeObject *object = objects.items[i];
        g_autofree char *shape =
            object->geometry ? geometry_geojson(catalogue->model->space, object->geometry, COARSENESS) : NULL;
        if (!shape)
            continue;
        bytes += strlen(shape);
        add_to_layers(catalogue, object, (int)json_array_size(places), layers);
        json_array_append_new(places,
                              json_pack("{so ss sb}", "path", report_text(object->path), "shape", shape, "isWater",
                                        object->water == WATER_POOL || object->water == WATER_REACH));
    }
    return json_pack("{so so so sb}", "places", places, "layers", layers, "shapes", list_shapes(catalogue), "local",
                     catalogue && space_crs(catalogue->model->space)->is_local);
}

/* A point of the page's map, in the model's own coordinates. */
static json_t *locate(PageCall *call, json_t *arguments) {
    double x = 0, y = 0;
    if (!page_call_unpack(call, arguments, "{sF sF}", "x", &x, "y", &y))
        return NULL;
    const Catalogue *catalogue = outline_model_get(call, arguments);
    if (!catalogue)
        return page_call_fail(call, "mend the model's errors first, since they hide its coordinate system");
    Space *space = catalogue->model->space;
    Geometry *point = space_read_xy(space, x, y, space_crs(space)->is_local ? NULL : "EPSG:4326");
    if (!point || !geometry_measure(space, MEASURE_X, point, NULL, &x) ||
        !geometry_measure(space, MEASURE_Y, point, NULL, &y))
        return page_call_fail(call, "%s", space_failure(space));
    return json_pack("{sf sf sb}", "x", x, "y", y, "degrees", space_crs(space)->metres_per_unit == 0);
}

const PageCallEntry map_calls[] = {
    {"outline_map", IN_CHECK_WORKER, describe_map},
    {"outline_shapes", IN_CHECK_WORKER, convert_shapes},
    {"outline_locate", IN_CHECK_WORKER, locate},
    {0},
};

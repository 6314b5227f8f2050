/* An export as map layers with time: `points`, `lines`, `polygons`, and one for each name of a geometry. */
#include <math.h>
#include <string.h>

#include "workbench/export/changes.h"
#include "workbench/export/fields.h"

enum { DIMENSIONS = 3 };

/* An object on the map. */
typedef struct {
    const char *path;
    GBytes *parts[DIMENSIONS]; /* its points, lines and polygons, or its nearest ancestor's; each may be NULL */
    bool has_own_shape;
    GArray *columns; /* of indices into `chosen`; NULL if it has none */
} MappedObject;

typedef struct {
    Export *export;
    GeoPackage *package;
    Units *units;
    MappedObject *objects;
    uint32_t object_count;
    GPtrArray *shape_layers; /* for each name of a geometry, a GArray of indices into `chosen` */
    int layer_count;
} LayerWriter;

static const StoredResource *chosen_resource(const Export *export, guint index) {
    return &export->results.model.resources[g_array_index(export->chosen, uint32_t, index)];
}

static const char *own_name(const StoredResource *resource) {
    size_t length = strlen(resource->object);
    bool is_inside = strncmp(resource->path, resource->object, length) == 0 && resource->path[length] == '.';
    return is_inside ? resource->path + length + 1 : resource->path;
}

static bool has_shape(const MappedObject *object) { return object->parts[0] || object->parts[1] || object->parts[2]; }

static ExitStatus fail_shape(const Export *export, const char *path) {
    return command_fail(STATUS_BAD_INPUT, "the store '%s' is damaged: the geometry of '%s' cannot be read",
                        store_path(export->results.store), path);
}

/* A parent comes before its children. */
static ExitStatus read_objects(LayerWriter *writer) {
    const Export *export = writer->export;
    StoredModel model;
    if (!store_read_model(export->results.store, export->results.run.model, MODEL_OBJECTS, export->arena, &model))
        return command_fail_store(STATUS_BAD_INPUT, export->results.store);
    writer->object_count = model.object_count;
    writer->objects = ARENA_NEW(export->arena, MappedObject, model.object_count);
    for (uint32_t i = 0; i < model.object_count; i++) {
        const StoredObject *stored = &model.objects[i];
        MappedObject *object = &writer->objects[i];
        if (stored->wkb && !wkb_split(stored->wkb, stored->wkb_size, object->parts))
            return fail_shape(export, stored->path);
        for (int dimension = 0; dimension < DIMENSIONS; dimension++)
            if (object->parts[dimension])
                arena_own(export->arena, object->parts[dimension], (GDestroyNotify)g_bytes_unref);
        if (!stored->wkb && stored->parent < i)
            *object = writer->objects[stored->parent];
        object->path = stored->path;
        object->has_own_shape = stored->wkb != NULL;
    }
    return STATUS_DONE;
}

/* Gives each chosen resource to its object, or to the layer of its name. */
static ExitStatus sort_resources(LayerWriter *writer) {
    Export *export = writer->export;
    g_autoptr(GHashTable) objects = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) layers = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < writer->object_count; i++)
        g_hash_table_insert(objects, (void *)writer->objects[i].path, &writer->objects[i]);
    for (guint i = 0; i < export->chosen->len; i++) {
        const StoredResource *resource = chosen_resource(export, i);
        MappedObject *object = g_hash_table_lookup(objects, resource->object);
        if (resource->type.kind == VALUE_GEOMETRY) {
            GArray *layer = g_hash_table_lookup(layers, own_name(resource));
            if (!layer) {
                g_ptr_array_add(writer->shape_layers, layer = arena_array(export->arena, sizeof(guint)));
                g_hash_table_insert(layers, (void *)own_name(resource), layer);
            }
            g_array_append_val(layer, i);
        } else if (object && has_shape(object)) {
            if (!object->columns)
                object->columns = arena_array(export->arena, sizeof(guint));
            g_array_append_val(object->columns, i);
        } else if (g_array_index(export->named, bool, i)) {
            return command_fail(STATUS_BAD_INPUT, "'%s' cannot be mapped, since its object has no geometry",
                                resource->path);
        } else {
            export_leave_out(export, resource->path, "its object has no geometry");
        }
    }
    return STATUS_DONE;
}

static bool is_in_layer(const LayerWriter *writer, const MappedObject *object, int dimension) {
    return object->parts[dimension] && (object->columns || (object->has_own_shape && !writer->export->has_patterns));
}

static guint count_columns(const MappedObject *object) { return object->columns ? object->columns->len : 0; }

/* After a branch, two resources with one path may share a field. Only one of them has a value at a time. */
static void set_fields(GeoPackage *package, const ChangeWalk *walk, const FieldPlace *places) {
    for (guint i = 0; i < walk->count; i++)
        if (isnan(walk->values[i]))
            geopackage_set_field(package, places[i].field, &walk->columns[i].type, NAN);
    for (guint i = 0; i < walk->count; i++)
        if (!isnan(walk->values[i]))
            geopackage_set_field(package, places[i].field, &walk->columns[i].type,
                                 conversion_apply(places[i].conversion, walk->values[i]));
}

static bool write_object(LayerWriter *writer, const MappedObject *object, int dimension, const FieldPlace *places) {
    ChangeWalk walk = change_walk_open(writer->export, object->columns ? (const guint *)object->columns->data : NULL,
                                       count_columns(object));
    geopackage_set_object(writer->package, object->path, object->parts[dimension]);
    while (!geopackage_has_failed(writer->package) && change_walk_next(&walk)) {
        set_fields(writer->package, &walk, places);
        geopackage_add_feature(writer->package, walk.time, walk.until);
    }
    return change_walk_close(&walk, writer->export);
}

static FieldPlace place_column(const Export *export, guint index, FieldSet *fields, const char *layer) {
    Column column = export_open_column(export, index, 1);
    FieldPlace place = field_set_place(fields, own_name(chosen_resource(export, index)), &column.type);
    const ResultField *field = &g_array_index(fields->list, ResultField, place.field);
    if (strcmp(field->unit, column.type.unit) != 0) {
        g_autofree char *key = g_strconcat(field->name, "\n", field->unit, NULL);
        if (g_hash_table_add(fields->converted, arena_string(export->arena, key)))
            command_warn("'%s' has several units, and the layer '%s' gives it in %s", field->name, layer, field->unit);
    }
    column_close(&column);
    return place;
}

static ExitStatus write_object_layer(LayerWriter *writer, int dimension) {
    const char *name = (const char *[]){"points", "lines", "polygons"}[dimension];
    Export *export = writer->export;
    FieldSet fields = field_set_new(export->arena, writer->units);
    FieldPlace **places = ARENA_NEW(export->arena, FieldPlace *, writer->object_count);
    WkbType type = WKB_ANY;
    for (uint32_t i = 0; i < writer->object_count; i++) {
        const MappedObject *object = &writer->objects[i];
        if (!is_in_layer(writer, object, dimension))
            continue;
        type = MAX(type, wkb_type(object->parts[dimension]));
        places[i] = ARENA_NEW(export->arena, FieldPlace, count_columns(object));
        for (guint k = 0; k < count_columns(object); k++)
            places[i][k] = place_column(export, g_array_index(object->columns, guint, k), &fields, name);
    }
    if (type == WKB_ANY)
        return STATUS_DONE;
    if (fields.list->len > GEOPACKAGE_MOST_FIELDS)
        return command_fail(STATUS_BAD_INPUT,
                            "a layer has room for %d names of resources, and '%s' would have %u: name fewer",
                            GEOPACKAGE_MOST_FIELDS, name, fields.list->len);
    field_set_tell_apart(&fields);
    geopackage_add_layer(writer->package, name, type, (const ResultField *)fields.list->data, fields.list->len);
    writer->layer_count++;
    for (uint32_t i = 0; i < writer->object_count; i++)
        if (is_in_layer(writer, &writer->objects[i], dimension) &&
            !write_object(writer, &writer->objects[i], dimension, places[i]))
            return command_fail_store(STATUS_BAD_INPUT, export->results.store);
    return STATUS_DONE;
}

/* Goes over the shapes of one resource that are not empty. With `types` it only sets a bit there for each one's type,
 * and otherwise it writes them. */
static ExitStatus pass_over_shapes(LayerWriter *writer, guint index, unsigned *types) {
    Export *export = writer->export;
    const StoredResource *resource = chosen_resource(export, index);
    ChangeWalk walk = change_walk_open(export, &index, 1);
    ExitStatus status = STATUS_DONE;
    while (status == STATUS_DONE && change_walk_next(&walk)) {
        if (isnan(*walk.values))
            continue;
        g_autofree char *wkt = export_read_shape(export, *walk.values);
        if (!wkt) {
            status = command_fail_store(STATUS_BAD_INPUT, export->results.store);
        } else if (types) {
            *types |= 1U << wkb_type_of_wkt(wkt);
        } else if (wkb_type_of_wkt(wkt) != WKB_ANY) {
            g_autoptr(GBytes) wkb = wkb_from_wkt(wkt);
            status = wkb ? STATUS_DONE : fail_shape(export, resource->path);
            if (wkb) {
                geopackage_set_object(writer->package, resource->object, wkb);
                geopackage_add_feature(writer->package, walk.time, walk.until);
            }
        }
    }
    if (!change_walk_close(&walk, types ? NULL : export) && status == STATUS_DONE)
        return command_fail_store(STATUS_BAD_INPUT, export->results.store);
    return status;
}

static ExitStatus write_shape_layer(LayerWriter *writer, const GArray *columns) {
    const guint *indices = (const guint *)columns->data;
    ExitStatus status = STATUS_DONE;
    unsigned types = 0;
    for (guint i = 0; status == STATUS_DONE && i < columns->len; i++)
        status = pass_over_shapes(writer, indices[i], &types);
    WkbType common = WKB_ANY;
    bool is_first = true;
    for (WkbType type = WKB_POINT; type <= WKB_COLLECTION; type++) {
        if (types & 1U << type) {
            common = is_first ? type : wkb_common_type(common, type);
            is_first = false;
        }
    }
    geopackage_add_layer(writer->package, own_name(chosen_resource(writer->export, *indices)), common, NULL, 0);
    writer->layer_count++;
    for (guint i = 0; status == STATUS_DONE && i < columns->len; i++)
        status = pass_over_shapes(writer, indices[i], NULL);
    return status;
}

static ExitStatus write_all_layers(LayerWriter *writer) {
    ExitStatus status = read_objects(writer);
    if (status == STATUS_DONE)
        status = sort_resources(writer);
    for (int dimension = 0; status == STATUS_DONE && dimension < DIMENSIONS; dimension++)
        status = write_object_layer(writer, dimension);
    for (guint i = 0; status == STATUS_DONE && i < writer->shape_layers->len; i++)
        status = write_shape_layer(writer, writer->shape_layers->pdata[i]);
    if (status == STATUS_DONE && !writer->layer_count)
        return command_fail(STATUS_BAD_INPUT,
                            "there is nothing to map, since %s has a geometry: export to .csv or .xlsx",
                            writer->export->has_patterns ? "no object of these resources" : "no object");
    return status;
}

static ExitStatus write_layers(Export *export, const char *path) {
    /* A layer holds what is in force, and so also a value from before the start. */
    export->span.from = MAX(export->span.from, export->results.model.start);
    LayerWriter writer = {export, geopackage_new(path, export->results.model.crs, export->results.run.number),
                          units_new(), .shape_layers = arena_pointers(export->arena)};
    ExitStatus status = write_all_layers(&writer);
    units_free(writer.units);
    g_autofree char *why = NULL;
    if (!geopackage_finish(writer.package, &why) && status == STATUS_DONE)
        return command_fail(STATUS_FAILED, "cannot write %s: %s", export->output, why);
    return status;
}

const ExportFormat layers_format = {".gpkg", write_layers, geopackage_is_own};

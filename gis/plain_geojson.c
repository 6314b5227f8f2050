/* The shapes of a plain GeoJSON file, as WKB. Whatever is unusual or wrong in a file is left to GDAL. */
#include <jansson.h>
#include <string.h>

#include "gis/layer_content.h"

enum { MOST_BYTES = 2 << 20 }; /* GDAL reads a larger file in less memory, and its loading then counts for little */

/* WKB's numbers. A multiple one is that of its parts plus MULTIPLE. */
enum { POINT = 1, LINE, POLYGON, MULTIPLE = POLYGON };
static const char *const TYPES[] = {"Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon"};

static bool is_of_type(const json_t *object, const char *type) {
    return g_strcmp0(json_string_value(json_object_get(object, "type")), type) == 0;
}

static bool has_only(const json_t *object, const char *const *keys) {
    size_t count = 0;
    for (; *keys; keys++)
        count += json_object_get(object, *keys) != NULL;
    return count == json_object_size(object);
}

static void add_count(GByteArray *wkb, size_t count) {
    guint32 bytes = GUINT32_TO_LE((guint32)count);
    g_byte_array_append(wkb, (const guint8 *)&bytes, sizeof bytes);
}

static bool add_position(GByteArray *wkb, const json_t *position) {
    for (size_t i = 0; i < 2; i++) {
        const json_t *coordinate = json_array_get(position, i);
        if (!json_is_number(coordinate))
            return false;
        double number = json_number_value(coordinate);
        guint64 bytes = 0;
        memcpy(&bytes, &number, sizeof bytes);
        bytes = GUINT64_TO_LE(bytes);
        g_byte_array_append(wkb, (const guint8 *)&bytes, sizeof bytes);
    }
    return json_array_size(position) == 2;
}

static bool add_path(GByteArray *wkb, const json_t *path, bool is_ring) {
    size_t count = json_array_size(path);
    add_count(wkb, count);
    for (size_t i = 0; i < count; i++)
        if (!add_position(wkb, json_array_get(path, i)))
            return false;
    return is_ring ? count >= 4 && json_equal(json_array_get(path, 0), json_array_get(path, count - 1)) : count >= 2;
}

static bool add_shape(GByteArray *wkb, size_t type, const json_t *coordinates) {
    g_byte_array_append(wkb, (const guint8[]){1 /* little-endian */}, 1);
    add_count(wkb, type);
    if (type < POLYGON)
        return type == POINT ? add_position(wkb, coordinates) : add_path(wkb, coordinates, false);
    size_t count = json_array_size(coordinates);
    add_count(wkb, count);
    for (size_t i = 0; i < count; i++) {
        const json_t *part = json_array_get(coordinates, i);
        if (!(type == POLYGON ? add_path(wkb, part, true) : add_shape(wkb, type - MULTIPLE, part)))
            return false;
    }
    return count > 0;
}

/* GDAL limits how deep properties nest, so those that nest at all are left to it. */
static bool has_flat_properties(const json_t *feature) {
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(feature, "properties"), name, value) {
        if (json_is_array(value) || json_is_object(value))
            return false;
    }
    return true;
}

static bool add_feature(LayerContent *content, const json_t *feature) {
    const json_t *geometry = json_object_get(feature, "geometry");
    size_t index = 0;
    while (index < G_N_ELEMENTS(TYPES) && !is_of_type(geometry, TYPES[index]))
        index++;
    if (index == G_N_ELEMENTS(TYPES) || !is_of_type(feature, "Feature") || !has_flat_properties(feature) ||
        !has_only(feature, (const char *const[]){"type", "id", "bbox", "properties", "geometry", NULL}) ||
        !has_only(geometry, (const char *const[]){"type", "bbox", "coordinates", NULL}) ||
        !add_shape(content->wkb, POINT + index, json_object_get(geometry, "coordinates")))
        return false;
    g_array_append_val(content->wkb_ends, content->wkb->len);
    return true;
}

/* The second is how GDAL, and so QGIS, writes it. */
static bool is_in_degrees(json_t *collection) {
    json_t *crs = json_object_get(collection, "crs");
    json_auto_t *usual = json_pack("{ss s{ss}}", "type", "name", "properties", "name", "urn:ogc:def:crs:OGC:1.3:CRS84");
    return !crs || json_equal(crs, usual);
}

static bool add_shapes(LayerContent *content, GBytes *file) {
    size_t size = 0;
    const char *text = g_bytes_get_data(file, &size);
    json_auto_t *collection = size && size <= MOST_BYTES ? json_loadb(text, size, JSON_REJECT_DUPLICATES, NULL) : NULL;
    const json_t *features = json_object_get(collection, "features");
    bool is_plain = json_array_size(features) && is_of_type(collection, "FeatureCollection") &&
                    is_in_degrees(collection) &&
                    has_only(collection, (const char *const[]){"type", "name", "crs", "bbox", "features", NULL});
    for (size_t i = 0; is_plain && i < json_array_size(features); i++)
        is_plain = add_feature(content, json_array_get(features, i));
    return is_plain;
}

bool plain_geojson_read(GBytes *file, LayerContent *content) {
    g_autofree char *why = NULL;
    if (add_shapes(content, file) && properties_read(file, content, &why)) {
        content->crs = "EPSG:4326";
        return true;
    }
    g_byte_array_set_size(content->wkb, 0);
    g_array_set_size(content->wkb_ends, 0);
    g_ptr_array_set_size(content->columns, 0);
    return false;
}

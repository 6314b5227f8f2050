/* What is read without GDAL is what GDAL reads. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>
#include <string.h>

#include "gis/layer_content.h"

#define PICK(random, ...)                                                                                              \
    ((const char *[]){__VA_ARGS__})[g_rand_int_range(random, 0, G_N_ELEMENTS(((const char *[]){__VA_ARGS__})))]

static bool is_odd(GRand *random) { return g_rand_int_range(random, 0, 150) == 0; }

static void add_position(GString *text, GRand *random) {
    for (int i = 0, count = is_odd(random) ? 3 : 2; i < count; i++) {
        double number = g_rand_double_range(random, -90, 90);
        int digits = g_rand_int_range(random, 0, 22);
        g_string_append(text, i ? ", " : "[");
        if (g_rand_boolean(random))
            g_string_append_printf(text, "%.*f", digits, number);
        else if (digits)
            g_string_append_printf(text, "%.*e", digits, number / pow(10, g_rand_int_range(random, 0, 30)));
        else
            g_string_append(text, PICK(random, "0", "-0", "-0.0", "1E1", "9007199254740993"));
    }
    g_string_append_c(text, ']');
}

static void add_coordinates(GString *text, GRand *random, int depth, bool has_rings) {
    if (depth == 0) {
        add_position(text, random);
        return;
    }
    size_t start = g_string_append_c(text, '[')->len;
    for (int i = 0, count = is_odd(random) ? 0 : depth > 1 ? g_rand_int_range(random, 1, 3) : 3; i < count; i++)
        add_coordinates(g_string_append(text, i ? "," : ""), random, depth - 1, has_rings);
    if (depth == 1 && has_rings && text->len > start && !is_odd(random)) {
        g_autofree char *first = g_strndup(text->str + start, strcspn(text->str + start, "]") + 1);
        g_string_append_printf(text, ",%s", first);
    }
    g_string_append_c(text, ']');
}

static char *random_file(GRand *random) {
    static const struct {
        const char *name;
        int depth;
    } types[] = {{"Point", 0},      {"LineString", 1},      {"Polygon", 2},
                 {"MultiPoint", 1}, {"MultiLineString", 2}, {"MultiPolygon", 3}};
    GString *text = g_string_new("{\"type\": \"FeatureCollection\", ");
    g_string_append(
        text, PICK(random, "", "", "\"name\": \"map\", \"bbox\": [0, 0, 1, 1], ",
                   "\"crs\": {\"type\": \"name\", \"properties\": {\"name\": \"urn:ogc:def:crs:OGC:1.3:CRS84\"}}, ",
                   "\"crs\": {\"type\": \"name\", \"properties\": {\"name\": \"EPSG:32636\"}}, "));
    g_string_append(text, "\"features\": [");
    for (int i = 0, count = g_rand_int_range(random, 1, 5); i < count; i++) {
        int type = g_rand_int_range(random, 0, G_N_ELEMENTS(types));
        const char *id = PICK(random, "", "\"id\": 7, ", "\"id\": 2, ", "\"id\": \"a\", ");
        const char *properties = PICK(random, "null", "{}", "{\"name\": \"pit\"}", "{\"id\": 1, \"depth\": 0.1}");
        g_string_append_printf(
            text,
            "%s{\"type\": \"Feature\", %s\"properties\": %s,\r\n\"geometry\": {\"type\": \"%s\", \"coordinates\": ",
            i ? ", " : "", id, properties, types[type].name);
        add_coordinates(text, random, types[type].depth, g_str_has_suffix(types[type].name, "Polygon"));
        g_string_append(text, "}}");
    }
    return g_string_free(g_string_append(text, "]}"), false);
}

static LayerContent new_content(void) {
    return (LayerContent){.texts = g_string_chunk_new(256),
                          .columns = g_ptr_array_new(),
                          .cells = g_ptr_array_new(),
                          .wkb = g_byte_array_new(),
                          .wkb_ends = g_array_new(false, false, sizeof(guint))};
}

/* It frees the content. */
static char *describe(LayerContent content) {
    g_autofree char *wkb = g_base64_encode(content.wkb->data, content.wkb->len);
    GString *text = g_string_append(g_string_new(content.crs), wkb);
    for (guint i = 0; i < content.wkb_ends->len; i++)
        g_string_append_printf(text, " %u", g_array_index(content.wkb_ends, guint, i));
    g_ptr_array_extend_and_steal(content.columns, content.cells);
    for (guint i = 0; i < content.columns->len; i++)
        g_string_append_printf(text, "|%s", (const char *)content.columns->pdata[i]);
    g_string_chunk_free(content.texts);
    g_ptr_array_unref(content.columns);
    g_byte_array_unref(content.wkb);
    g_array_unref(content.wkb_ends);
    return g_string_free(text, false);
}

static void random_files_give_what_gdal_gives(G_GNUC_UNUSED void **state) {
    enum { FILES = 400 };
    g_autofree char *why = NULL;
    const Plugin *plugin = plugin_load(&why);
    assert_non_null(plugin);
    int plain_count = 0;
    for (guint32 seed = 0; seed < FILES; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autofree char *text = random_file(random);
        g_autoptr(GBytes) file = g_bytes_new_static(text, strlen(text));
        LayerContent own = new_content(), gdal = new_content();
        bool is_plain = plain_geojson_read(file, &own);
        plain_count += is_plain;
        if (is_plain && !plugin->read_layer(&(LayerRequest){{{".geojson", file}}, .driver = "GeoJSON"}, &gdal, &why))
            fail_msg("%s: %s", text, why);
        g_autofree char *found = describe(own), *expected = describe(gdal);
        if (strcmp(found, expected) != 0)
            fail_msg("%s\ngives %s\n  not %s", text, found, expected);
    }
    assert_in_range(plain_count, FILES / 2, FILES * 3 / 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_files_give_what_gdal_gives)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Holds the JSON Schema to the keys that the loader takes, which it lists when it meets one that is like none of them.
 */
#include <jansson.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#include "engine/executor_types.h"
#include "model/load.h"

#define TIME "time: {start: 2021-01-01, end: 2021-01-02}\n"

/* For each definition, a model with a stray key in that place. The root has no name. */
static const char *const PLACES[][2] = {
    {"", TIME "zzzzzzzz: 1"},
    {"time", "time: {start: 2021-01-01, end: 2021-01-02, zzzzzzzz: 1}"},
    {"object", TIME "objects: {a: {zzzzzzzz: 1}}"},
    {"each", TIME "each: {count: 1, zzzzzzzz: 1}"},
    {"geometry", TIME "geometry: {zzzzzzzz: 1}"},
    {"resource", TIME "resources: {a: {value: 1, zzzzzzzz: 1}}"},
    {"data", TIME "resources: {a: {data: {zzzzzzzz: 1}}}"},
    {"sql", TIME "resources: {a: {sql: {zzzzzzzz: 1}}}"},
    {"table", TIME "tables: {a: {zzzzzzzz: 1}}"},
    {"raster", TIME "rasters: {a: {zzzzzzzz: 1}}"},
    {"process", TIME "resources: {a: {}}\nprocesses: {p: {formulas: {a: 1}, zzzzzzzz: 1}}"},
    {"step", TIME "processes: {p: {track: [{wait: 1 d, zzzzzzzz: 1}]}}"},
    {"local", TIME "processes: {p: {local: {a: {initial: 1, zzzzzzzz: 1}}, track: [{wait: a * 1 d}]}}"},
    {"varied", TIME "resources: {a: 1}\nvary: {a: {range: [0, 2], zzzzzzzz: 1}}"},
    {"observation", TIME "observations: {o: {zzzzzzzz: 1}}"},
    {"chart", TIME "charts: {c: {zzzzzzzz: 1}}"},
    {"criterion", TIME "criteria: {c: {value: 1, nominal: 0, tolerance: 1, zzzzzzzz: 1}}"},
};

static char **keys_of_loader(const char *text) {
    static const char lead_in[] = "the keys here are ";
    char *whole = g_strconcat("situ: 1\n", text, NULL);
    g_autoptr(GBytes) bytes = g_bytes_new_take(whole, strlen(whole));
    Archive *archive = archive_new(NULL);
    archive_restore(archive, (ArchiveEntry){"m.yaml", bytes, true});
    Diagnostics *diagnostics = diagnostics_new(archive);
    assert_null(model_load(&(LoadOptions){.file = "m.yaml"}, EXECUTOR_TYPES, archive, diagnostics));
    g_autofree char *messages = diagnostics_render(diagnostics, false);
    diagnostics_free(diagnostics);
    archive_free(archive);
    const char *list = strstr(messages, lead_in);
    if (!list)
        fail_msg("no keys are listed in:\n%s", messages);
    list = list ? list + strlen(lead_in) : "";
    g_autofree char *line = g_strndup(list, strcspn(list, "\n"));
    return g_strsplit(line, ", ", -1);
}

static void the_schema_describes_each_key_and_no_other(void **state) {
    (void)state;
    json_t *schema = json_load_file("packaging/situ.schema.json", JSON_REJECT_DUPLICATES, NULL);
    const json_t *definitions = json_object_get(schema, "definitions");
    assert_int_equal(json_object_size(definitions) + 1, G_N_ELEMENTS(PLACES));
    for (size_t i = 0; i < G_N_ELEMENTS(PLACES); i++) {
        const char *name = PLACES[i][0];
        const json_t *properties = json_object_get(*name ? json_object_get(definitions, name) : schema, "properties");
        g_auto(GStrv) keys = keys_of_loader(PLACES[i][1]);
        for (char **key = keys; *key; key++)
            if (!json_object_get(json_object_get(properties, *key), "description"))
                fail_msg("the schema does not describe '%s' in '%s'", *key, name);
        if (json_object_size(properties) != g_strv_length(keys))
            fail_msg("the schema has keys in '%s' that the loader does not take", name);
    }
    json_decref(schema);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_schema_describes_each_key_and_no_other)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

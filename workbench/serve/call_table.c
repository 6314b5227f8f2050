#include "workbench/serve/call_table.h"

#include <string.h>

/* Each is `const PageCallEntry NAME_calls[]`. */
// clang-format off
#define TABLES(X) \
    X(data) \
    X(chart) \
    X(edit) \
    X(example) \
    X(decide) \
    X(file) \
    X(finding) \
    X(level) \
    X(map) \
    X(outline) \
    X(result) \
    X(rule) \
    X(run) \
    X(start) \
    X(text) \
    /* end */
// clang-format on

#define DECLARE(name) extern const PageCallEntry name##_calls[];
#define ADDRESS(name) name##_calls,
TABLES(DECLARE)
static const PageCallEntry *const tables[] = {TABLES(ADDRESS)};

const PageCallEntry *call_table_find(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const PageCallEntry *entry = tables[i]; entry->name; entry++)
            if (strcmp(entry->name, name) == 0)
                return entry;
    return NULL;
}

const char *call_place_name(CallPlace place) {
    static const char *const names[PLACE_COUNT] = {"server", "check", "run", "study"};
    return names[place];
}

json_t *call_table_places(void) {
    json_t *places = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const PageCallEntry *entry = tables[i]; entry->name; entry++)
            json_object_set_new(places, entry->name, json_string(call_place_name(entry->place)));
    return places;
}

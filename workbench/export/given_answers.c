#include "workbench/export/given_answers.h"

#include <stdio.h>
#include <string.h>

#include "db/store/model.h"

typedef struct {
    GHashTable *answered, *worked_out; /* sets of paths */
} Resources;

static void add_run(Store *store, int64_t number, Resources *resources, Arena *arena) {
    const Answer *answers = NULL;
    size_t count = 0;
    StoredRun run;
    StoredModel model;
    if (!store_read_answers(store, number, arena, &answers, &count) || !count ||
        !store_read_run(store, number, arena, &run) ||
        !store_read_model(store, run.model, MODEL_RESOURCES, arena, &model))
        return;
    g_autofree bool *is_answered = g_new0(bool, model.resource_count);
    for (size_t i = 0; i < count; i++)
        if (answers[i].resource < model.resource_count)
            is_answered[answers[i].resource] = true;
    for (uint32_t i = 0; i < model.resource_count; i++)
        if (is_answered[i] || model.resources[i].supply != SUPPLY_LASTING)
            g_hash_table_add(is_answered[i] ? resources->answered : resources->worked_out,
                             g_strdup(model.resources[i].path));
}

/* The second field, which is in quotes if it is an element such as `load[a,b]`. */
static const char *cut_resource(char *line) {
    char *field = line + strcspn(line, ",");
    field += *field == ',';
    bool is_quoted = *field == '"';
    field += is_quoted;
    field[strcspn(field, is_quoted ? "\"" : ",")] = '\0';
    return field;
}

static bool rows_are_answers(const char *path, const Resources *resources) {
    FILE *file = fopen(path, "re");
    g_autofree char *line = NULL;
    size_t room = 0;
    bool any_answered = false, any_worked_out = false;
    while (file && !any_worked_out && getline(&line, &room, file) > 0) {
        const char *resource = cut_resource(line);
        if (g_hash_table_contains(resources->answered, resource))
            any_answered = true;
        else
            any_worked_out = g_hash_table_contains(resources->worked_out, resource);
    }
    if (file)
        (void)fclose(file);
    return any_answered && !any_worked_out;
}

bool given_answers_are_in(Store *store, const char *path, bool *are_in) {
    g_autoptr(GHashTable) answered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) worked_out = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Resources resources = {answered, worked_out};
    Arena *arena = arena_new();
    int64_t count = 0;
    store_begin(store);
    store_count_runs(store, &count);
    for (int64_t number = 1; number <= count; number++) {
        add_run(store, number, &resources, arena);
        arena_clear(arena);
    }
    arena_free(arena);
    *are_in = g_hash_table_size(answered) && rows_are_answers(path, &resources);
    return store_commit(store);
}

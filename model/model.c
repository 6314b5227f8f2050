#include "model/model.h"

#include "db/source/sources.h"
#include "gis/space.h"
#include "model/workspace.h"

static GHashTable *table_by_text(Arena *arena) { return arena_table(arena, g_str_hash, g_str_equal, g_free); }

Model *model_new(const LoadOptions *options, const ExecutorType *const *types, Archive *archive,
                 Diagnostics *diagnostics) {
    Model *model = g_new(Model, 1);
    Arena *arena = arena_new();
    GHashTable *unit_patterns = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_regex_unref);
    *model = (Model){
        .options = *options,
        .executor_types = types,
        .archive = archive,
        .diagnostics = diagnostics,
        .arena = arena,
        .units = units_new(),
        .plan = {.start = TIME_NONE, .end = TIME_NONE, .stop_condition = NO_ID},
        .parses = arena_array(arena, sizeof(uint64_t)),
        .changed_paths = table_by_text(arena),
        .data_memos = table_by_text(arena),
        .stated_units = table_by_text(arena),
        .unit_patterns = arena_own(arena, unit_patterns, (GDestroyNotify)g_hash_table_unref),
        .sql_executors = table_by_text(arena),
        .lone_point_groups = table_by_text(arena),
    };
    model->first = model;
    model->shared = ARENA_NEW(model->arena, ModelShared, 1);
    model->shared->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    for (const char *const *path = options->changed; path && *path; path++)
        g_hash_table_add(model->changed_paths, g_strdup(*path));
    model->parameter_count = options->parameters ? g_strv_length((char **)options->parameters) : 0;
    model->parameters = ARENA_NEW(arena, Parameter, model->parameter_count);
    model->parameter_places = table_by_text(arena);
    for (uint32_t i = 0; i < model->parameter_count; i++) {
        model->parameters[i].path = options->parameters[i];
        g_hash_table_insert(model->parameter_places, g_strdup(options->parameters[i]), GUINT_TO_POINTER(i + 1));
    }
    return model;
}

void model_free(Model *model) {
    if (!model)
        return;
    workspaces_free(model);
    arena_free(model->arena);
    if (model->sources)
        sources_free(model->sources);
    if (model->space)
        space_free(model->space);
    units_free(model->units);
    g_free(model);
}

bool model_constant_has_changed(const Model *model, const char *path) {
    return model->options.changed && g_hash_table_contains(model->changed_paths, path);
}

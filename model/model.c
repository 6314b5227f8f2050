/* The stages of loading, in order. */
#include "model/model.h"

#include "db/sources.h"
#include "gis/space.h"
#include "model/emitter.h"
#include "model/table_file.h"

typedef struct {
    const void *key;
    void *part;
    GDestroyNotify destroy;
} ModelPart;

static Lowering *lowering_new(Arena *arena) {
    static const Quantity flag = {{VALUE_FLAG, .unit = ""}, NULL}, date = {{VALUE_DATE, .unit = ""}, NULL};
    Lowering *lowering = ARENA_NEW(arena, Lowering, 1);
    *lowering = (Lowering){
        .scratch = arena_own(arena, arena_new(), (GDestroyNotify)arena_free),
        .operands = arena_own(arena, arena_new(), (GDestroyNotify)arena_free),
        .call_scratch = arena_own(arena, arena_new(), (GDestroyNotify)arena_free),
        .syntaxes = arena_table(arena, NULL, NULL, NULL),
        .specs = arena_table(arena, NULL, NULL, NULL),
        .quantities = arena_table(arena, g_str_hash, g_str_equal, NULL),
        .shape_set = arena_table(arena, NULL, NULL, NULL),
        .clock_set = arena_table(arena, NULL, NULL, NULL),
        .trail_set = arena_table(arena, g_str_hash, g_str_equal, g_free),
        .shared_arrays = arena_table(arena, array_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref),
        .modules = arena_table(arena, NULL, NULL, NULL),
        .calls = arena_table(arena, NULL, NULL, NULL),
        .checked = arena_table(arena, NULL, NULL, NULL),
        .tracks = arena_table(arena, NULL, NULL, NULL),
        .flag = &flag,
        .date = &date,
        .step = {TIME_DAY, 0},
        .variables = arena_pointers(arena),
        .jobs = arena_pointers(arena),
        .shapes = arena_pointers(arena),
        .drawn = arena_pointers(arena),
        .resources = arena_array(arena, sizeof(Resource)),
        .clocks = arena_array(arena, sizeof(Clock)),
        .conditions = arena_array(arena, sizeof(Condition)),
        .condition_drafts = arena_array(arena, sizeof(ConditionDraft)),
        .trails = arena_array(arena, sizeof(Trail)),
        .relays = arena_array(arena, sizeof(Ids)),
        .parts = arena_array(arena, sizeof(ModelPart)),
    };
    return lowering;
}

static Model *model_new(const LoadOptions *options, Archive *archive, Diagnostics *diagnostics) {
    Model *model = g_new(Model, 1);
    *model = (Model){*options,    archive,     diagnostics,
                     arena_new(), units_new(), .plan = {.start = TIME_NONE, .end = TIME_NONE, .stop_condition = NO_ID}};
    model->lowering = lowering_new(model->arena);
    return model;
}

void model_free(Model *model) {
    if (!model)
        return;
    GArray *parts = model->lowering->parts;
    for (guint i = parts->len; i-- > 0;)
        if (g_array_index(parts, ModelPart, i).destroy)
            g_array_index(parts, ModelPart, i).destroy(g_array_index(parts, ModelPart, i).part);
    arena_free(model->arena);
    if (model->sources)
        sources_free(model->sources);
    if (model->space)
        space_free(model->space);
    units_free(model->units);
    g_free(model);
}

void *model_part(Model *model, const void *key, void *(*make)(Model *model), GDestroyNotify destroy) {
    GArray *parts = model->lowering->parts;
    for (guint i = 0; i < parts->len; i++)
        if (g_array_index(parts, ModelPart, i).key == key)
            return g_array_index(parts, ModelPart, i).part;
    ModelPart part = {key, make(model), destroy};
    g_array_append_val(parts, part);
    return part.part;
}

static void *cache_new(Model *model) { return arena_table(model->arena, g_str_hash, g_str_equal, g_free); }

GHashTable *model_cache(Model *model, const void *key) { return model_part(model, key, cache_new, NULL); }

static void seal(Model *model) {
    Lowering *lowering = model->lowering;
    Plan *plan = &model->plan;
    Process *processes = ARENA_NEW(model->arena, Process, lowering->jobs->len);
    for (uint32_t id = 0; id < lowering->jobs->len; id++)
        processes[id] = job_at(model, id)->process;
    for (uint32_t id = 0; lowering->trails->len && id < lowering->jobs->len; id++)
        for (uint32_t s = 0; s < processes[id].step_count; s++)
            program_note_writes(model, (Program *)&processes[id].steps[s].program);
    plan->processes = processes;
    plan->process_count = lowering->jobs->len;
    plan->resources = (Resource *)(void *)lowering->resources->data;
    plan->resource_count = lowering->resources->len;
    plan->clocks = (Clock *)(void *)lowering->clocks->data;
    plan->clock_count = lowering->clocks->len;
    plan->conditions = (Condition *)(void *)lowering->conditions->data;
    plan->condition_count = lowering->conditions->len;
    plan->trails = (Trail *)(void *)lowering->trails->data;
    plan->trail_count = lowering->trails->len;
    plan->relays = (Ids *)(void *)lowering->relays->data;
    plan->relay_count = lowering->relays->len;
    plan->shapes = (const Shape *const *)lowering->shapes->pdata;
    plan->shape_count = lowering->shapes->len;
    lowering->sealed = true;
}

static void read_unused_tables(Model *model) {
    for (uint32_t i = 0; i < model->tree.objects.count; i++) {
        TreeObject *object = model->tree.objects.items[i];
        for (uint32_t table = 0; table < object->tables.count; table++)
            table_of(model, object, &object->tables.items[table]);
    }
}

static void lower(Model *model, size_t earlier_errors) {
    resources_list(model);
    processes_declare(model);
    settings_read_seed(model, model->tree.objects.items[0]);
    settings_read_time(model, model->tree.objects.items[0]);
    processes_schedule(model);
    resources_supply(model);
    resources_record(model);
    steps_compile(model);
    criteria_compile(model);
    if (model->options.thorough)
        read_unused_tables(model);
    if (diagnostics_error_count(model->diagnostics) == earlier_errors)
        watchers_connect(model);
    seal(model);
    cycles_check(model);
    warnings_check(model);
    table_files_release(model);
}

static Model *load(const LoadOptions *options, Archive *archive, Diagnostics *diagnostics, bool whole) {
    size_t earlier_errors = diagnostics_error_count(diagnostics);
    Model *model = model_new(options, archive, diagnostics);
    if (tree_build(model) && whole)
        lower(model, earlier_errors);
    if (diagnostics_error_count(diagnostics) == earlier_errors)
        return model;
    model_free(model);
    return NULL;
}

Model *model_load(const LoadOptions *options, Archive *archive, Diagnostics *diagnostics) {
    return load(options, archive, diagnostics, true);
}

Model *model_load_tree(const LoadOptions *options, Archive *archive, Diagnostics *diagnostics) {
    return load(options, archive, diagnostics, false);
}

uint32_t model_find_resource(const Model *model, const char *path) {
    g_auto(GStrv) names = g_strsplit(path, ".", -1);
    guint count = g_strv_length(names);
    TreeObject *root = model->tree.objects.items[0];
    const Variable *variable =
        count ? names_find((Model *)model, root, (const char *const *)names, count).variable : NULL;
    return variable ? variable->target->id : NO_ID;
}

#include "engine/api/outline.h"

#include <stdlib.h>
#include <string.h>

#include "base/words.h"

static const situ_resource *describe(Arena *arena, uint32_t id, situ_resource resource, const ValueType *type) {
    static const situ_kind kinds[] = {[VALUE_NUMBER] = SITU_NUMBER,
                                      [VALUE_FLAG] = SITU_FLAG,
                                      [VALUE_DATE] = SITU_DATE,
                                      [VALUE_CATEGORY] = SITU_CATEGORY,
                                      [VALUE_GEOMETRY] = SITU_GEOMETRY};
    resource.unit = type->unit ? type->unit : "";
    resource.kind = kinds[type->kind];
    resource.words = type->words;
    resource.word_count = type->word_count;
    return arena_copy(arena, &(OutlineResource){resource, id}, sizeof(OutlineResource));
}

static int compare_resources(const void *a, const void *b) {
    return path_compare((*(const situ_resource *const *)a)->path, (*(const situ_resource *const *)b)->path);
}

static int compare_arrays(const void *a, const void *b, void *unused) {
    (void)unused;
    return path_compare_arrays((*(const situ_resource *const *)a)->path, (*(const situ_resource *const *)b)->path);
}

/* An array's elements are listed in the order of its dimensions. So the list is followed by a copy that can be
 * searched. */
static void add_sorted_copy(const situ_resource **resources, size_t count) {
    for (size_t i = 0; i < count; i++)
        resources[count + i] = resources[i];
    qsort((void *)(resources + count), count, sizeof(const situ_resource *), compare_resources);
}

situ_outline *outline_of_plan(const Plan *plan, Arena *arena) {
    const situ_resource **resources = ARENA_NEW(arena, const situ_resource *, 2 * (size_t)plan->named_count + 1);
    for (uint32_t id = 0; id < plan->named_count; id++) {
        const Resource *own = &plan->resources[id];
        situ_resource resource = {.path = own->path,
                                  .about = own->about,
                                  .is_constant = own->supply == SUPPLY_CONSTANT,
                                  .is_recorded = own->recorded};
        resources[id] = describe(arena, id, resource, own->type);
    }
    add_sorted_copy(resources, plan->named_count);
    situ_outline outline = {plan->name, plan->about, plan->start,       plan->end,
                            plan->zone, resources,   plan->named_count, .parameters = NULL};
    return arena_copy(arena, &outline, sizeof outline);
}

/* A branch keeps the rows of resources that its model has lost. They are listed, unless a present one has the path. */
situ_outline *outline_of_stored(const StoredModel *model, Arena *arena) {
    const situ_resource **resources = ARENA_NEW(arena, const situ_resource *, 2 * (size_t)model->resource_count + 1);
    situ_outline outline = {model->name, model->about, model->start, model->end, model->zone, .resources = resources};
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t id = 0; id < model->resource_count; id++) {
        const StoredResource *own = &model->resources[id];
        situ_resource resource = {.path = own->path,
                                  .about = own->about,
                                  .is_constant = own->supply == SUPPLY_CONSTANT,
                                  .is_recorded = own->recorded};
        if (g_hash_table_add(paths, (void *)own->path))
            resources[outline.resource_count++] = describe(arena, id, resource, &own->type);
    }
    g_qsort_with_data((void *)resources, (gint)outline.resource_count, sizeof(const situ_resource *), compare_arrays,
                      NULL);
    add_sorted_copy(resources, outline.resource_count);
    return arena_copy(arena, &outline, sizeof outline);
}

const OutlineResource *outline_find(const situ_outline *outline, const char *path) {
    const situ_resource *wanted = &(situ_resource){.path = path};
    const OutlineResource *const *found =
        bsearch(&wanted, outline->resources + outline->resource_count, outline->resource_count,
                sizeof(const situ_resource *), compare_resources);
    return found ? *found : NULL;
}

situ_status outline_refuse_path(const situ_outline *outline, const EngineHost *host, const char *path) {
    g_autofree const char **paths = g_new(const char *, outline->resource_count);
    g_autofree char *ending = g_strconcat(".", path, NULL);
    const char *near = NULL;
    for (size_t i = 0; i < outline->resource_count; i++) {
        paths[i] = outline->resources[i]->path;
        if (!strchr(path, '[') && path_compare_arrays(paths[i], path) == 0)
            return host_fail(host, SITU_BAD_INPUT, "'%s' is an array: name one of its elements, such as '%s'", path,
                             paths[i]);
        if (!near && g_str_has_suffix(paths[i], ending))
            near = paths[i];
    }
    if (!near && g_utf8_validate(path, -1, NULL))
        near = words_nearest(path, paths, outline->resource_count);
    return near ? host_fail(host, SITU_BAD_INPUT, "unknown resource '%s'; did you mean '%s'?", path, near)
                : host_fail(host, SITU_BAD_INPUT, "unknown resource '%s'", path);
}

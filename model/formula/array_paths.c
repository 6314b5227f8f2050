#include "model/formula/array_paths.h"

#include "model/formula/name_lookup.h"

/* The result may point into the names. */
static Found find(const Model *model, char **names) {
    guint count = g_strv_length(names);
    model_lock(model);
    Found found = count ? names_find((Model *)model, model->tree.objects.items[0], (const char *const *)names, count)
                        : (Found){0};
    model_unlock(model);
    return found;
}

static bool is_whole_array(Found found, const char *path) { return found.lookup.unbound && !strchr(path, '['); }

GArray *array_paths_find(const Model *model, const char *path) {
    GArray *ids = g_array_new(false, false, sizeof(uint32_t));
    g_auto(GStrv) names = g_strsplit(path, ".", -1);
    Found found = find(model, names);
    if (found.variable)
        g_array_append_val(ids, found.variable->target->id);
    for (uint64_t i = 0; is_whole_array(found, path) && i < element_count(found.lookup.named->element); i++)
        g_array_append_val(ids, ((const Variable *)found.lookup.named[i].bound)->target->id);
    return ids;
}

char *array_paths_fault(const Model *model, const char *path) {
    g_auto(GStrv) names = g_strsplit(path, ".", -1);
    Found found = find(model, names);
    if (is_whole_array(found, path))
        return g_strdup_printf("'%s' is an array: name one of its elements, such as '%s'", path,
                               ((const Variable *)found.lookup.named->bound)->path);
    return found.lookup.named ? lookup_describe(found.lookup) : NULL;
}

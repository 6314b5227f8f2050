/* Looks for a path in the alternatives that are not chosen, so that `set`, `choose` and `vary` can speak of those and
 * still have their misspellings found. */
#include <string.h>

#include "model/tree/private.h"

typedef enum { OPEN_NONE, OPEN_CHANGING, OPEN_ALL } OpenChoices;

typedef struct {
    Expansion *expansion;
    const char *path;
    bool is_choice;
    OpenChoices open; /* those at which it may take any alternative */
    GHashTable *seen; /* each shape with the rest of the path that was sought in it */
} PathSearch;

static bool recipe_has(PathSearch *search, Recipe *recipe, const char *path);

/* Any name may be that of a row. */
static bool shape_has(PathSearch *search, MergedBody *shape, const char *path) {
    size_t length = strcspn(path, ".");
    const char *rest = path + length + (path[length] != 0);
    if (!g_hash_table_add(search->seen, g_strdup_printf("%p %s", (void *)shape, path)))
        return false;
    g_autofree char *name = g_strndup(path, length);
    if (!search->is_choice && !*rest)
        return tree_look_up(NULL, shape->resources, name, NULL).named;
    for (Recipe *child = shape->children; child < shape->children + shape->child_count; child++)
        if (strcmp(child->name->text, name) == 0 && recipe_has(search, child, rest))
            return true;
    return shape->each && shape->row.own.count && recipe_has(search, &shape->row, rest);
}

/* Whether the search may go into this alternative of the object that lies just before `rest`. */
static bool is_open(const PathSearch *search, const char *rest, uint32_t alternative) {
    const Tree *tree = &search->expansion->model->tree;
    g_autofree char *object = g_strndup(search->path, rest > search->path ? rest - search->path - 1 : 0);
    for (uint32_t i = 0; search->open != OPEN_ALL && i < tree->choice_count; i++)
        if (strcmp(tree->choices[i].object, object) == 0)
            return tree->choices[i].chosen == alternative;
    for (uint32_t i = 0; search->open == OPEN_NONE && i < tree->changing_count; i++)
        if (strcmp(tree->changing[i].object, object) == 0)
            return tree->changing[i].chosen == alternative;
    return true;
}

static bool recipe_has(PathSearch *search, Recipe *recipe, const char *path) {
    tree_prepare_recipe(search->expansion, recipe);
    if (!*path)
        return search->is_choice && recipe->choice.count;
    for (uint32_t i = 0; i < MAX(recipe->choice.count, 1); i++)
        if (is_open(search, path, i) && shape_has(search, tree_shape(search->expansion, recipe, i), path))
            return true;
    return false;
}

static bool model_has(Expansion *expansion, const char *path, bool is_choice, OpenChoices open) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return recipe_has(&(PathSearch){expansion, path, is_choice, open, seen}, expansion->root_recipe, path);
}

/* A path that the chosen alternatives could have, and do not, names a row that is not there. */
static bool has_only_with(Expansion *expansion, const char *path, bool is_choice, OpenChoices open) {
    g_auto(GStrv) names = g_strsplit(path, ".", TREE_MOST_DEPTH + 2);
    return g_strv_length(names) <= TREE_MOST_DEPTH + 1 && !model_has(expansion, path, is_choice, OPEN_NONE) &&
           model_has(expansion, path, is_choice, open);
}

bool tree_has_elsewhere(Expansion *expansion, const char *path, bool is_choice) {
    return has_only_with(expansion, path, is_choice, OPEN_ALL);
}

bool tree_has_in_time(Expansion *expansion, const char *path, bool is_choice) {
    return expansion->model->tree.changing_count && has_only_with(expansion, path, is_choice, OPEN_CHANGING);
}

/* Makes an object and its listed children from their merged bodies, within the limits on a model's size. */
#include <string.h>

#include "model/tree/private.h"

static bool within_depth(Expansion *expansion, const TreeObject *object) {
    int depth = 0;
    for (const TreeObject *above = object->parent; above; above = above->parent)
        depth++;
    if (depth <= TREE_MOST_DEPTH)
        return true;
    expansion->too_large = true;
    diagnostics_error(expansion->diagnostics, object->where, "objects are nested deeper than the limit of %d",
                      TREE_MOST_DEPTH);
    diagnostics_hint(expansion->diagnostics, "a type that holds an object of its own type never ends");
    return false;
}

static Members copy_members(Expansion *expansion, Members members) {
    expansion->member_count += members.count;
    members.items = members.count ? arena_copy(expansion->arena, members.items, members.count * sizeof(Member)) : NULL;
    return members;
}

static const char *path_of(Arena *arena, const TreeObject *object) {
    if (!object->parent || !object->parent->parent)
        return object->name;
    char *path = arena_alloc(arena, strlen(object->parent->path) + strlen(object->name) + 2);
    g_stpcpy(g_stpcpy(g_stpcpy(path, object->parent->path), "."), object->name);
    return path;
}

static void check_namespace(Expansion *expansion, const TreeObject *object) {
    const Member *rival = object->parent ? tree_named(object->parent->resources, object->name) : NULL;
    if (!rival)
        return;
    diagnostics_error(expansion->diagnostics, object->where, "'%s' names both an object and a resource", object->path);
    diagnostics_hint(expansion->diagnostics, "the resource is at %s:%u", rival->where.file, rival->where.line);
}

static void check_callables(Expansion *expansion, const TreeObject *object) {
    for (uint32_t i = 0; i < object->rasters.count; i++)
        if (tree_member(object->tables, object->rasters.items[i].name))
            diagnostics_error(expansion->diagnostics, object->rasters.items[i].where,
                              "'%s' names both a raster and a table", object->rasters.items[i].name);
}

TreeObject *tree_expand_listed(Expansion *expansion, TreeObject *parent, Recipe *recipe) {
    TreeObject *object = ARENA_NEW(expansion->arena, TreeObject, 1);
    *object = (TreeObject){.name = recipe->name->text,
                           .where = recipe->name->where,
                           .parent = parent,
                           .row_name = parent ? parent->row_name : NULL};
    const MergedBody *shape = tree_expand(expansion, object, recipe);
    if (!shape)
        return NULL;
    tree_place(expansion, object, shape->geometry);
    return object;
}

MergedBody *tree_expand(Expansion *expansion, TreeObject *object, Recipe *recipe) {
    static const ObjectKeys none_yet;
    object->keys = &none_yet;
    if (!tree_has_room(expansion, 1, object->where) || !within_depth(expansion, object))
        return NULL;
    expansion->object_count++;
    object->path = path_of(expansion->arena, object);
    check_namespace(expansion, object);
    tree_prepare_recipe(expansion, recipe);
    MergedBody *shape =
        tree_shape(expansion, recipe, recipe->choice.count ? tree_choose(expansion, object, recipe->choice) : 0);
    object->keys = &shape->keys;
    object->water = shape->water;
    object->flows_to = shape->flows_to;
    object->resources = copy_members(expansion, shape->resources);
    object->processes = copy_members(expansion, shape->processes);
    object->tables = copy_members(expansion, shape->tables);
    object->rasters = copy_members(expansion, shape->rasters);
    check_callables(expansion, object);
    if (shape->each) {
        g_array_append_vals(expansion->groups, &(Group){object, shape}, 1);
    } else if (shape->child_count) {
        TreeObject **children = ARENA_NEW(expansion->arena, TreeObject *, shape->child_count);
        for (uint32_t i = 0; i < shape->child_count; i++)
            if (!(children[i] = tree_expand_listed(expansion, object, &shape->children[i])))
                return NULL;
        object->children = (TreeObjects){children, shape->child_count};
    }
    return shape;
}

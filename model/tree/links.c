/* The key `flows_to` of an object: finds its target, and adds the link to `upstream` and `downstream`. */
#include <string.h>

#include "model/tree/private.h"

bool tree_mentions_links(const Node *body) {
    if (node_get(body, "flows_to") || node_get(node_get(body, "each"), "flows_to"))
        return true;
    for (const char *const *key = (const char *const[]){"objects", "one_of", "types", NULL}; *key; key++) {
        const Node *bodies = node_get(body, *key);
        for (uint32_t i = 0; i < node_key_count(bodies); i++)
            if (tree_mentions_links(bodies->items[i]))
                return true;
    }
    const Node *row = node_get(node_get(body, "each"), "type");
    return row && tree_mentions_links(row);
}

static void suggest_target(Expansion *expansion, const TreeObject *holder, const char *name, bool looks_up) {
    TreeObjects all = expansion->model->tree.objects;
    for (uint32_t i = 0; looks_up && i < all.count; i++) {
        if (strcmp(all.items[i]->name, name) == 0) {
            diagnostics_hint(expansion->diagnostics, "did you mean '%s'?", all.items[i]->path);
            return;
        }
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (; holder; holder = looks_up ? holder->parent : NULL)
        for (uint32_t i = 0; i < holder->children.count; i++)
            g_ptr_array_add(names, (char *)holder->children.items[i]->name);
    diagnostics_suggest(expansion->diagnostics, name, (const char *const *)names->pdata, names->len);
}

static bool is_built_in_child(const TreeObject *part, const char *name) {
    return part->water && g_strv_contains((const char *const[]){"bed", "cells", "outlets", NULL}, name);
}

/* Only the user's objects count, so that a pool's `seepage` or `bed` hides no object of that name. */
TreeObject *tree_link_scope(TreeObject *object, const char *name) {
    while (object->parent && (!tree_child(object, name) || is_built_in_child(object, name)))
        object = object->parent;
    return object;
}

/* NULL after reporting. */
static TreeObject *find_target(Expansion *expansion, TreeObject *object) {
    const char *path = node_text(expansion->diagnostics, object->flows_to, "'flows_to'");
    if (!path)
        return NULL;
    g_auto(GStrv) names = g_strsplit(*path ? path : ".", ".", -1);
    TreeObject *found = tree_link_scope(object, names[0]);
    for (char **name = names; *name; name++) {
        TreeObject *child = tree_child(found, *name);
        if (!child) {
            diagnostics_error(expansion->diagnostics, object->flows_to->where,
                              "%s flows to '%s', but there is no such object", tree_describe(expansion, object->path),
                              path);
            if (diagnostics_wants_advice(expansion->diagnostics))
                suggest_target(expansion, name == names ? object : found, *name, name == names);
            return NULL;
        }
        found = child;
    }
    return found;
}

/* A copy with room for more, since the sets that `each` made lie side by side. */
static void widen(Arena *arena, TreeObjects *set, uint32_t more) {
    TreeObject **items = ARENA_NEW(arena, TreeObject *, set->count + more);
    for (uint32_t i = 0; i < set->count; i++)
        items[i] = set->items[i];
    set->items = items;
}

/* Whether its link is in neither set yet: that of a row is, and so is one that `count` made too. */
static bool has_new_link(const TreeObject *object) {
    return object->link && !(object->downstream.count && object->downstream.items[0] == object->link->to);
}

void tree_link_objects(Expansion *expansion) {
    TreeObjects all = expansion->model->tree.objects;
    g_autofree uint32_t *arriving = g_new0(uint32_t, all.count);
    for (uint32_t i = 0; i < all.count; i++) {
        TreeObject *object = all.items[i];
        TreeObject *target =
            object->flows_to && !node_is_null(object->flows_to) ? find_target(expansion, object) : NULL;
        if (target)
            object->link =
                arena_copy(expansion->arena, &(FlowLink){target, .where = object->flows_to->where}, sizeof(FlowLink));
        if (has_new_link(object))
            arriving[object->link->to->index]++;
    }
    for (uint32_t i = 0; i < all.count; i++)
        if (arriving[i])
            widen(expansion->arena, &all.items[i]->upstream, arriving[i]);
    for (uint32_t i = 0; i < all.count; i++) {
        TreeObject *object = all.items[i];
        if (!has_new_link(object))
            continue;
        TreeObject *target = object->link->to;
        widen(expansion->arena, &object->downstream, 1);
        object->downstream.items[object->downstream.count++] = target;
        tree_sort_objects(object->downstream);
        target->upstream.items[target->upstream.count++] = object;
        object->in_network = target->in_network = true;
    }
    for (uint32_t i = 0; i < all.count; i++)
        if (arriving[i])
            tree_sort_objects(all.items[i]->upstream);
}

#include "model/tree/array_aliases.h"

#include <string.h>

/* The first element of the array that the alias names, or NULL. An input of a type stays what the type declares. */
static const Element *array_behind(TreeObject *object, const Member *alias) {
    const Node *path = alias->element || alias->bound ? NULL : node_get(alias->spec, "is");
    if (!path || !path->text || !*path->text || strchr(path->text, '[') || node_get(alias->spec, "over") ||
        alias->first_layer != alias->last_layer)
        return NULL;
    g_auto(GStrv) names = g_strsplit(path->text, ".", -1);
    char **name = names;
    for (object = tree_scope_of(object, *name, alias); object && name[1]; name++)
        object = tree_child(object, *name);
    const Member *target = object ? tree_named(object->resources, *name) : NULL;
    return target ? target->element : NULL;
}

static const Node *with_over(Expansion *expansion, const Node *spec, const Element *like) {
    const Node *names[MOST_DIMENSIONS];
    for (uint32_t i = 0; i < like->rank; i++)
        names[i] = node_scalar(expansion->arena, like->over[i]->name, spec->where);
    return tree_merge(expansion, MERGE_RESOURCE, spec,
                      node_pair(expansion->arena, "over", node_list(expansion->arena, names, like->rank, spec->where)));
}

/* True if the object had such an alias. */
static bool expand_own(Expansion *expansion, TreeObject *object) {
    Members old = object->resources;
    g_autoptr(GArray) members = NULL;
    for (uint32_t i = 0; i < old.count; i++) {
        Member member = old.items[i];
        Members made = {&member, 1};
        const Element *like = expansion->too_large ? NULL : array_behind(object, &old.items[i]);
        if (like) {
            members = members ? members : g_array_append_vals(g_array_new(false, false, sizeof(Member)), old.items, i);
            member.spec = with_over(expansion, member.spec, like);
            made = tree_expand_arrays(expansion, made, false);
            expansion->member_count += made.count - 1;
        }
        if (members)
            g_array_append_vals(members, made.items, made.count);
    }
    if (!members)
        return false;
    object->resources =
        (Members){arena_copy(expansion->arena, members->data, members->len * sizeof(Member)), members->len};
    return true;
}

static bool expand_below(Expansion *expansion, TreeObject *object) {
    bool any = expand_own(expansion, object);
    for (uint32_t i = 0; i < object->children.count; i++)
        any |= expand_below(expansion, object->children.items[i]);
    return any;
}

void array_aliases_expand(Expansion *expansion, TreeObject *root) {
    const Tree *tree = &expansion->model->tree;
    /* An alias may name another. */
    bool any = false;
    while ((tree->substances || node_get(tree->root, "dimensions")) && expand_below(expansion, root))
        any = true;
    for (guint i = 0; any && i < expansion->alias_cells->len; i++) {
        AliasCell *cell = &g_array_index(expansion->alias_cells, AliasCell, i);
        Member *moved = tree_member(cell->object->resources, cell->alias->name);
        cell->alias = moved ? moved : cell->alias;
    }
}

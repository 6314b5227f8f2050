#include "model/tree/tree.h"

#include <stdlib.h>
#include <string.h>

#include "db/source/sources.h"
#include "gis/space.h"
#include "model/tree/private.h"

/* A `count` may read constants that are set from outside, so settings are applied before each round. */
static void expand_groups(Expansion *expansion, TreeObject *root) {
    for (uint32_t done = 0; !expansion->too_large;) {
        tree_apply_settings(expansion, root);
        uint32_t round_end = expansion->groups->len;
        if (done == round_end)
            return;
        for (; done < round_end && !expansion->too_large; done++)
            tree_expand_each(expansion, g_array_index(expansion->groups, Group, done));
    }
}

static void list_objects(TreeObject *object, TreeObjects *objects) {
    objects->items[objects->count++] = object;
    for (uint32_t i = 0; i < object->children.count; i++)
        list_objects(object->children.items[i], objects);
}

/* Those that the run makes come last. */
static int compare_choices(const void *a, const void *b) {
    const Choice *left = a, *right = b;
    int order = !right->chosen_by - !left->chosen_by;
    return order ? order : path_compare(left->object, right->object);
}

static void finish(Expansion *expansion, TreeObject *root) {
    Tree *tree = &expansion->model->tree;
    tree->objects.items = ARENA_NEW(expansion->arena, TreeObject *, expansion->object_count);
    list_objects(root, &tree->objects);
    tree_sort_objects(tree->objects);
    for (uint32_t i = 0; i < tree->objects.count; i++) {
        TreeObject *object = tree->objects.items[i];
        object->index = i;
        space_add_object(expansion->model->space, object->path, object->parent ? object->parent->index : 0,
                         object->geometry);
    }
    g_array_sort(expansion->choices, compare_choices);
    tree->choice_count = expansion->choices->len;
    tree->choices = arena_copy(expansion->arena, expansion->choices->data, tree->choice_count * sizeof(Choice));
    for (; tree->choice_count && tree->choices[tree->choice_count - 1].chosen_by; tree->changing_count++)
        tree->changing = &tree->choices[--tree->choice_count];
}

static bool expand_root(Model *model, const TreeFormulas *formulas, const Node *body) {
    g_autoptr(GHashTable) merges = tree_merges_new();
    g_autoptr(GHashTable) geometries = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) wanted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GArray) choices = g_array_new(false, false, sizeof(Choice));
    g_autoptr(GArray) groups = g_array_new(false, false, sizeof(Group));
    g_autoptr(GArray) alias_cells = g_array_new(false, false, sizeof(AliasCell));
    g_autoptr(GArray) overridden = g_array_new(false, false, sizeof(Override));
    g_autoptr(GHashTable) arrays = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) dimension_rows = g_array_new(false, false, sizeof(DimensionRows));
    Expansion expansion = {.model = model,
                           .formulas = formulas,
                           .arena = model->arena,
                           .diagnostics = model->diagnostics,
                           .types = node_get(body, "types"),
                           .merges = merges,
                           .geometries = geometries,
                           .wanted = wanted,
                           .choices = choices,
                           .groups = groups,
                           .alias_cells = alias_cells,
                           .overridden = overridden,
                           .arrays = arrays,
                           .dimension_rows = dimension_rows};
    if (!tree_read_substances(&expansion, body))
        return false;
    expansion.has_links = model->tree.substances || tree_mentions_links(body);
    tree_read_choices(&expansion);
    Recipe recipe = {.name = node_scalar(model->arena, "", body->where), .own = {&body, 1}};
    expansion.root_recipe = &recipe;
    TreeObject *root = tree_expand_listed(&expansion, NULL, &recipe);
    expand_groups(&expansion, root);
    if (expansion.too_large || expansion.has_bad_array)
        return false;
    finish(&expansion, root);
    if (expansion.has_links) {
        tree_link_objects(&expansion);
        tree_link_water(&expansion);
    }
    tree_check_choices(&expansion, root);
    tree_check_settings(&expansion, root);
    return true;
}

static void read_zone(Model *model, const Node *zone) {
    const char *text = zone ? node_text(model->diagnostics, zone, "'zone'") : NULL;
    if (text && !time_parse_zone(text, &model->plan.zone)) {
        diagnostics_error(model->diagnostics, zone->where,
                          "the model's zone is a fixed offset such as +03:00, not '%s'", text);
        diagnostics_hint(model->diagnostics, "a zone with summer time goes in the 'zone' of the data that keeps it");
    }
}

static bool read_crs(Model *model, const Node *crs) {
    const char *text = crs ? node_text(model->diagnostics, crs, "'crs'") : NULL;
    return !text || space_set_crs(model->space, text) ||
           diagnostics_error(model->diagnostics, crs->where, "%s", space_failure(model->space));
}

static void read_sources(Model *model, const Node *sources) {
    for (uint32_t i = 0; i < node_key_count(sources); i++) {
        const char *address = node_text(model->diagnostics, sources->items[i], "a source");
        if (address)
            sources_add(model->sources, model->diagnostics, sources->keys[i]->text, address, sources->items[i]->where);
    }
}

bool tree_build(Model *model, const TreeFormulas *formulas) {
    model->sources = sources_new(model->archive);
    model->space = space_new();
    const Node *root = model->tree.root = tree_read_files(model);
    if (!root)
        return false;
    bool sound = tree_check_bodies(model, root);
    read_zone(model, node_get(node_get(root, "time"), "zone"));
    sources_set_zone(model->sources, model->plan.zone);
    read_sources(model, node_get(root, "sources"));
    return read_crs(model, node_get(root, "crs")) && sound && expand_root(model, formulas, root);
}

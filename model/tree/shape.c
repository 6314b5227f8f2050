/* Adds up the layers of an object: its types, its own bodies and its chosen alternative. */
#include "base/words.h"
#include "model/tree/private.h"

#include <string.h>

typedef struct {
    const Node *name, *item;
    uint16_t layer;
} Entry;

Layers tree_layers_join(Arena *arena, Layers under, Layers over) {
    Layers layers = {ARENA_NEW(arena, const Node *, under.count + over.count), under.count + over.count};
    for (uint32_t i = 0; i < layers.count; i++)
        layers.bodies[i] = i < under.count ? under.bodies[i] : over.bodies[i - under.count];
    return layers;
}

static const char *last_text(Layers layers, const char *key) {
    for (uint32_t i = layers.count; i > 0; i--) {
        const Node *item = node_get(layers.bodies[i - 1], key);
        if (item && item->text)
            return item->text;
    }
    return NULL;
}

/* Appends the bodies of a type, the most basic first. */
static void add_type(const Expansion *expansion, GPtrArray *bodies, const char *name) {
    const Node *body = name ? node_get(expansion->types, name) : NULL;
    if (!body)
        return;
    add_type(expansion, bodies, last_text((Layers){&body, 1}, "type"));
    g_ptr_array_add(bodies, (Node *)body);
}

static Layers layers_of(const GPtrArray *bodies) { return (Layers){(const Node **)bodies->pdata, bodies->len}; }

static bool lists_alternative(Layers layers, const char *name) {
    for (uint32_t i = 0; i < layers.count; i++)
        if (node_get(node_get(layers.bodies[i], "one_of"), name))
            return true;
    return false;
}

static void list_alternatives(Expansion *expansion, Recipe *recipe) {
    g_autoptr(GPtrArray) names = NULL;
    for (uint32_t i = 0; i < recipe->layers.count; i++) {
        const Node *one_of = node_get(recipe->layers.bodies[i], "one_of");
        const Node *chosen_by = node_get(recipe->layers.bodies[i], "chosen_by");
        uint32_t count = node_key_count(one_of);
        if (chosen_by && chosen_by->text)
            recipe->choice.chosen_by = chosen_by;
        if (count && !names) {
            names = g_ptr_array_sized_new(count);
            recipe->choice.where = node_key(recipe->layers.bodies[i], "one_of")->where;
        }
        for (uint32_t k = 0; k < count; k++)
            if (!lists_alternative((Layers){recipe->layers.bodies, i}, one_of->keys[k]->text))
                g_ptr_array_add(names, (char *)one_of->keys[k]->text);
    }
    if (!names && recipe->choice.chosen_by)
        diagnostics_error(expansion->diagnostics, recipe->choice.chosen_by->where,
                          "'chosen_by' picks among alternatives, and this object has no 'one_of'");
    if (names && names->len > TREE_MOST_ALTERNATIVES)
        diagnostics_error(expansion->diagnostics, recipe->choice.where,
                          "this 'one_of' has %u alternatives, and the limit is %d", names->len, TREE_MOST_ALTERNATIVES);
    if (names) {
        recipe->choice.names = arena_copy(expansion->arena, names->pdata, names->len * sizeof(char *));
        recipe->choice.count = names->len;
    }
}

void tree_prepare_recipe(Expansion *expansion, Recipe *recipe) {
    if (recipe->shapes)
        return;
    g_autoptr(GPtrArray) bodies = g_ptr_array_new();
    if (recipe->base)
        g_ptr_array_add(bodies, (Node *)recipe->base);
    add_type(expansion, bodies, last_text(recipe->own, "type"));
    recipe->layers = tree_layers_join(expansion->arena, layers_of(bodies), recipe->own);
    list_alternatives(expansion, recipe);
    recipe->shapes = ARENA_NEW(expansion->arena, MergedBody *, MAX(recipe->choice.count, 1));
}

static void refuse_inner_choices(Expansion *expansion, const GPtrArray *bodies, uint32_t from) {
    for (uint32_t i = from; i < bodies->len; i++) {
        const Node *key = node_key(bodies->pdata[i], "one_of"), *chosen_by = node_key(bodies->pdata[i], "chosen_by");
        if (chosen_by && !key)
            diagnostics_error(expansion->diagnostics, chosen_by->where,
                              "'chosen_by' belongs beside the 'one_of', not in one of its alternatives");
        if (key) {
            diagnostics_error(expansion->diagnostics, key->where,
                              "this 'one_of' lies in an alternative of the same object");
            diagnostics_hint(expansion->diagnostics, "an object has one choice: move this one to a child object");
        }
    }
}

/* An alternative lies just over the body that lists it, and the alternative's type just under that body. */
static void add_chosen_layers(Expansion *expansion, GPtrArray *bodies, Layers layers, const char *name) {
    g_autofree const Node **alternatives = g_new(const Node *, layers.count);
    for (uint32_t i = 0; i < layers.count; i++)
        alternatives[i] = node_get(node_get(layers.bodies[i], "one_of"), name);
    const char *type = last_text((Layers){alternatives, layers.count}, "type");
    for (uint32_t i = 0; i < layers.count; i++) {
        uint32_t from = bodies->len;
        if (alternatives[i]) {
            add_type(expansion, bodies, g_steal_pointer(&type));
            g_ptr_array_add(bodies, (Node *)alternatives[i]);
            refuse_inner_choices(expansion, bodies, from);
        }
        g_ptr_array_insert(bodies, (int)bodies->len - (alternatives[i] != NULL), (Node *)layers.bodies[i]);
    }
}

static int compare_entries(const void *a, const void *b) {
    return path_compare(((const Entry *)a)->name->text, ((const Entry *)b)->name->text);
}

/* The entries of one section in all layers, by name and then by layer. Returns the number of names. */
static uint32_t gather(GArray *entries, Layers layers, const char *key) {
    g_array_set_size(entries, 0);
    for (uint32_t i = 0; i < layers.count; i++) {
        const Node *section = node_get(layers.bodies[i], key);
        for (uint32_t k = 0; k < node_key_count(section); k++)
            if (words_is_name(section->keys[k]->text))
                g_array_append_vals(entries, &(Entry){section->keys[k], section->items[k], (uint16_t)i}, 1);
    }
    g_array_sort(entries, compare_entries);
    const Entry *sorted = (const Entry *)entries->data;
    uint32_t names = 0;
    for (uint32_t i = 0; i < entries->len; i++)
        names += i == 0 || strcmp(sorted[i].name->text, sorted[i - 1].name->text) != 0;
    return names;
}

static Members merge_members(Expansion *expansion, GArray *entries, Layers layers, const char *key, MergeKind kind) {
    Members members = {ARENA_NEW(expansion->arena, Member, gather(entries, layers, key)), 0};
    for (uint32_t i = 0; i < entries->len; i++) {
        Entry entry = g_array_index(entries, Entry, i);
        if (!members.count || strcmp(members.items[members.count - 1].name, entry.name->text) != 0)
            members.items[members.count++] = (Member){.name = entry.name->text, .first_layer = entry.layer};
        Member *member = &members.items[members.count - 1];
        member->where = entry.name->where;
        member->spec = tree_merge(expansion, kind, member->spec, entry.item);
        member->last_layer = entry.layer;
        member->is_overridden |= entry.layer > member->first_layer &&
                                 (tree_names_a_source(expansion->model, entry.item) || node_get(entry.item, "initial"));
        member->as_written = member->first_layer &&
                             (node_as_written(member->spec) || node_as_written(layers.bodies[member->first_layer]));
    }
    return kind == MERGE_TABLE ? members : tree_expand_arrays(expansion, members, kind == MERGE_RESOURCE);
}

/* A child that a layer brings in, with no type, may be meant for one that lies under that layer and is left as it is.
 */
static void check_new_children(Expansion *expansion, const GArray *entries, const MergedBody *shape, uint32_t layer) {
    g_autoptr(GPtrArray) strays = g_ptr_array_new();
    g_autoptr(GPtrArray) inherited = g_ptr_array_new();
    const Entry *first = (const Entry *)entries->data;
    for (Recipe *child = shape->children; child < shape->children + shape->child_count; first += child++->own.count) {
        if (first[child->own.count - 1].layer < layer)
            g_ptr_array_add(inherited, (char *)child->name->text);
        else if (first->layer == layer && !last_text(child->own, "type"))
            g_ptr_array_add(strays, child);
    }
    tree_check_misnamed_children(expansion, strays, inherited, false);
}

static void list_children(Expansion *expansion, GArray *entries, Layers layers, MergedBody *shape) {
    shape->children = ARENA_NEW(expansion->arena, Recipe, gather(entries, layers, "objects"));
    const Node **bodies = ARENA_NEW(expansion->arena, const Node *, entries->len);
    for (uint32_t i = 0; i < entries->len; i++) {
        Entry entry = g_array_index(entries, Entry, i);
        if (!shape->child_count || strcmp(shape->children[shape->child_count - 1].name->text, entry.name->text) != 0)
            shape->children[shape->child_count++].own.bodies = &bodies[i];
        Recipe *child = &shape->children[shape->child_count - 1];
        child->name = entry.name;
        child->own.bodies[child->own.count++] = entry.item;
    }
    for (uint32_t layer = 1; shape->child_count > 1 && layer < layers.count; layer++)
        if (node_get(layers.bodies[layer], "objects"))
            check_new_children(expansion, entries, shape, layer);
}

static void add_each(Expansion *expansion, MergedBody *shape, const Node *each) {
    shape->each = tree_merge(expansion, MERGE_EACH, shape->each, each);
    const Node *body = node_get(each, "type");
    if (!body)
        return;
    if (body->kind == NODE_SCALAR) {
        shape->row.own.count = 0;
        body = node_pair(expansion->arena, "type", body);
    }
    shape->row.own = tree_layers_join(expansion->arena, shape->row.own, (Layers){&body, 1});
}

static WaterRole role_named(const char *name) {
    static const char *const names[] = {[WATER_SOURCE] = "source",       [WATER_CATCHMENT] = "catchment",
                                        [WATER_OUTLET] = "outlet",       [WATER_BED] = "bed",
                                        [WATER_POOL] = "pool",           [WATER_REACH] = "reach",
                                        [WATER_TREATMENT] = "treatment", [WATER_PATH] = "path"};
    for (WaterRole role = WATER_SOURCE; name && role <= WATER_PATH; role++)
        if (strcmp(names[role], name) == 0)
            return role;
    return WATER_NONE;
}

/* A body of the library has further bodies that lie just over it: one for a model with links, so that the names in it
 * cannot hide those of any other model, and one for an object with children. */
static void add_further_bodies(const Expansion *expansion, GPtrArray *bodies, Layers layers) {
    bool has_children = false;
    for (uint32_t i = 0; i < layers.count; i++)
        has_children |= node_key_count(node_get(layers.bodies[i], "objects")) || node_get(layers.bodies[i], "each");
    for (uint32_t i = 0; i < layers.count; i++) {
        const Node *all[] = {layers.bodies[i], expansion->has_links ? node_get(layers.bodies[i], "with_links") : NULL,
                             has_children ? node_get(layers.bodies[i], "with_children") : NULL};
        for (size_t k = 0; k < G_N_ELEMENTS(all); k++)
            if (all[k])
                g_ptr_array_add(bodies, (Node *)all[k]);
    }
}

static MergedBody *add_up(Expansion *expansion, Layers written) {
    g_autoptr(GPtrArray) bodies = g_ptr_array_sized_new(written.count);
    add_further_bodies(expansion, bodies, written);
    Layers layers = layers_of(bodies);
    MergedBody *shape = ARENA_NEW(expansion->arena, MergedBody, 1);
    shape->keys.layers = tree_layers_join(expansion->arena, layers, (Layers){0});
    shape->keys.type = last_text(layers, "type");
    shape->keys.about = last_text(layers, "about");
    shape->water = role_named(last_text(layers, "water"));
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(Entry));
    shape->resources = merge_members(expansion, entries, layers, "resources", MERGE_RESOURCE);
    shape->processes = merge_members(expansion, entries, layers, "processes", MERGE_PROCESS);
    shape->tables = merge_members(expansion, entries, layers, "tables", MERGE_TABLE);
    shape->rasters = merge_members(expansion, entries, layers, "rasters", MERGE_TABLE);
    list_children(expansion, entries, layers, shape);
    for (uint32_t i = 0; i < layers.count; i++) {
        const Node *geometry = node_get(layers.bodies[i], "geometry"), *each = node_get(layers.bodies[i], "each");
        if (node_get(layers.bodies[i], "step"))
            shape->keys.step = node_get(layers.bodies[i], "step");
        if (node_get(layers.bodies[i], "flows_to"))
            shape->flows_to = node_get(layers.bodies[i], "flows_to");
        const Node *method = node_get(layers.bodies[i], "method"), *tolerance = node_get(layers.bodies[i], "tolerance");
        shape->keys.method = method ? method : shape->keys.method;
        shape->keys.tolerance = tolerance ? tolerance : shape->keys.tolerance;
        if (geometry)
            shape->geometry = tree_merge(expansion, MERGE_GEOMETRY, shape->geometry, geometry);
        if (each && each->kind == NODE_MAP)
            add_each(expansion, shape, each);
    }
    return shape;
}

MergedBody *tree_shape(Expansion *expansion, Recipe *recipe, uint32_t chosen) {
    if (!recipe->shapes[chosen] && recipe->choice.count) {
        g_autoptr(GPtrArray) bodies = g_ptr_array_new();
        add_chosen_layers(expansion, bodies, recipe->layers, recipe->choice.names[chosen]);
        recipe->shapes[chosen] = add_up(expansion, layers_of(bodies));
    } else if (!recipe->shapes[chosen]) {
        recipe->shapes[chosen] = add_up(expansion, recipe->layers);
    }
    return recipe->shapes[chosen];
}

#include "engine/edit/sites.h"

#include <string.h>

#include "base/home.h"

/* A body that is written for one object alone. */
typedef struct {
    const Node *body;
    YamlSite site;
    bool is_alternative;
} OwnBody;

const char *sites_section(EntryKind kind) {
    static const char *const sections[] = {[ENTRY_OBJECT] = "objects",
                                           [ENTRY_RESOURCE] = "resources",
                                           [ENTRY_PROCESS] = "processes",
                                           [ENTRY_TABLE] = "tables",
                                           [ENTRY_RASTER] = "rasters"};
    return sections[kind];
}

const Node *sites_follow(const Node *node, const char *const *keys) {
    while (node && *keys)
        node = node_get(node, *keys++);
    return node;
}

bool sites_is_shipped(const Node *node) { return !node->where.file || g_str_has_prefix(node->where.file, HOME_PREFIX); }

/* Adds the keys that lead to it, the last first. */
static bool seek(Arena *arena, const Node *from, const Node *sought, GPtrArray *keys) {
    for (uint32_t i = 0; from->kind != NODE_SCALAR && i < from->count; i++) {
        if (from->items[i] == sought || seek(arena, from->items[i], sought, keys)) {
            g_ptr_array_insert(keys, 0,
                               from->kind == NODE_MAP ? (char *)from->keys[i]->text : arena_printf(arena, "%u", i));
            return true;
        }
    }
    return false;
}

YamlSite sites_of_node(Arena *arena, const Model *model, const Node *node) {
    GPtrArray *keys = arena_pointers(arena);
    if (!seek(arena, model->tree.root, node, keys))
        return (YamlSite){0};
    g_ptr_array_add(keys, NULL);
    return (YamlSite){node->where.file, (const char *const *)keys->pdata};
}

static bool has_layer(const TreeObject *object, const Node *body) {
    for (uint32_t i = 0; i < object->keys->layers.count; i++)
        if (object->keys->layers.bodies[i] == body)
            return true;
    return false;
}

static void add_body(Arena *arena, GArray *bodies, const TreeObject *object, OwnBody own) {
    g_array_append_val(bodies, own);
    const Node *one_of = node_get(own.body, "one_of");
    for (uint32_t i = 0; i < node_key_count(one_of); i++) {
        YamlSite site = {one_of->where.file, keys_join(arena, own.site.keys, KEYS("one_of", one_of->keys[i]->text))};
        if (has_layer(object, one_of->items[i]))
            g_array_append_vals(bodies, &(OwnBody){one_of->items[i], site, true}, 1);
    }
}

/* Of OwnBody, each over those before it. */
static GArray *own_bodies(Arena *arena, const Model *model, const TreeObject *object) {
    GArray *bodies = arena_array(arena, sizeof(OwnBody));
    if (!object->parent) {
        static const char *const no_keys[] = {NULL};
        add_body(arena, bodies, object, (OwnBody){model->tree.root, {model->options.file, no_keys}, false});
        return bodies;
    }
    const GArray *around = own_bodies(arena, model, object->parent);
    for (guint i = 0; i < around->len; i++) {
        OwnBody outer = g_array_index(around, OwnBody, i);
        const Node *objects = node_get(outer.body, "objects"), *key = node_key(objects, object->name);
        if (key) {
            YamlSite site = {key->where.file, keys_join(arena, outer.site.keys, KEYS("objects", object->name))};
            add_body(arena, bodies, object, (OwnBody){node_get(objects, object->name), site, false});
        }
    }
    return bodies;
}

/* The key by which a body speaks of these: that of the entry in a section, as `resources.x`, or else the first. */
static const Node *key_for(const Node *body, const char *const *keys) {
    return !*keys ? NULL : keys[1] ? node_key(node_get(body, keys[0]), keys[1]) : node_key(body, keys[0]);
}

YamlSite sites_of_object(Arena *arena, const Model *model, const TreeObject *object, const char *const *keys) {
    const GArray *bodies = own_bodies(arena, model, object);
    const OwnBody *usual = NULL;
    for (guint i = bodies->len; i-- > 0;) {
        const OwnBody *own = &g_array_index(bodies, OwnBody, i);
        const Node *key = key_for(own->body, keys);
        if (key)
            return (YamlSite){key->where.file, keys_join(arena, own->site.keys, keys)};
        if (!usual && (!own->is_alternative || node_get(own->body, "type")))
            usual = own;
    }
    return site_below(
        arena, usual ? usual->site : sites_of_object(arena, model, object->parent, KEYS("objects", object->name)),
        keys);
}

YamlSite sites_of_alternative(Arena *arena, const Model *model, const TreeObject *object, const char *const *keys) {
    const GArray *bodies = own_bodies(arena, model, object);
    const OwnBody *last = bodies->len ? &g_array_index(bodies, OwnBody, bodies->len - 1) : NULL;
    return last && last->is_alternative ? site_below(arena, last->site, keys) : (YamlSite){0};
}

bool sites_is_own(Arena *arena, const Model *model, const TreeObject *object, const Node *body) {
    const GArray *bodies = own_bodies(arena, model, object);
    for (guint i = 0; i < bodies->len; i++)
        if (g_array_index(bodies, OwnBody, i).body == body)
            return true;
    return false;
}

/* `each: {type: town}` makes a body that is written nowhere. */
static bool only_names_type(const Node *body) {
    const Node *type = node_get(body, "type");
    return type && body->where.line == type->where.line && body->where.column == type->where.column;
}

const Node *sites_type_body(Arena *arena, const Model *model, const TreeObject *object, const char *const *keys) {
    const Node *last = NULL;
    for (uint32_t i = object->keys->layers.count; i-- > 0;) {
        const Node *body = object->keys->layers.bodies[i];
        if (sites_is_shipped(body) || only_names_type(body) || sites_is_own(arena, model, object, body))
            continue;
        if (key_for(body, keys))
            return body;
        last = last ? last : body;
    }
    return last;
}

const Node *sites_setting_key(const Model *model, const Member *member) {
    const Node *set = node_get(model->tree.root, "set");
    for (uint32_t i = 0; member->setting && i < node_key_count(set); i++)
        if (sites_are_one(set->items[i]->where, member->setting->where))
            return set->keys[i];
    return NULL;
}

bool sites_is_row(const TreeObject *object) {
    bool has_each = false;
    for (uint32_t i = 0; object->parent && i < object->parent->keys->layers.count; i++)
        has_each |= node_get(object->parent->keys->layers.bodies[i], "each") != NULL;
    return has_each &&
           (object->row_name != object->parent->row_name || g_regex_match_simple("^n\\d+$", object->name, 0, 0));
}

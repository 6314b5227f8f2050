#include "model/tree/element_specs.h"

#include <string.h>

#include "db/source/sources.h"
#include "db/source/sql_text.h"
#include "tables/number.h"

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char *const BY_ELEMENT[] = {"value", "initial", "formula", "rate", NULL};

static bool refuse_depth(Model *model, const Node *map, const Element *first, const char *key) {
    if (first->rank)
        return diagnostics_error(model->diagnostics, map->where,
                                 "this map lies deeper than the %u dimension%s of 'over'", first->rank,
                                 first->rank == 1 ? "" : "s");
    diagnostics_error(model->diagnostics, map->where, "'%s' needs a single value, not keys with values", key);
    diagnostics_hint(model->diagnostics, "a map by element needs 'over' beside it, and for the library's parts the "
                                         "root's 'substances'; put a text in quotes if it starts with '{'");
    return false;
}

static bool refuse_key(Model *model, const Node *map, uint32_t index, const Dimension *dimension) {
    const Node *key = map->keys[index];
    g_autofree char *list = dimension_list(dimension);
    diagnostics_error(model->diagnostics, key->where, "'%s' is no element of '%s', which has %s", key->text,
                      dimension->name, list);
    if (index && node_is_null(map->items[index]))
        diagnostics_hint(model->diagnostics, "between { and } a comma ends a value: put a formula that has one in "
                                             "quotes, and write decimals with a point");
    else
        diagnostics_suggest(model->diagnostics, key->text, dimension->words, dimension->count);
    return false;
}

/* Gathers the texts at the ends of the map in `leaves`. */
static bool check_map(Model *model, const Node *map, const Element *first, uint32_t depth, const char *key,
                      GPtrArray *leaves) {
    if (map->kind != NODE_MAP) {
        g_ptr_array_add(leaves, (Node *)map);
        if (map->kind == NODE_SCALAR || !first->rank)
            return !depth || node_text(model->diagnostics, map, "an element");
        return diagnostics_error(model->diagnostics, map->where,
                                 "'%s' takes one text or a map by element, as in {%s: ..., else: ...}, not a list", key,
                                 first->over[MIN(depth, first->rank - 1)]->words[0]);
    }
    if (depth == first->rank)
        return refuse_depth(model, map, first, key);
    const Dimension *dimension = first->over[depth];
    bool sound = true;
    for (uint32_t i = 0; i < map->count; i++)
        sound &=
            g_str_equal(map->keys[i]->text, "else") || dimension_place(dimension, map->keys[i]->text, &(uint32_t){0})
                ? check_map(model, map->items[i], first, depth + 1, key, leaves)
                : refuse_key(model, map, i, dimension);
    for (uint32_t i = 0; sound && !node_get(map, "else") && i < dimension->count; i++) {
        if (!node_get(map, dimension->words[i])) {
            sound = diagnostics_error(model->diagnostics, map->where, "'%s' leaves out the element '%s' of '%s'", key,
                                      dimension->words[i], dimension->name);
            diagnostics_hint(model->diagnostics, "list it, or say what holds for the rest with 'else'");
        }
    }
    return sound;
}

static const Node *with_key(Arena *arena, const Node *map, const char *key, const Node *item) {
    g_autofree const Node **keys = g_new(const Node *, map->count + 1);
    g_autofree const Node **items = g_new(const Node *, map->count + 1);
    memcpy((void *)keys, (const void *)map->keys, map->count * sizeof(Node *));
    memcpy((void *)items, (const void *)map->items, map->count * sizeof(Node *));
    keys[map->count] = node_scalar(arena, key, item->where);
    items[map->count] = item;
    return node_map(arena, keys, items, map->count + 1, map->where);
}

/* All elements have one unit. Without `unit` it is that of the first literal that states one. */
static const Node *with_one_unit(Model *model, const Node *spec, const GPtrArray *leaves,
                                 const char *(*unit_of)(Model *, const Node *)) {
    const Node *bare = NULL;
    const char *unit = NULL;
    for (guint i = 0; i < leaves->len; i++) {
        const Node *leaf = leaves->pdata[i];
        double number = 0;
        if (number_parse(leaf->text, '.', &number))
            bare = bare || number == 0 ? bare : leaf;
        else if (!unit || !*unit)
            unit = unit_of(model, node_pair(model->arena, "value", leaf));
    }
    if (!unit || !*unit)
        return spec;
    if (!bare)
        return with_key(model->arena, spec, "unit", node_scalar(model->arena, unit, spec->where));
    diagnostics_error(model->diagnostics, bare->where, "%s has no unit, though another element is in %s", bare->text,
                      unit);
    diagnostics_hint(model->diagnostics, "write its unit, or give the resource a 'unit'");
    return NULL;
}

const Node *element_specs_check(Model *model, const Node *spec, const Element *first,
                                const char *(*unit_of)(Model *, const Node *)) {
    for (const char *const *key = BY_ELEMENT; spec && *key; key++) {
        const Node *map = node_get(spec, *key);
        if (!map || map->kind == NODE_SCALAR)
            continue;
        g_autoptr(GPtrArray) leaves = g_ptr_array_new();
        if (!check_map(model, map, first, 0, *key, leaves))
            return NULL;
        if (key == BY_ELEMENT && first->rank && !node_get(spec, "unit") && !node_get(spec, "values"))
            spec = with_one_unit(model, spec, leaves, unit_of);
    }
    return spec;
}

static const Node *entry_of(const Node *map, const Element *element) {
    for (uint32_t i = 0; i < element->rank && map->kind == NODE_MAP; i++) {
        const Node *own = node_get(map, element->over[i]->words[element->at[i]]);
        map = own ? own : node_get(map, "else");
    }
    return map;
}

/* A copy of a list or map, whose items may then be replaced. */
static Node *copy_of(Arena *arena, const Node *node, const Element *element) {
    Node *copy = arena_copy(arena, node, sizeof *node);
    copy->element = element;
    copy->items = node->count ? arena_copy(arena, (const void *)node->items, node->count * sizeof(Node *)) : NULL;
    return copy;
}

static const Node *fill_text(Model *model, const Node *node, const Element *element, const Node *source) {
    for (uint32_t i = 0; i < element->rank; i++) {
        const char *name = element->over[i]->name, *spelling = element->over[i]->spellings[element->at[i]];
        g_autofree char *placeholder = g_strdup_printf("{%s}", name);
        /* YAML reads `{size}` without quotes as a map. */
        if (node_key_count(node) == 1 && node_is_null(node_get(node, name)))
            return node_scalar(model->arena, spelling, node->where);
        if (!node->text || !strstr(node->text, placeholder))
            continue;
        g_autoptr(GString) text = g_string_new(node->text);
        if (source)
            sql_text_fill_word(text, sources_dialect(model->sources, source->text), placeholder, spelling);
        else
            g_string_replace(text, placeholder, spelling, 0);
        node = node_scalar(model->arena, text->str, node->where);
    }
    return node;
}

/* What holds no placeholder stays the same node, so that the elements share the series that it names. */
static const Node *fill(Model *model, const Node *node, const Element *element, const Node *source) {
    const Node *filled = fill_text(model, node, element, source);
    if (filled->kind == NODE_SCALAR)
        return filled;
    Node *copy = copy_of(model->arena, node, element);
    source = node_get(node, "source");
    for (uint32_t i = 0; i < node->count; i++) {
        const char *key = node->keys ? node->keys[i]->text : "";
        bool is_query = g_str_equal(key, "query");
        if (g_str_equal(key, "shift"))
            copy->items[i] = element_bind(model->arena, node->items[i], element);
        else if (!is_query || (source && source->text &&
                               sources_check(model->sources, model->diagnostics, source->text, source->where)))
            copy->items[i] = fill(model, node->items[i], element, is_query ? source : NULL);
    }
    return copy;
}

static const Node *bind_all(Model *model, const Node *node, const Element *element, bool with_keys) {
    Arena *arena = model->arena;
    if (node->kind == NODE_SCALAR)
        return node->text[strspn(node->text, "0123456789.")] ? element_bind(arena, node, element) : node;
    Node *copy = copy_of(arena, node, element);
    if (with_keys && node->keys)
        copy->keys = ARENA_NEW(arena, const Node *, node->count);
    for (uint32_t i = 0; i < node->count; i++) {
        copy->items[i] = bind_all(model, node->items[i], element, false);
        if (with_keys && node->keys)
            copy->keys[i] = element_bind(arena, node->keys[i], element);
    }
    return copy;
}

static const Node *make_steps(Model *model, const Node *track, const Element *element) {
    Node *copy = copy_of(model->arena, track, element);
    for (uint32_t i = 0; i < track->count; i++)
        if (track->items[i]->kind == NODE_MAP)
            copy->items[i] = element_specs_make(model, track->items[i], element);
    return copy;
}

const Node *element_specs_make(Model *model, const Node *spec, const Element *element) {
    Node *copy = copy_of(model->arena, spec, element);
    for (uint32_t i = 0; i < spec->count; i++) {
        const char *key = spec->keys[i]->text;
        const Node *item = spec->items[i];
        if (g_strv_contains(KEYS("over", "unit", "values", "about", "rules", "module", "as_written"), key))
            continue;
        if (g_strv_contains(KEYS("data", "sql", "ask"), key))
            copy->items[i] = fill(model, item, element, NULL);
        else if (g_str_equal(key, "track") && item->kind == NODE_LIST)
            copy->items[i] = make_steps(model, item, element);
        else
            copy->items[i] = bind_all(model, g_strv_contains(BY_ELEMENT, key) ? entry_of(item, element) : item, element,
                                      g_str_equal(key, "formulas"));
    }
    return copy;
}

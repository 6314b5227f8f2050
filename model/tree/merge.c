/* Merges what an object says of a resource, process, table, geometry or `each` over what it inherits. Keys merge one by
 * one, except that a new source, trigger or executor displaces its rivals and the keys that served only them. */
#include "model/tree/private.h"

#include <string.h>

#include "model/yaml/executor_keys.h"

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define EXECUTORS "formula", "formulas", EXECUTOR_KEYS
#define CLOCKS "every", "wait", "at"

static const char *const SOURCES[] = {"value", "rate", "data", "ask", "is", "shared", EXECUTORS, "track", NULL};
static const char *const TRIGGERS[] = {CLOCKS, "when", "on_demand", "track", NULL};

/* After such a change, an inherited key stays only beside one of those that it serves. */
static const struct {
    const char *const *keys, *const *serve;
} DEPENDENTS[] = {
    {KEYS("every", "from", "to", "priority"), KEYS(EXECUTORS, "rate", "track")},
    {KEYS("wait", "at", "when", "on_demand"), KEYS(EXECUTORS)},
    {KEYS("inputs", "outputs"), KEYS(EXECUTOR_KEYS)},
    {KEYS("defaults"), KEYS(PULLING_EXECUTOR_KEYS, "decide")},
    {KEYS("also"), KEYS(PULLING_EXECUTOR_KEYS)},
    {KEYS("hit"), KEYS("decide")},
    {KEYS("valid"), KEYS("data", "ask", "on_demand")},
    {KEYS("method", "tolerance"), KEYS("rate")},
    {KEYS("test_every"), KEYS("when", "track")},
    {KEYS("initiators", "local"), KEYS("track")},
};

typedef struct {
    MergeKind kind;
    const Node *under, *over;
    const Model *model;
} Merge;

/* `on_demand: false` and `shared: false` say nothing. */
static bool states(const Node *map, const char *key) {
    const Node *item = node_get(map, key);
    return item && !(item->text && g_ascii_strcasecmp(item->text, "false") == 0 &&
                     g_strv_contains(KEYS("on_demand", "shared"), key));
}

static bool states_any(const Model *model, const Node *map, const char *const *listed) {
    KeyList list = executor_keys_fill(model, listed);
    const char *const *keys = list.keys;
    while (*keys && !states(map, *keys))
        keys++;
    return *keys;
}

bool tree_names_a_source(const Model *model, const Node *resource) {
    return (resource->kind == NODE_SCALAR && !node_is_null(resource)) || states_any(model, resource, SOURCES);
}

static bool is_displaced(Merge merge, const char *key) {
    const Node *under = merge.under, *over = merge.over;
    if (g_strv_contains(TRIGGERS, key) && states_any(merge.model, over, TRIGGERS))
        return true;
    KeyList sources = executor_keys_fill(merge.model, SOURCES);
    if (!g_strv_contains(sources.keys, key))
        return false;
    /* Data and the executor that fills its gaps are replaced one at a time. */
    if (states(under, "data") && states_any(merge.model, under, KEYS(EXECUTORS)) &&
        !states_any(merge.model, over, KEYS("value", "rate", "is", "shared")))
        return strcmp(key, "data") != 0 && states_any(merge.model, over, KEYS(EXECUTORS));
    return states_any(merge.model, over, SOURCES) || (strcmp(key, "value") == 0 && states(over, "initial"));
}

static bool member_keeps(Merge merge, const char *key);

static bool ends_with_any(Merge merge, const char *const *listed) {
    KeyList list = executor_keys_fill(merge.model, listed);
    for (const char *const *keys = list.keys; *keys; keys++)
        if (node_get(merge.over, *keys) ? states(merge.over, *keys)
                                        : states(merge.under, *keys) && member_keeps(merge, *keys))
            return true;
    return false;
}

static bool member_keeps(Merge merge, const char *key) {
    const Node *over = merge.over;
    if (strcmp(key, "as_written") == 0)
        return !states_any(merge.model, over, SOURCES) && !states(over, "inputs");
    if (!states_any(merge.model, over, SOURCES) && !states_any(merge.model, over, TRIGGERS) && !states(over, "initial"))
        return true;
    if (states(over, "is"))
        return g_strv_contains(KEYS("unit", "values", "about", "over"), key);
    if (is_displaced(merge, key))
        return false;
    if (strcmp(key, "initial") == 0)
        return !states(over, "value");
    if (g_strv_contains(KEYS("from", "to"), key) && states_any(merge.model, over, KEYS("when", "on_demand", "track")))
        return false;
    if (strcmp(key, "from") == 0 && states(over, "at"))
        return false;
    if (!states_any(merge.model, over, SOURCES) && !states_any(merge.model, over, TRIGGERS))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(DEPENDENTS); i++)
        if (g_strv_contains(DEPENDENTS[i].keys, key))
            return ends_with_any(merge, DEPENDENTS[i].serve);
    return true;
}

/* For the maps that say where rows come from: a count, a file or a query. */
static bool origin_keeps(Merge merge, const char *key) {
    const char *const *of_files =
        KEYS("file", "column", "sheet", "layer", "encoding", "decimal", "heading", "separator", "variable", "partial");
    const char *const *of_queries = KEYS("source", "query");
    if (strcmp(key, "as_written") == 0)
        return !states_any(merge.model, merge.over,
                           KEYS("count", "file", "column", "sheet", "layer", "source", "query", "where", "x", "y"));
    if (states(merge.over, "count"))
        return strcmp(key, "type") == 0;
    if (strcmp(key, "column") == 0 && states(merge.over, "variable"))
        return false;
    if (states(merge.over, "file"))
        return !g_strv_contains(of_queries, key) && strcmp(key, "count") != 0;
    return !states_any(merge.model, merge.over, of_queries) ||
           (!g_strv_contains(of_files, key) && strcmp(key, "count") != 0);
}

static bool keeps_all(Merge merge, const char *key) {
    (void)merge, (void)key;
    return true;
}

static const Node *merge_maps(Arena *arena, Merge merge, bool (*keeps)(Merge, const char *));

static const Node *merge_item(Arena *arena, Merge outer, const char *key) {
    Merge merge = {outer.kind, node_get(outer.under, key), node_get(outer.over, key), outer.model};
    if (merge.under->kind != NODE_MAP || merge.over->kind != NODE_MAP)
        return merge.over;
    /* A map by element that has `else` speaks for every element. */
    if (merge.kind == MERGE_RESOURCE && node_get(merge.over, "else"))
        return merge.over;
    if (strcmp(key, "data") == 0) {
        bool whole = (states(merge.over, "file") && (states(merge.over, "column") || states(merge.over, "variable"))) ||
                     (states(merge.over, "source") && states(merge.over, "query"));
        return whole ? merge.over : merge_maps(arena, merge, origin_keeps);
    }
    /* Ports given beside an executor are all of its ports. */
    if (g_strv_contains(KEYS("inputs", "outputs", "defaults"), key) &&
        states_any(outer.model, outer.over, KEYS(EXECUTORS)))
        return merge.over;
    /* The bodies under `each` are layers, and are merged as objects are. */
    return strcmp(key, "type") == 0 ? merge.over : merge_maps(arena, merge, keeps_all);
}

/* Inherited keys keep their order, and a new key comes before the inherited one that it was written before, since
 * formulas are evaluated in order. */
static const Node *merge_maps(Arena *arena, Merge merge, bool (*keeps)(Merge, const char *)) {
    const Node *under = merge.under, *over = merge.over;
    g_autofree const Node **keys = g_new(const Node *, under->count + over->count + 1);
    g_autofree const Node **items = g_new(const Node *, under->count + over->count + 1);
    g_autoptr(GHashTable) passed = g_hash_table_new(NULL, NULL);
    uint32_t count = 0, next = 0;
    for (uint32_t i = 0; i <= under->count; i++) {
        const char *name = i < under->count ? under->keys[i]->text : NULL;
        const Node *own = name ? node_key(over, name) : NULL;
        for (; (own || !name) && next < over->count && !g_hash_table_contains(passed, own); next++) {
            if (node_get(under, over->keys[next]->text)) {
                g_hash_table_add(passed, (Node *)over->keys[next]);
            } else {
                keys[count] = over->keys[next];
                items[count++] = over->items[next];
            }
        }
        if (own || (name && keeps(merge, name))) {
            keys[count] = own ? own : under->keys[i];
            items[count++] = own ? merge_item(arena, merge, name) : under->items[i];
        }
    }
    return node_map(arena, keys, items, count, over->where);
}

static const char *unit_of_literal(const char *text) {
    char *rest = NULL;
    g_ascii_strtod(text, &rest);
    return rest == text ? NULL : rest + strspn(rest, " ");
}

/* The key that says what `area: 12 km2`, `lined: true` or a date implies, or NULL. */
static const Node *implied_kind(Arena *arena, const Node *value) {
    const char *text = value->text, *unit = unit_of_literal(text);
    Time time = 0;
    bool flag = g_ascii_strcasecmp(text, "true") == 0 || g_ascii_strcasecmp(text, "false") == 0;
    if (flag || time_parse(text, 0, &time))
        return node_pair(arena, "values", node_scalar(arena, flag ? "flag" : "date", value->where));
    if (!unit || !*unit || strchr(unit, ' ') || strchr("+-*/^<>=!", *unit))
        return NULL;
    return node_pair(arena, "unit", node_scalar(arena, unit, value->where));
}

/* The same for a map by element: what its first telling literal implies. */
static const Node *first_implied_kind(Arena *arena, const Node *value) {
    const Node *kind = value->text ? implied_kind(arena, value) : NULL;
    for (uint32_t i = 0; !kind && i < node_key_count(value); i++)
        kind = first_implied_kind(arena, value->items[i]);
    return kind;
}

/* A new source keeps the unit that the inherited literal gave, unless it is a literal that gives its own. */
static const Node *with_implied_kind(Arena *arena, Merge merge) {
    const Node *old = node_get(merge.under, "value"), *new = node_get(merge.over, "value");
    if (!old || states_any(merge.model, merge.under, KEYS("unit", "values")) ||
        states_any(merge.model, merge.over, KEYS("unit", "values", "is")) || !is_displaced(merge, "value") ||
        (new &&new->text &&implied_kind(arena, new)))
        return merge.under;
    const Node *kind = first_implied_kind(arena, old);
    return kind ? merge_maps(arena, (Merge){merge.kind, merge.under, kind, merge.model}, keeps_all) : merge.under;
}

static const Node *merge_afresh(Arena *arena, Merge merge) {
    const Node *over = merge.over;
    if (merge.kind == MERGE_GEOMETRY && over->kind != NODE_MAP)
        return over;
    if (merge.kind == MERGE_RESOURCE && over->kind == NODE_SCALAR && !node_is_null(over))
        merge.over =
            node_pair(arena, states_any(merge.model, merge.under, KEYS("rate", "shared")) ? "initial" : "value", over);
    else if (over->kind != NODE_MAP)
        merge.over = node_map(arena, NULL, NULL, 0, over->where);
    if (!merge.under || !node_key_count(merge.under))
        return merge.over;
    if (!merge.over->count)
        return merge.under;
    if (merge.kind == MERGE_RESOURCE)
        merge.under = with_implied_kind(arena, merge);
    return merge_maps(arena, merge, merge.kind <= MERGE_PROCESS ? member_keeps : origin_keeps);
}

static guint merge_hash(const void *key) {
    const Merge *merge = key;
    return g_direct_hash(merge->under) * 31 + g_direct_hash(merge->over);
}

static gboolean merge_equal(const void *left, const void *right) {
    const Merge *a = left, *b = right;
    return a->kind == b->kind && a->under == b->under && a->over == b->over;
}

GHashTable *tree_merges_new(void) { return g_hash_table_new_full(merge_hash, merge_equal, g_free, NULL); }

const Node *tree_merge(Expansion *expansion, MergeKind kind, const Node *under, const Node *over) {
    if (!under && over->kind == NODE_MAP)
        return over;
    Merge merge = {kind, under, over, expansion->model};
    const Node *merged = g_hash_table_lookup(expansion->merges, &merge);
    if (!merged) {
        merged = merge_afresh(expansion->arena, merge);
        g_hash_table_insert(expansion->merges, g_memdup2(&merge, sizeof merge), (Node *)merged);
    }
    return merged;
}

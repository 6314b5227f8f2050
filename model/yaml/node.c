#include "model/yaml/node.h"

#include "base/words.h"

#include <string.h>

enum { MOST_KEYS_SCANNED = 16 };

static Node *node_new(Arena *arena, NodeKind kind, Location where) {
    Node *node = ARENA_NEW(arena, Node, 1);
    node->kind = kind;
    node->where = where;
    return node;
}

const Node *node_scalar(Arena *arena, const char *text, Location where) {
    Node *node = node_new(arena, NODE_SCALAR, where);
    node->text = arena_string(arena, text);
    return node;
}

static Node *collection_new(Arena *arena, NodeKind kind, const Node *const *items, uint32_t count, Location where) {
    Node *node = node_new(arena, kind, where);
    node->count = count;
    node->items = count ? arena_copy(arena, items, count * sizeof *items) : NULL;
    return node;
}

const Node *node_list(Arena *arena, const Node *const *items, uint32_t count, Location where) {
    return collection_new(arena, NODE_LIST, items, count, where);
}

const Node *node_map(Arena *arena, const Node *const *keys, const Node *const *items, uint32_t count, Location where) {
    Node *map = collection_new(arena, NODE_MAP, items, count, where);
    map->keys = count ? arena_copy(arena, keys, count * sizeof *keys) : NULL;
    if (count > MOST_KEYS_SCANNED) {
        map->index = arena_table(arena, g_str_hash, g_str_equal, NULL);
        for (uint32_t place = count; place > 0; place--)
            g_hash_table_insert(map->index, (char *)keys[place - 1]->text, GUINT_TO_POINTER(place));
    }
    return map;
}

const Node *node_pair(Arena *arena, const char *key, const Node *item) {
    const Node *key_node = node_scalar(arena, key, item->where);
    return node_map(arena, &key_node, &item, 1, item->where);
}

uint32_t node_key_count(const Node *map) { return map && map->kind == NODE_MAP ? map->count : 0; }

/* Counted from 1; 0 if the key is absent. */
static uint32_t place_of(const Node *map, const char *key) {
    uint32_t count = node_key_count(map);
    if (count && map->index)
        return GPOINTER_TO_UINT(g_hash_table_lookup(map->index, key));
    for (uint32_t i = 0; i < count; i++)
        if (map->keys[i]->text[0] == key[0] && strcmp(map->keys[i]->text, key) == 0)
            return i + 1;
    return 0;
}

const Node *node_get(const Node *map, const char *key) {
    uint32_t place = place_of(map, key);
    return place ? map->items[place - 1] : NULL;
}

const Node *node_key(const Node *map, const char *key) {
    uint32_t place = place_of(map, key);
    return place ? map->keys[place - 1] : NULL;
}

bool node_is_null(const Node *node) {
    static const char *const spellings[] = {"", "~", "null", "Null", "NULL", NULL};
    return node && node->kind == NODE_SCALAR && !node->quoted && g_strv_contains(spellings, node->text);
}

static void step_over(char byte, Location *where) {
    if (byte == '\n') {
        where->line++;
        where->column = 1;
    } else if (((guchar)byte & 0xC0) != 0x80) {
        where->column++;
    }
}

/* Quotes, escapes and folding only add to the text or change its blanks, so its other bytes are found in order. */
Location node_location_at(const Node *scalar, size_t offset) {
    Location where = scalar->where;
    if (scalar->kind != NODE_SCALAR || !scalar->source)
        return where;
    const char *at = scalar->source, *end = at + scalar->count;
    if (scalar->quoted && at < end)
        step_over(*at++, &where);
    for (size_t i = 0; scalar->text[i]; i++) {
        if (g_ascii_isspace(scalar->text[i]))
            continue;
        while (at < end && *at != scalar->text[i])
            step_over(*at++, &where);
        if (at == end)
            return scalar->where;
        if (i >= offset)
            break;
        step_over(*at++, &where);
    }
    return where;
}

bool node_expect(Diagnostics *diagnostics, const Node *node, NodeKind kind, const char *what) {
    static const char *const kinds[] = {"a single value", "a list", "keys with values"};
    if (node->kind == kind)
        return true;
    if (node_is_null(node))
        return diagnostics_error(diagnostics, node->where, "%s needs %s, but is empty", what, kinds[kind]);
    diagnostics_error(diagnostics, node->where, "%s needs %s, not %s", what, kinds[kind], kinds[node->kind]);
    if (kind == NODE_SCALAR)
        diagnostics_hint(diagnostics, "put a text in quotes if it starts with '{' or '[', or holds ': '");
    else if (kind == NODE_LIST && node->kind == NODE_SCALAR)
        diagnostics_hint(diagnostics, "a list stands in square brackets: [%s]", node->text);
    else if (node->kind == NODE_SCALAR && strchr(node->text, ':'))
        diagnostics_hint(diagnostics, "the colon after a key needs a space after it");
    return false;
}

const char *node_text(Diagnostics *diagnostics, const Node *node, const char *what) {
    if (!node_expect(diagnostics, node, NODE_SCALAR, what))
        return NULL;
    if (!node->quoted && !*node->text) {
        diagnostics_error(diagnostics, node->where, "%s has no value", what);
        return NULL;
    }
    return node->text;
}

bool node_flag(Diagnostics *diagnostics, const Node *node, const char *what, bool *flag) {
    const char *text = node_text(diagnostics, node, what);
    if (!text)
        return false;
    if (g_ascii_strcasecmp(text, "true") != 0 && g_ascii_strcasecmp(text, "false") != 0)
        return diagnostics_error(diagnostics, node->where, "%s must be true or false, not '%s'", what, text);
    *flag = g_ascii_tolower(*text) == 't';
    return true;
}

static void report_unknown_key(Diagnostics *diagnostics, const Node *map, uint32_t i, const char *const *known,
                               const char *what) {
    const Node *key = map->keys[i];
    diagnostics_error(diagnostics, key->where, "unknown key '%s' in %s", key->text, what);
    if (!diagnostics_wants_advice(diagnostics))
        return;
    bool stands_alone = node_is_null(map->items[i]);
    if (stands_alone && strchr(key->text, ':')) {
        diagnostics_hint(diagnostics, "the colon after a key needs a space after it");
    } else if (stands_alone && i > 0 && map->items[i - 1]->where.line == key->where.line) {
        diagnostics_hint(diagnostics, "between { and } a comma ends a value: put a formula or text that has one in "
                                      "quotes, and write decimals with a point");
    } else {
        g_autoptr(GPtrArray) keys = g_ptr_array_new();
        for (; *known; known++)
            if (strcmp(*known, "about") != 0)
                g_ptr_array_add(keys, (char *)*known);
        g_ptr_array_add(keys, "about");
        g_ptr_array_add(keys, NULL);
        const char *const *names = (const char *const *)keys->pdata;
        g_autofree char *list = g_strjoinv(", ", (char **)keys->pdata);
        if (words_nearest(key->text, names, keys->len - 1))
            diagnostics_suggest(diagnostics, key->text, names, keys->len - 1);
        else
            diagnostics_hint(diagnostics, "the keys here are %s", list);
    }
}

bool node_check_keys(Diagnostics *diagnostics, const Node *map, const char *const *known, const char *what) {
    if (!node_expect(diagnostics, map, NODE_MAP, what))
        return false;
    bool sound = true;
    for (uint32_t i = 0; i < map->count; i++) {
        if (strcmp(map->keys[i]->text, "about") == 0) {
            sound &= node_expect(diagnostics, map->items[i], NODE_SCALAR, "'about'");
        } else if (!g_strv_contains(known, map->keys[i]->text)) {
            report_unknown_key(diagnostics, map, i, known, what);
            sound = false;
        } else if (strcmp(map->keys[i]->text, "as_written") == 0) {
            sound &= node_flag(diagnostics, map->items[i], "'as_written'", &(bool){false});
        }
    }
    return sound;
}

bool node_as_written(const Node *map) {
    const Node *flag = node_get(map, "as_written");
    return flag && flag->text && g_ascii_strcasecmp(flag->text, "true") == 0;
}

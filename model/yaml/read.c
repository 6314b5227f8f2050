/* Reads a YAML file into nodes, from the events of libyaml. */
#include "base/excerpt.h"
#include "model/yaml/node.h"
#include "model/yaml/spaces.h"

#include <string.h>
#include <yaml.h>

typedef struct {
    const Node *node; /* NULL while it is being read */
    size_t values;    /* with its aliases written out */
    uint32_t height;
} Anchor;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const char *path, *text;
    yaml_parser_t parser;
    yaml_event_t event;
    const char *cursor; /* libyaml counts characters: this is the byte of character `cursor_index` */
    size_t cursor_index;
    GPtrArray *stack; /* the finished children of the open collections */
    GHashTable *anchors;
    size_t values;
    uint32_t deepest;
} Reader;

static Location mark_location(const Reader *reader, yaml_mark_t mark) {
    return (Location){reader->path, (uint32_t)mark.line + 1, (uint32_t)mark.column + 1};
}

static const char *mark_byte(Reader *reader, yaml_mark_t mark) {
    for (; reader->cursor_index < mark.index && *reader->cursor; reader->cursor_index++)
        reader->cursor = g_utf8_next_char(reader->cursor);
    return reader->cursor;
}

static const char *syntax_advice(const char *problem, char found) {
    if (found == '\t' || strstr(problem, "tab character"))
        return "indent with spaces: YAML takes no tabs";
    if (strstr(problem, "mapping values are not allowed"))
        return "put a formula or text that holds ': ' in quotes; if this is a key, line it up with its neighbours and "
               "look for a missing colon above it";
    if (strstr(problem, "expected ':'"))
        return "a key needs a colon and a space after it";
    if (strstr(problem, "expected ',' or"))
        return "close each bracket, part the items with commas, and put in quotes a text that holds { } [ ] or ': '";
    if (strstr(problem, "expected key") || strstr(problem, "expected '-'"))
        return "the keys of one block start in one column, and a text in quotes ends at its closing quote";
    if (strstr(problem, "escape") || strstr(problem, "hexdecimal"))
        return "write a text that holds a backslash in 'single quotes'";
    if (strstr(problem, "end of stream"))
        return "a closing quote is missing";
    if (found && strchr("%@`*&.", found))
        return "put a text that starts with one of % @ * & in quotes";
    return strstr(problem, "alphabetic or numeric") ? "put a text that starts with * or & in quotes" : NULL;
}

static bool report_syntax(Reader *reader) {
    const yaml_parser_t *parser = &reader->parser;
    const char *problem = parser->problem ? parser->problem : "out of memory";
    if (parser->error == YAML_READER_ERROR)
        return diagnostics_error(reader->diagnostics,
                                 excerpt_locate(reader->path, reader->text, reader->text + parser->problem_offset),
                                 "this is not valid YAML: %s", problem);
    /* These are noticed only further on. */
    bool earlier = parser->context && (strstr(problem, "end of stream") || strstr(problem, "expected ':'"));
    Location where = mark_location(reader, earlier ? parser->context_mark : parser->problem_mark);
    diagnostics_error(reader->diagnostics, where, "this is not valid YAML: %s", problem);
    if (parser->context && parser->context_mark.line + 1 != where.line)
        diagnostics_hint(reader->diagnostics, "%s that begins on line %zu", parser->context,
                         parser->context_mark.line + 1);
    const char *advice = syntax_advice(problem, *mark_byte(reader, parser->problem_mark));
    if (advice)
        diagnostics_hint(reader->diagnostics, "%s", advice);
    return false;
}

static bool next_event(Reader *reader) {
    yaml_event_delete(&reader->event);
    return yaml_parser_parse(&reader->parser, &reader->event) || report_syntax(reader);
}

static bool within_limits(Reader *reader, size_t values, uint32_t depth) {
    Location where = mark_location(reader, reader->event.start_mark);
    reader->values += values;
    reader->deepest = MAX(reader->deepest, depth);
    if (depth > NODE_MOST_DEPTH)
        return diagnostics_error(reader->diagnostics, where, "this is nested deeper than the limit of %d levels",
                                 NODE_MOST_DEPTH);
    if (reader->values > NODE_MOST_VALUES)
        return diagnostics_error(reader->diagnostics, where,
                                 "the file has more than the limit of %d keys and values, counting those of each alias",
                                 NODE_MOST_VALUES);
    return true;
}

static const Node *read_scalar(Reader *reader, Location where) {
    const yaml_event_t *event = &reader->event;
    const char *text = (const char *)event->data.scalar.value;
    if (strlen(text) != event->data.scalar.length) {
        diagnostics_error(reader->diagnostics, where, "a text cannot hold the character \\0");
        return NULL;
    }
    Node *node = (Node *)node_scalar(reader->arena, text, where);
    node->quoted = event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    node->source = mark_byte(reader, event->start_mark);
    node->count = (uint32_t)(mark_byte(reader, event->end_mark) - node->source);
    return node;
}

static const Node *read_alias(Reader *reader, Location where, uint32_t depth) {
    const char *name = (const char *)reader->event.data.alias.anchor;
    const Anchor *anchor = g_hash_table_lookup(reader->anchors, name);
    if (!anchor) {
        diagnostics_error(reader->diagnostics, where, "'*%s' is an alias, but no '&%s' comes before it", name, name);
        diagnostics_hint(reader->diagnostics, "put a text that starts with * in quotes");
        return NULL;
    }
    if (!anchor->node) {
        diagnostics_error(reader->diagnostics, where, "the alias '*%s' stands inside what it names", name);
        return NULL;
    }
    return within_limits(reader, anchor->values, depth + anchor->height) ? anchor->node : NULL;
}

static bool is_plain(const Node *node) { return node->kind == NODE_SCALAR && !node->quoted; }

static long open_brackets(const char *text) {
    long open = 0;
    for (; *text; text++)
        open += (*text == '(') - (*text == ')');
    return open;
}

/* YAML reads `{formula: max(a, b)}` as two entries. This reports that and joins the pieces, so that no other errors
 * follow from it. An entry is `width` nodes: an item, or a key and a value. Returns the nodes left. */
static uint32_t join_split_formulas(Reader *reader, const Node **nodes, uint32_t count, uint32_t width) {
    uint32_t kept = 0;
    for (uint32_t next = 0; next < count;) {
        for (uint32_t i = 0; i < width; i++)
            nodes[kept++] = nodes[next++];
        const Node *first = nodes[kept - 1];
        long open = is_plain(first) ? open_brackets(first->text) : 0;
        g_autoptr(GString) whole = NULL;
        for (; open > 0 && next < count && is_plain(nodes[next]) && (width == 1 || node_is_null(nodes[next + 1]));
             next += width) {
            whole = whole ? whole : g_string_new(first->text);
            g_string_append_printf(whole, ", %s", nodes[next]->text);
            open += open_brackets(nodes[next]->text);
        }
        if (whole) {
            diagnostics_error(reader->diagnostics, first->where, "YAML splits this formula at its comma");
            diagnostics_hint(reader->diagnostics, "put it in quotes: \"%s\"", whole->str);
            nodes[kept - 1] = node_scalar(reader->arena, whole->str, first->where);
        }
    }
    return kept;
}

static bool is_merge_key(const Node *key) { return !key->quoted && strcmp(key->text, "<<") == 0; }

typedef struct {
    GPtrArray *keys, *items;
    GHashTable *seen;
} Entries;

static void add_entry(Entries *entries, const Node *key, const Node *item) {
    if (!g_hash_table_add(entries->seen, (char *)key->text))
        return;
    g_ptr_array_add(entries->keys, (Node *)key);
    g_ptr_array_add(entries->items, (Node *)item);
}

/* `<<` brings the entries of other maps, except where `own` has the key. */
static void add_merged(Reader *reader, Entries *entries, const Node *own, const Node *merged) {
    bool several = merged->kind == NODE_LIST;
    for (uint32_t i = 0; i < (several ? merged->count : 1); i++) {
        const Node *map = several ? merged->items[i] : merged;
        if (!node_expect(reader->diagnostics, map, NODE_MAP, "'<<'"))
            continue;
        for (uint32_t k = 0; k < map->count; k++)
            if (!node_get(own, map->keys[k]->text))
                add_entry(entries, map->keys[k], map->items[k]);
    }
}

/* The map without its repeated keys, and with `<<` written out. */
static const Node *rebuild_map(Reader *reader, const Node *map) {
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    Entries entries = {keys, items, seen};
    for (uint32_t i = 0; i < map->count; i++) {
        if (is_merge_key(map->keys[i]))
            add_merged(reader, &entries, map, map->items[i]);
        else
            add_entry(&entries, map->keys[i], map->items[i]);
    }
    return node_map(reader->arena, (const Node **)keys->pdata, (const Node **)items->pdata, keys->len, map->where);
}

static const Node *finish_map(Reader *reader, const Node **nodes, uint32_t count, Location where) {
    g_autofree const Node **keys = g_new(const Node *, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = nodes[2 * i];
        nodes[i] = nodes[2 * i + 1];
        if (!node_expect(reader->diagnostics, keys[i], NODE_SCALAR, "a key"))
            return NULL;
    }
    const Node *map = node_map(reader->arena, keys, nodes, count, where);
    bool plain = true;
    for (uint32_t i = 0; i < count; i++) {
        const Node *first = node_key(map, keys[i]->text);
        /* One alias can be a key twice, so the values tell repeats apart too. */
        if (first != keys[i] || node_get(map, first->text) != nodes[i]) {
            diagnostics_error(reader->diagnostics, keys[i]->where, "the key '%s' is repeated", first->text);
            diagnostics_hint(reader->diagnostics, "it is first given on line %u", first->where.line);
            plain = false;
        }
        plain &= !is_merge_key(keys[i]);
    }
    return plain ? map : rebuild_map(reader, map);
}

static const Node *read_node(Reader *reader, uint32_t depth);

static const Node *read_collection(Reader *reader, Location where, uint32_t depth) {
    const yaml_event_t *event = &reader->event;
    bool is_map = event->type == YAML_MAPPING_START_EVENT;
    bool in_brackets = is_map ? event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE
                              : event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
    uint32_t base = reader->stack->len;
    while (true) {
        if (!next_event(reader))
            return NULL;
        if (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT)
            break;
        const Node *child = read_node(reader, depth + 1);
        if (!child)
            return NULL;
        g_ptr_array_add(reader->stack, (Node *)child);
    }
    const Node **nodes = (const Node **)reader->stack->pdata + base;
    uint32_t count = reader->stack->len - base;
    if (in_brackets)
        count = join_split_formulas(reader, nodes, count, is_map ? 2 : 1);
    const Node *node =
        is_map ? finish_map(reader, nodes, count / 2, where) : node_list(reader->arena, nodes, count, where);
    g_ptr_array_set_size(reader->stack, (int)base);
    return node;
}

/* Reads the node that the current event begins. NULL after an error that ends the reading. */
static const Node *read_node(Reader *reader, uint32_t depth) {
    const yaml_event_t *event = &reader->event;
    Location where = mark_location(reader, event->start_mark);
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(reader, where, depth);
    /* Scalars, lists and maps all begin with an anchor and a tag. */
    const char *name = (const char *)event->data.scalar.anchor;
    if (event->data.scalar.tag) {
        diagnostics_error(reader->diagnostics, where, "a model takes no YAML tags");
        diagnostics_hint(reader->diagnostics,
                         "put a text that starts with ! in quotes; a condition is negated by 'not'");
        return NULL;
    }
    Anchor *anchor = name ? ARENA_NEW(reader->arena, Anchor, 1) : NULL;
    if (anchor)
        g_hash_table_insert(reader->anchors, g_strdup(name), anchor);
    size_t values_before = reader->values;
    uint32_t deepest_before = reader->deepest;
    reader->deepest = depth;
    if (!within_limits(reader, 1, depth))
        return NULL;
    const Node *node =
        event->type == YAML_SCALAR_EVENT ? read_scalar(reader, where) : read_collection(reader, where, depth);
    if (anchor)
        *anchor = (Anchor){node, reader->values - values_before, reader->deepest - depth};
    reader->deepest = MAX(reader->deepest, deepest_before);
    return node;
}

static bool skip_to_node(Reader *reader) {
    while (next_event(reader)) {
        yaml_event_type_t type = reader->event.type;
        if (type != YAML_STREAM_START_EVENT && type != YAML_DOCUMENT_START_EVENT && type != YAML_DOCUMENT_END_EVENT)
            return true;
    }
    return false;
}

static const Node *read_document(Reader *reader) {
    const yaml_event_t *event = &reader->event;
    if (!skip_to_node(reader))
        return NULL;
    if (event->type == YAML_STREAM_END_EVENT) {
        diagnostics_error(reader->diagnostics, (Location){reader->path, 1, 1}, "the file is empty");
        return NULL;
    }
    const Node *root = read_node(reader, 0);
    while (root && skip_to_node(reader)) {
        if (event->type == YAML_STREAM_END_EVENT)
            return root;
        if (event->type != YAML_SCALAR_EVENT || event->data.scalar.length) {
            diagnostics_error(reader->diagnostics, mark_location(reader, event->start_mark),
                              "a second YAML document starts here, but a file holds only one");
            diagnostics_hint(reader->diagnostics, "remove the line '---' above it");
            break;
        }
    }
    return NULL;
}

static bool check_encoding(Reader *reader, size_t size) {
    const char *stray = NULL;
    if (g_utf8_validate_len(reader->text, size, &stray))
        return true;
    diagnostics_error(reader->diagnostics, excerpt_locate(reader->path, reader->text, stray),
                      "the file's encoding is not UTF-8");
    diagnostics_hint(reader->diagnostics, "save it as UTF-8, not as UTF-16, \"Unicode\", \"ANSI\" or Latin-1");
    return false;
}

static bool check_spaces(Reader *reader) {
    const char *space = node_find_odd_space(reader->text);
    if (!space)
        return true;
    gunichar c = g_utf8_get_char(space);
    bool no_break = g_unichar_break_type(c) == G_UNICODE_BREAK_NON_BREAKING_GLUE;
    diagnostics_error(reader->diagnostics, excerpt_locate(reader->path, reader->text, space),
                      "this is a %s space (U+%04X), which YAML does not take for a space",
                      no_break ? "no-break" : "special", c);
    diagnostics_hint(reader->diagnostics, "replace each with a plain space; they come with text pasted from a web "
                                          "page or a word processor");
    return false;
}

const Node *node_read(Arena *arena, Archive *archive, Diagnostics *diagnostics, const char *path, Location where) {
    g_autofree char *why = NULL;
    GBytes *bytes = archive_read_model(archive, path, NODE_MOST_BYTES, &why);
    /* A store may be too large to look into. */
    if (bytes ? excerpt_is_database(g_bytes_get_data(bytes, NULL)) : g_str_has_suffix(path, ".gpkg")) {
        diagnostics_error(diagnostics, where, "'%s' is a store or another database, not a model", path);
        diagnostics_hint(diagnostics, "give the model's YAML file; `situ resume` goes on with a run in a store");
        return NULL;
    }
    if (!bytes) {
        diagnostics_error(diagnostics, where, "cannot read '%s': %s", path, why);
        return NULL;
    }
    size_t size = 0;
    const char *text = g_bytes_get_data(bytes, &size);
    text = size ? text : "";
    size_t mark_size = g_str_has_prefix(text, "\xEF\xBB\xBF") ? 3 : 0;
    Reader reader = {.arena = arena, .diagnostics = diagnostics, .path = arena_string(arena, path)};
    reader.text = reader.cursor = text + mark_size;
    if (!check_encoding(&reader, size - mark_size) || !check_spaces(&reader))
        return NULL;

    reader.stack = g_ptr_array_sized_new(64);
    reader.anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    yaml_parser_initialize(&reader.parser);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)reader.text, size - mark_size);
    const Node *root = read_document(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    g_hash_table_unref(reader.anchors);
    g_ptr_array_unref(reader.stack);
    return root;
}

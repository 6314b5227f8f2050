#include "model/yaml/spans.h"

#include <string.h>
#include <yaml.h>

#include "model/yaml/node.h"

typedef struct {
    Arena *arena;
    const char *text;
    yaml_parser_t parser;
    yaml_event_t event;
    const char *cursor; /* libyaml counts characters: this is the byte of character `cursor_index` */
    size_t cursor_index;
    GHashTable *anchors; /* one that is still being read has NULL */
    char **why;
} Reader;

static size_t byte_of(Reader *reader, yaml_mark_t mark) {
    for (; reader->cursor_index < mark.index && *reader->cursor; reader->cursor_index++)
        reader->cursor = g_utf8_next_char(reader->cursor);
    for (; reader->cursor_index > mark.index; reader->cursor_index--)
        reader->cursor = g_utf8_prev_char(reader->cursor);
    return (size_t)(reader->cursor - reader->text);
}

static bool refuse(Reader *reader, yaml_mark_t mark, const char *cause) {
    *reader->why = g_strdup_printf("line %zu is not valid YAML: %s", mark.line + 1, cause);
    return false;
}

static bool next_event(Reader *reader) {
    yaml_event_delete(&reader->event);
    return yaml_parser_parse(&reader->parser, &reader->event) ||
           refuse(reader, reader->parser.problem_mark, reader->parser.problem ? reader->parser.problem : "no memory");
}

static bool read_scalar(Reader *reader, YamlSpan *span) {
    static const char styles[] = {[YAML_SINGLE_QUOTED_SCALAR_STYLE] = '\'',
                                  [YAML_DOUBLE_QUOTED_SCALAR_STYLE] = '"',
                                  [YAML_LITERAL_SCALAR_STYLE] = '|',
                                  [YAML_FOLDED_SCALAR_STYLE] = '>'};
    const yaml_event_t *event = &reader->event;
    span->style = styles[event->data.scalar.style];
    span->text = arena_string(reader->arena, (const char *)event->data.scalar.value);
    while (span->end > span->start && g_ascii_isspace(reader->text[span->end - 1]))
        span->end--;
    return strlen(span->text) == event->data.scalar.length || refuse(reader, event->start_mark, "a text holds \\0");
}

static bool read_alias(Reader *reader, YamlSpan *span) {
    span->kind = SPAN_ALIAS;
    span->target = g_hash_table_lookup(reader->anchors, reader->event.data.alias.anchor);
    if (!span->target)
        return refuse(reader, reader->event.start_mark, "its alias names nothing");
    span->text = span->target->text;
    span->values = span->target->values;
    span->height = span->target->height;
    return true;
}

static const YamlSpan *read_span(Reader *reader, uint32_t depth);

static bool read_collection(Reader *reader, YamlSpan *span, uint32_t depth) {
    const yaml_event_t *event = &reader->event;
    bool is_map = event->type == YAML_MAPPING_START_EVENT;
    span->kind = is_map ? SPAN_MAP : SPAN_LIST;
    if (is_map ? event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE
               : event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE)
        span->style = is_map ? '{' : '[';
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    while (true) {
        if (!next_event(reader))
            return false;
        if (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT)
            break;
        yaml_mark_t mark = event->start_mark;
        const YamlSpan *child = read_span(reader, depth + 1);
        if (!child)
            return false;
        bool is_key = is_map && keys->len == items->len;
        if (is_key && (!child->text || !g_hash_table_add(seen, (char *)child->text)))
            return refuse(reader, mark, child->text ? "its key is repeated" : "its key is no single value");
        g_ptr_array_add(is_key ? keys : items, (YamlSpan *)child);
        span->end = child->end;
        span->values += child->values;
        span->height = MAX(span->height, child->height + 1);
        if (span->values > NODE_MOST_VALUES || depth + span->height > NODE_MOST_DEPTH)
            return refuse(reader, mark, "it is past the limits on a model's file");
    }
    if (span->style)
        span->end = byte_of(reader, event->end_mark);
    span->count = items->len;
    span->keys = keys->len ? arena_copy(reader->arena, keys->pdata, keys->len * sizeof(YamlSpan *)) : NULL;
    span->items = items->len ? arena_copy(reader->arena, items->pdata, items->len * sizeof(YamlSpan *)) : NULL;
    return true;
}

static const YamlSpan *read_span(Reader *reader, uint32_t depth) {
    const yaml_event_t *event = &reader->event;
    YamlSpan *span = ARENA_NEW(reader->arena, YamlSpan, 1);
    *span = (YamlSpan){.start = byte_of(reader, event->start_mark),
                       .line = (uint32_t)event->start_mark.line + 1,
                       .column = (uint32_t)event->start_mark.column + 1,
                       .values = 1};
    span->end = byte_of(reader, event->end_mark);
    if (depth > NODE_MOST_DEPTH) {
        refuse(reader, event->start_mark, "it is nested too deeply");
        return NULL;
    }
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(reader, span) ? span : NULL;
    bool is_scalar = event->type == YAML_SCALAR_EVENT;
    const yaml_char_t *name = is_scalar                                 ? event->data.scalar.anchor
                              : event->type == YAML_MAPPING_START_EVENT ? event->data.mapping_start.anchor
                                                                        : event->data.sequence_start.anchor;
    char *anchor = arena_string(reader->arena, (const char *)name);
    if (anchor)
        g_hash_table_insert(reader->anchors, anchor, NULL);
    if (!(is_scalar ? read_scalar(reader, span) : read_collection(reader, span, depth)))
        return NULL;
    if (anchor && !g_hash_table_lookup(reader->anchors, anchor))
        g_hash_table_insert(reader->anchors, anchor, span);
    return span;
}

static const YamlSpan *read_document(Reader *reader) {
    const yaml_event_t *event = &reader->event;
    const YamlSpan *root = NULL;
    while (next_event(reader)) {
        if (event->type == YAML_STREAM_END_EVENT) {
            size_t end = strlen(reader->text);
            return root
                       ? root
                       : arena_copy(reader->arena, &(YamlSpan){.start = end, .end = end, .text = ""}, sizeof(YamlSpan));
        }
        if (event->type < YAML_ALIAS_EVENT || (root && event->type == YAML_SCALAR_EVENT && !event->data.scalar.length))
            continue;
        if (root) {
            refuse(reader, event->start_mark, "a second document starts there");
            break;
        }
        if (!(root = read_span(reader, 0)))
            break;
    }
    return NULL;
}

const YamlSpan *spans_read(Arena *arena, const char *text, char **why) {
    if (!g_utf8_validate(text, -1, NULL)) {
        *why = g_strdup("the file's encoding is not UTF-8");
        return NULL;
    }
    g_autoptr(GHashTable) anchors = g_hash_table_new(g_str_hash, g_str_equal);
    Reader reader = {.arena = arena, .text = text, .anchors = anchors, .why = why};
    reader.cursor = text + (g_str_has_prefix(text, "\xEF\xBB\xBF") ? 3 : 0);
    yaml_parser_initialize(&reader.parser);
    yaml_parser_set_encoding(&reader.parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)reader.cursor, strlen(reader.cursor));
    const YamlSpan *root = read_document(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return root;
}

uint32_t span_place(const YamlSpan *collection, const char *key) {
    guint64 place = 0;
    if (collection->kind == SPAN_LIST)
        return g_ascii_string_to_unsigned(key, 10, 0, collection->count, &place, NULL) ? (uint32_t)place
                                                                                       : collection->count;
    while (place < collection->count && strcmp(collection->keys[place]->text, key) != 0)
        place++;
    return (uint32_t)place;
}

json_t *span_meaning(const YamlSpan *span) {
    if (span->kind == SPAN_ALIAS)
        return span_meaning(span->target);
    if (span->kind == SPAN_SCALAR)
        return node_is_null(&(Node){.text = span->text, .quoted = span->style}) ? json_null() : json_string(span->text);
    json_t *whole = span->kind == SPAN_MAP ? json_object() : json_array(), *merged = NULL;
    for (uint32_t i = 0; i < span->count; i++) {
        json_t *item = span_meaning(span->items[i]);
        if (span->kind == SPAN_LIST)
            json_array_append_new(whole, item);
        else if (!span->keys[i]->style && strcmp(span->keys[i]->text, "<<") == 0)
            merged = item;
        else
            json_object_set_new(whole, span->keys[i]->text, item);
    }
    json_object_update_missing(whole, merged);
    for (size_t i = 0; i < json_array_size(merged); i++)
        json_object_update_missing(whole, json_array_get(merged, i));
    json_decref(merged);
    return whole;
}

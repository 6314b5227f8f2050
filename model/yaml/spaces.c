/* Finds the no-break and other odd spaces that text pasted from a page or a word processor brings. YAML takes them for
 * letters, so it would fail further on, or read another structure. */
#include "model/yaml/spaces.h"

#include <string.h>
#include <yaml.h>

enum { ZERO_WIDTH_SPACE = 0x200B };

static bool is_odd_space(gunichar c) {
    return c > 0x7F && (g_unichar_type(c) == G_UNICODE_SPACE_SEPARATOR || c == ZERO_WIDTH_SPACE);
}

/* The text as it looks, with as many characters. NULL if it has no odd space. */
static GString *with_plain_spaces(const char *text) {
    GString *plain = NULL;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        bool is_odd = *at & 0x80 && is_odd_space(g_utf8_get_char(at));
        if (is_odd && !plain)
            plain = g_string_new_len(text, at - text);
        if (plain)
            g_string_append_unichar(plain, is_odd ? ' ' : g_utf8_get_char(at));
    }
    return plain;
}

typedef struct {
    const char *at;
    size_t index; /* of that character, as libyaml counts */
    bool in_indent, in_comment;
    bool in_free_text; /* since the value of an `about` began on this line or above, with no token after it */
} Walk;

/* Goes on to character `end`, or stops at an odd space that lays the text out. */
static bool finds_odd_space(Walk *walk, size_t end, bool in_scalar) {
    for (; walk->index < end && *walk->at; walk->index++, walk->at = g_utf8_next_char(walk->at)) {
        gunichar c = g_utf8_get_char(walk->at);
        bool is_layout = in_scalar ? walk->in_indent && !walk->in_free_text : walk->in_indent || !walk->in_free_text;
        if (is_odd_space(c) && is_layout && !walk->in_comment)
            return true;
        walk->in_comment = c != '\n' && (walk->in_comment || (c == '#' && !in_scalar));
        walk->in_indent = c == '\n' || (walk->in_indent && (c == ' ' || is_odd_space(c)));
    }
    return false;
}

const char *node_find_odd_space(const char *text) {
    g_autoptr(GString) plain = with_plain_spaces(text);
    if (!plain)
        return NULL;
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)plain->str, plain->len);
    Walk walk = {text, .in_indent = true};
    bool found = false, after_about = false;
    /* The scanner is quadratic in nesting, which the parser refuses anyway. */
    for (yaml_token_t token; !found && parser.flow_level <= NODE_MOST_DEPTH && !parser.stream_end_produced &&
                             yaml_parser_scan(&parser, &token);) {
        bool is_scalar = token.type == YAML_SCALAR_TOKEN;
        found = finds_odd_space(&walk, token.start_mark.index, false);
        if (token.end_mark.index > token.start_mark.index)
            walk.in_free_text = is_scalar && after_about;
        found = found || finds_odd_space(&walk, token.end_mark.index, is_scalar);
        if (token.type != YAML_VALUE_TOKEN)
            after_about = is_scalar && strcmp((const char *)token.data.scalar.value, "about") == 0;
        yaml_token_delete(&token);
    }
    yaml_parser_delete(&parser);
    return found ? walk.at : NULL;
}

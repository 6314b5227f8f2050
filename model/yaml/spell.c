#include "model/yaml/spell.h"

#include <string.h>

#include "kernel/value.h"
#include "model/yaml/node.h"

enum { LINE_WIDTH = 120, MOST_INLINE_DEPTH = 2 };

static bool needs_escape(gunichar c) { return c != ' ' && (!g_unichar_isprint(c) || g_unichar_isspace(c)); }

static bool has_escapes(const char *text) {
    for (; *text; text = g_utf8_next_char(text))
        if (needs_escape(g_utf8_get_char(text)))
            return true;
    return false;
}

static bool can_be_plain(const char *text, bool in_brackets) {
    if (node_is_null(&(Node){.text = text}) || strcmp(text, "<<") == 0 || g_str_has_prefix(text, "---") ||
        g_str_has_prefix(text, "..."))
        return false;
    return !strchr(" ?:,[]{}#&*!|>'\"%@`", *text) && !(*text == '-' && (!text[1] || text[1] == ' ')) &&
           !strchr(" :", text[strlen(text) - 1]) && !strstr(text, ": ") && !strstr(text, " #") &&
           !(in_brackets && strpbrk(text, ",[]{}?"));
}

void spell_text(GString *out, const char *text, char quote, bool in_brackets) {
    bool escapes = has_escapes(text);
    if (!escapes && quote != '"' && quote != '\'' && can_be_plain(text, in_brackets)) {
        g_string_append(out, text);
        return;
    }
    quote = quote == '\'' && !escapes ? '\'' : '"';
    g_string_append_c(out, quote);
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);
        if (c == '\n')
            g_string_append(out, "\\n");
        else if (needs_escape(c))
            g_string_append_printf(out, c > 0xFFFF ? "\\U%08X" : "\\u%04X", c);
        else if (c == (gunichar)quote || (c == '\\' && quote == '"'))
            g_string_append_printf(out, "%c%c", quote == '"' ? '\\' : '\'', (char)c);
        else
            g_string_append_unichar(out, c);
    }
    g_string_append_c(out, quote);
}

void spell_inline(GString *out, json_t *value, bool in_brackets) {
    const char *key = NULL, *comma = "";
    json_t *item = NULL;
    if (json_is_object(value)) {
        g_string_append_c(out, '{');
        json_object_foreach(value, key, item) {
            spell_text(g_string_append(out, comma), key, 0, true);
            spell_inline(g_string_append(out, ": "), item, true);
            comma = ", ";
        }
        g_string_append_c(out, '}');
    } else if (json_is_array(value)) {
        g_string_append_c(out, '[');
        for (size_t i = 0; i < json_array_size(value); i++)
            spell_inline(g_string_append(out, i ? ", " : ""), json_array_get(value, i), true);
        g_string_append_c(out, ']');
    } else if (json_is_string(value)) {
        spell_text(out, json_string_value(value), 0, in_brackets);
    } else {
        g_string_append(out, "null");
    }
}

/* How many maps lie in one another. */
static size_t depth_of(json_t *value) {
    const char *key = NULL;
    json_t *item = NULL;
    size_t deepest = 0, depth = 0;
    json_object_foreach(value, key, item) {
        depth = depth_of(item);
        deepest = MAX(deepest, depth);
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        depth = depth_of(json_array_get(value, i));
        deepest = MAX(deepest, depth);
    }
    return deepest + json_is_object(value);
}

void spell_after_key(GString *out, json_t *value, size_t column, size_t key_width, size_t blocks, BlockStyle style) {
    g_autoptr(GString) line = g_string_new(" ");
    spell_inline(line, value, false);
    bool fits = column + key_width + (size_t)g_utf8_strlen(line->str, -1) < LINE_WIDTH &&
                depth_of(value) <= MOST_INLINE_DEPTH && !(blocks && json_is_object(value));
    if (fits || json_object_size(value) + json_array_size(value) == 0) {
        g_string_append(out, line->str);
        return;
    }
    const char *key = NULL;
    json_t *item = NULL;
    column += style.indent;
    json_object_foreach(value, key, item) {
        g_string_append_printf(out, "%s%*s", style.newline, (int)column, "");
        spell_entry(out, key, item, column, blocks ? blocks - 1 : 0, style);
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        g_string_append_printf(out, "%s%*s- ", style.newline, (int)column, "");
        spell_inline(out, json_array_get(value, i), false);
    }
}

void spell_entry(GString *out, const char *key, json_t *value, size_t column, size_t blocks, BlockStyle style) {
    spell_text(out, key, 0, false);
    spell_after_key(g_string_append_c(out, ':'), value, column, (size_t)g_utf8_strlen(key, -1), blocks, style);
}

json_t *spell_as_strings(json_t *value) {
    char number[VALUE_TEXT_SIZE];
    if (json_is_integer(value))
        return json_sprintf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_real(value))
        return json_string(value_format_number(json_real_value(value), number));
    if (json_is_boolean(value))
        return json_string(json_is_true(value) ? "true" : "false");
    if (!json_is_object(value) && !json_is_array(value))
        return json_incref(value);
    json_t *copy = json_is_object(value) ? json_object() : json_array(), *item = NULL;
    const char *key = NULL;
    json_object_foreach(value, key, item) { json_object_set_new(copy, key, spell_as_strings(item)); }
    for (size_t i = 0; i < json_array_size(value); i++)
        json_array_append_new(copy, spell_as_strings(json_array_get(value, i)));
    return copy;
}

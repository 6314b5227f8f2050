#include "model/yaml/entries.h"

#include <string.h>

#include "model/yaml/spell.h"

void entries_put(GString *text, size_t start, size_t end, const char *bytes) {
    g_string_erase(text, (gssize)start, (gssize)(MAX(start, end) - start));
    g_string_insert(text, (gssize)start, bytes);
}

static size_t line_start(const GString *text, size_t at) {
    size_t first = g_str_has_prefix(text->str, "\xEF\xBB\xBF") ? 3 : 0;
    while (at > first && !strchr("\r\n", text->str[at - 1]))
        at--;
    return at;
}

static size_t line_end(const GString *text, size_t at) { return at + strcspn(text->str + at, "\r\n"); }

static size_t next_line(const GString *text, size_t at) {
    at = line_end(text, at);
    return at + (text->str[at] != 0) + g_str_has_prefix(text->str + at, "\r\n");
}

static size_t column_of(const GString *text, size_t at) { return at - line_start(text, at); }
static size_t past_blanks(const GString *text, size_t at) { return at + strspn(text->str + at, " \t"); }
static bool begins_line(const GString *text, size_t at) { return past_blanks(text, line_start(text, at)) == at; }
static bool ends_line(const GString *text, size_t at) { return strchr("#\r\n", text->str[past_blanks(text, at)]); }

/* Past blanks, line ends and comments. */
static size_t next_token(const GString *text, size_t at) {
    while (at < text->len && ends_line(text, at))
        at = next_line(text, at);
    return past_blanks(text, at);
}

static BlockStyle style_of(const GString *text, const YamlSpan *root) {
    const char *end = text->str + line_end(text, 0);
    BlockStyle style = {*end != '\r' ? "\n" : end[1] == '\n' ? "\r\n" : "\r", 2};
    for (uint32_t i = root->count; root->keys && i-- > 0;)
        if (root->items[i]->keys && !root->items[i]->style && root->items[i]->keys[0]->column > root->keys[i]->column)
            style.indent = root->items[i]->keys[0]->column - root->keys[i]->column;
    return style;
}

/* At its key, or at the dash of an item in a block. */
static size_t entry_start(const GString *text, const YamlSpan *collection, uint32_t place) {
    if (collection->keys || collection->style)
        return (collection->keys ? collection->keys : collection->items)[place]->start;
    size_t at = place ? collection->items[place - 1]->end : collection->start;
    return next_token(text, !place && text->str[at] == '&' ? at + strcspn(text->str + at, " \t\r\n") : at);
}

/* Past the colon, or at the end of a key that has none. */
static size_t past_key(const GString *text, const YamlSpan *key) {
    size_t colon = next_token(text, key->end);
    return text->str[colon] == ':' ? colon + 1 : key->end;
}

static size_t entry_end(const GString *text, const YamlSpan *collection, uint32_t place) {
    const YamlSpan *item = collection->items[place];
    return collection->keys && item->start == item->end ? past_key(text, collection->keys[place]) : item->end;
}

/* A comment after the key stays on the key's line. */
static void replace_in_block(GString *text, const YamlSpan *key, const YamlSpan *old, const char *value) {
    size_t colon = past_key(text, key);
    bool is_beside = old->start <= line_end(text, colon), takes_lines = *value != ' ';
    if (is_beside && !takes_lines && old->end > old->start) {
        entries_put(text, old->start, old->end, value + 1);
        return;
    }
    if (is_beside)
        entries_put(text, colon, old->end, "");
    else
        entries_put(text, line_end(text, colon), line_end(text, old->end), "");
    size_t at = takes_lines ? line_end(text, colon) : colon;
    entries_put(text, at, at, value);
}

void entries_replace(GString *text, const YamlSpan *root, const YamlSpan *collection, uint32_t place, json_t *value,
                     size_t blocks) {
    const YamlSpan *old = collection->items[place], *key = collection->keys ? collection->keys[place] : NULL;
    g_autoptr(GString) out = g_string_new(" ");
    if (json_is_string(value))
        spell_text(out, json_string_value(value), old->style, collection->style);
    else if (collection->style || !key || (old->count && old->style))
        spell_inline(out, value, collection->style);
    else
        spell_after_key(g_string_truncate(out, 0), value, column_of(text, key->start), key->end - key->start, blocks,
                        style_of(text, root));
    if (key && !collection->style)
        replace_in_block(text, key, old, out->str);
    else if (key && old->start == old->end)
        entries_put(text, key->end, past_key(text, key), g_string_prepend_c(out, ':')->str);
    else
        entries_put(text, old->start, old->end, out->str + (old->end > old->start));
}

static void insert_in_brackets(GString *text, BlockStyle style, const YamlSpan *collection, uint32_t place,
                               GString *entry) {
    if (!collection->count) {
        entries_put(text, collection->end - 1, collection->end - 1, entry->str);
        return;
    }
    size_t start = entry_start(text, collection, place), end = entry_end(text, collection, place);
    bool has_comma = text->str[past_blanks(text, end)] == ',';
    if (has_comma && begins_line(text, start) && ends_line(text, past_blanks(text, end) + 1)) {
        g_autofree char *line = g_strdup_printf("%s%*s%s,", style.newline, (int)column_of(text, start), "", entry->str);
        entries_put(text, line_end(text, end), line_end(text, end), line);
    } else {
        entries_put(text, end, end, g_string_prepend(entry, text->str[end - 1] == ':' ? " , " : ", ")->str);
    }
}

void entries_insert(GString *text, const YamlSpan *root, const YamlSpan *collection, uint32_t place, const char *key,
                    json_t *value, size_t blocks) {
    BlockStyle style = style_of(text, root);
    g_autoptr(GString) entry = g_string_new(NULL);
    if (!collection) {
        spell_entry(entry, key, value, 0, blocks, style);
        g_string_append_printf(text, "%s%s%s", column_of(text, text->len) ? style.newline : "", entry->str,
                               style.newline);
    } else if (collection->style) {
        if (key) {
            spell_text(entry, key, 0, true);
            g_string_append(entry, ": ");
        }
        spell_inline(entry, value, true);
        insert_in_brackets(text, style, collection, place, entry);
    } else {
        size_t column = column_of(text, entry_start(text, collection, place));
        g_string_printf(entry, "%s%*s", style.newline, (int)column, "");
        if (key)
            spell_entry(entry, key, value, column, blocks, style);
        else
            spell_inline(g_string_append(entry, "- "), value, false);
        size_t at = line_end(text, entry_end(text, collection, place));
        entries_put(text, at, at, entry->str);
    }
}

static void remove_in_brackets(GString *text, const YamlSpan *collection, uint32_t place, size_t start, size_t end) {
    size_t comma = next_token(text, end);
    bool has_comma = text->str[comma] == ',';
    if (has_comma && comma > line_end(text, end))
        entries_put(text, comma, comma + 1, "");
    else if (has_comma)
        end = comma + 1;
    if (begins_line(text, start) && ends_line(text, end)) {
        entries_put(text, line_start(text, start), next_line(text, end), "");
        return;
    }
    size_t before = place ? entry_end(text, collection, place - 1) : 0;
    if (place && !has_comma && before + strspn(text->str + before, ", \t\r\n") == start && text->str[before - 1] != ':')
        start = before;
    else if (has_comma && !ends_line(text, end))
        end = past_blanks(text, end);
    else if (has_comma && place && text->str[start - 1] == ' ')
        start--;
    entries_put(text, start, end, "");
}

void entries_remove(GString *text, const YamlSpan *collection, uint32_t place) {
    size_t start = entry_start(text, collection, place), end = entry_end(text, collection, place);
    if (collection->style)
        remove_in_brackets(text, collection, place, start, end);
    else if (begins_line(text, start))
        entries_put(text, line_start(text, start), next_line(text, end), "");
    else /* it shares its line with the dash of an outer list */
        entries_put(text, start, past_blanks(text, next_line(text, end)), "");
}

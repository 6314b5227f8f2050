#include "base/excerpt.h"

#include <stdbool.h>
#include <string.h>

#include "base/secrets.h"

enum { LONGEST_TEXT = 4000, LONGEST_LINE = 140, REPLACEMENT = 0xFFFD };

/* Reads a character, or a stray byte, as what may be shown of it. */
static gunichar next_shown(const char **at) {
    gunichar letter = g_utf8_get_char_validated(*at, -1);
    if (!g_unichar_validate(letter) || !letter) {
        ++*at;
        return REPLACEMENT;
    }
    *at = g_utf8_next_char(*at);
    if (letter == '\t')
        return ' ';
    return letter == '\n' || g_unichar_isprint(letter) ? letter : REPLACEMENT;
}

void excerpt_append_text(GString *out, const char *text) {
    g_autofree char *stripped = secrets_strip(text);
    const char *at = stripped;
    while (*at && at - stripped < LONGEST_TEXT)
        g_string_append_unichar(out, next_shown(&at));
    if (*at)
        g_string_append(out, "...");
}

/* Lines end with LF or CRLF; in a file with no LF, with CR. */
static GString *find_line(GBytes *file, uint32_t number) {
    size_t size = 0;
    const char *at = g_bytes_get_data(file, &size);
    if (!size || !number)
        return NULL;
    const char *end = at + size;
    char newline = memchr(at, '\n', size) ? '\n' : '\r';
    if (size >= 3 && memcmp(at, "\xEF\xBB\xBF", 3) == 0)
        at += 3;
    const char *line_end = memchr(at, newline, (size_t)(end - at));
    for (; number > 1 && line_end; number--) {
        at = line_end + 1;
        line_end = memchr(at, newline, (size_t)(end - at));
    }
    if (number > 1 || at == end)
        return NULL;
    if (!line_end)
        line_end = end;
    return g_string_new_len(at, line_end - at - (line_end > at && line_end[-1] == '\r'));
}

static const char *skip_characters(const char *at, const char *end, size_t count) {
    for (; count && at < end; count--)
        next_shown(&at);
    return at;
}

static size_t count_characters(const char *at, const char *end) {
    size_t count = 0;
    for (; at < end; count++)
        next_shown(&at);
    return count;
}

/* Appends the part of the line around the byte `marked`, and gives the width on a terminal of what precedes that. */
static int append_around(GString *out, const GString *line, const char *marked) {
    const char *end = line->str + line->len;
    size_t before = count_characters(line->str, marked);
    bool cut = before > LONGEST_LINE * 3 / 4 && count_characters(line->str, end) > LONGEST_LINE;
    const char *at = skip_characters(line->str, end, cut ? before - LONGEST_LINE / 2 : 0);
    int width = cut ? (int)strlen("...") : 0;
    g_string_append(out, cut ? "..." : "");
    for (int count = 0; at < end && count < LONGEST_LINE; count++) {
        bool precedes = at < marked;
        gunichar letter = next_shown(&at);
        g_string_append_unichar(out, letter);
        if (precedes && !g_unichar_iszerowidth(letter))
            width += g_unichar_iswide(letter) ? 2 : 1;
    }
    g_string_append(out, at < end ? "...\n" : "\n");
    return width;
}

void excerpt_append_line(GString *out, GBytes *file, Location where) {
    g_autoptr(GString) line = find_line(file, where.line);
    if (!line)
        return;
    size_t offset = (size_t)(skip_characters(line->str, line->str + line->len, MAX(where.column, 1) - 1) - line->str);
    g_autoptr(GString) stripped = secrets_strip_bytes(line->str, line->len, &offset);
    size_t start = out->len;
    g_string_append_printf(out, "%5u ", where.line);
    int margin = (int)(out->len - start);
    int width = append_around(g_string_append(out, "| "), stripped, stripped->str + offset);
    if (where.column)
        g_string_append_printf(out, "%*s| %*s^\n", margin, "", width, "");
}

Location excerpt_locate(const char *path, const char *text, const char *byte) {
    Location where = {path, 1, 1};
    const char *line = text;
    for (const char *at = text; at < byte; at++) {
        if (*at == '\n') {
            where.line++;
            line = at + 1;
        }
    }
    where.column += (uint32_t)g_utf8_strlen(line, byte - line);
    return where;
}

bool excerpt_is_database(const char *bytes) { return g_strcmp0(bytes, "SQLite format 3") == 0; }

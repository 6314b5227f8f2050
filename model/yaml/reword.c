/* Changes words inside scalars, each where it stands, so that a formula of several lines keeps them. */
#include <stdlib.h>
#include <string.h>

#include "model/yaml/entries.h"
#include "model/yaml/spell.h"
#include "model/yaml/splice.h"

typedef struct {
    const char *source;
    const Rewording *next, *end; /* in the order of the text */
    Arena *arena;
    GString *result;
    size_t copied;   /* of the source */
    bool is_unsound; /* words overlap, or cut a character in two */
} Pass;

static int compare_rewordings(const void *a, const void *b) {
    const Rewording *left = a, *right = b;
    int64_t order = left->line != right->line       ? (int64_t)left->line - right->line
                    : left->column != right->column ? (int64_t)left->column - right->column
                                                    : (int64_t)left->offset - (int64_t)right->offset;
    return (order > 0) - (order < 0);
}

/* Where the scalar's text begins: past an anchor, and past a quote or the heading of a block. */
static size_t body_of(const char *source, const YamlSpan *span) {
    size_t at = span->start;
    if (source[at] == '&') {
        at += strcspn(source + at, " \t\r\n");
        at += strspn(source + at, " \t\r\n");
    }
    return at + (span->style == '|' || span->style == '>' ? strcspn(source + at, "\r\n") : span->style != 0);
}

/* Quotes and folding only add to the text or change its blanks, so its other bytes are found in order. */
static size_t find_byte(const char *source, const YamlSpan *span, size_t offset) {
    size_t at = body_of(source, span);
    for (size_t i = 0; at < span->end; i++) {
        if (g_ascii_isspace(span->text[i]) && i < offset)
            continue;
        while (at < span->end && source[at] != span->text[i])
            at++;
        if (i == offset)
            break;
        at++;
    }
    return at;
}

static bool is_word(const char *text, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (!g_ascii_isalnum(text[i]) && !strchr("_.", text[i]) && !(text[i] & 0x80))
            return false;
    return length > 0;
}

static void put(Pass *pass, size_t start, size_t end, const char *bytes) {
    pass->is_unsound |= start < pass->copied;
    g_string_append_len(pass->result, pass->source + pass->copied, (gssize)(MAX(start, pass->copied) - pass->copied));
    g_string_append(pass->result, bytes);
    pass->copied = end;
}

/* Words go in where they stand. Anything else may need other quotes, so the scalar is then written afresh. */
static void reword_scalar(Pass *pass, YamlSpan *span, bool in_brackets) {
    const Rewording *first = pass->next;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GPtrArray) distinct = g_ptr_array_new();
    size_t taken = 0, length = strlen(span->text);
    bool in_place = span->style != '"' || !memchr(pass->source + span->start, '\\', span->end - span->start);
    for (; pass->next < pass->end && pass->next->line == span->line && pass->next->column == span->column;
         pass->next++) {
        const Rewording *it = pass->next;
        if (it > first && it[-1].offset == it->offset && it[-1].length == it->length && !strcmp(it[-1].text, it->text))
            continue;
        if ((pass->is_unsound |= it->offset < taken || it->offset > length || it->length > length - it->offset))
            return;
        g_string_append(g_string_append_len(text, span->text + taken, (gssize)(it->offset - taken)), it->text);
        taken = it->offset + it->length;
        in_place &= is_word(it->text, strlen(it->text)) && is_word(span->text + it->offset, it->length);
        g_ptr_array_add(distinct, (Rewording *)it);
    }
    if (!distinct->len)
        return;
    g_string_append(text, span->text + taken);
    if ((pass->is_unsound |= !g_utf8_validate(text->str, -1, NULL)))
        return;
    for (guint i = 0; in_place && i < distinct->len; i++) {
        const Rewording *it = distinct->pdata[i];
        size_t at = find_byte(pass->source, span, it->offset);
        put(pass, at, MIN(at + it->length, span->end), it->text);
    }
    if (!in_place) {
        g_autoptr(GString) spelt = g_string_new(NULL);
        spell_text(spelt, text->str, span->style, in_brackets);
        put(pass, span->start, span->end, spelt->str);
        span->style = strchr("\"'", *spelt->str) ? *spelt->str : 0;
    }
    span->text = arena_string(pass->arena, text->str);
}

/* Leaves the spans with the texts that the result must have. */
static void reword_all(Pass *pass, const YamlSpan *span, bool in_brackets) {
    if (span->kind == SPAN_SCALAR && span->end > span->start)
        reword_scalar(pass, (YamlSpan *)span, in_brackets);
    if (span->kind == SPAN_ALIAS)
        ((YamlSpan *)span)->text = span->target->text;
    for (uint32_t i = 0; i < span->count; i++) {
        if (span->keys)
            reword_all(pass, span->keys[i], span->style);
        reword_all(pass, span->items[i], span->style);
    }
}

bool splice_reword(GString *text, const Rewording *rewordings, size_t count, char **why) {
    if (!count)
        return true;
    g_autofree Rewording *sorted = g_memdup2(rewordings, count * sizeof *rewordings);
    qsort(sorted, count, sizeof *sorted, compare_rewordings);
    g_autoptr(GString) result = g_string_new(NULL);
    Pass pass = {text->str, sorted, sorted + count, arena_new(), result, 0, false};
    const YamlSpan *root = spans_read(pass.arena, text->str, why);
    bool sound = root != NULL;
    if (root) {
        reword_all(&pass, root, false);
        g_string_append(result, text->str + pass.copied);
        json_auto_t *expected = span_meaning(root);
        json_auto_t *meaning = splice_get(result->str, (const char *const[]){NULL});
        sound = !pass.is_unsound && pass.next == pass.end && json_equal(expected, meaning);
    }
    if (sound)
        g_string_assign(text, result->str);
    else if (root)
        *why = g_strdup_printf("the words from line %u on cannot be changed safely; change them in the text",
                               (pass.next < pass.end ? pass.next : sorted)->line);
    arena_free(pass.arena);
    return sound;
}

#include "expert/form.h"

#include <string.h>

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const char *at;
    Location where;
} Reader;

static void advance(Reader *reader) {
    if (*reader->at == '\n') {
        reader->where.line++;
        reader->where.column = 1;
    } else {
        reader->where.column++;
    }
    reader->at = g_utf8_next_char(reader->at);
}

static void skip_blanks(Reader *reader) {
    for (bool comment = false; *reader->at; advance(reader)) {
        comment = *reader->at == ';' || (comment && *reader->at != '\n');
        if (!comment && !g_ascii_isspace(*reader->at))
            return;
    }
}

static bool read_string(Reader *reader, Form *form) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (advance(reader); *reader->at != '"'; advance(reader)) {
        if (*reader->at == '\\')
            advance(reader);
        if (!*reader->at)
            return diagnostics_error(reader->diagnostics, form->where, "this text has no closing quote");
        g_string_append_unichar(text, g_utf8_get_char(reader->at));
    }
    advance(reader);
    form->kind = FORM_STRING;
    form->text = arena_text(reader->arena, text->str, text->len);
    return true;
}

static FormKind classify(const char *word, double *number) {
    if (word[0] == '?')
        return FORM_VARIABLE;
    if (g_str_has_prefix(word, "$?"))
        return FORM_SEQUENCE;
    char *end = NULL;
    *number = g_ascii_strtod(word, &end);
    if (*end || word[strspn(word, "0123456789+-.eE")])
        return FORM_SYMBOL;
    return strpbrk(word, ".eE") ? FORM_FLOAT : FORM_INTEGER;
}

/* What a word processor puts in place of a space or a quote, and CLIPS would take for part of a word. */
static bool is_stray(gunichar c) {
    GUnicodeType type = g_unichar_type(c);
    return g_unichar_isspace(c) || type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
           type == G_UNICODE_INITIAL_PUNCTUATION || type == G_UNICODE_FINAL_PUNCTUATION;
}

static bool read_word(Reader *reader, Form *form) {
    bool connective = strchr("&|~", *reader->at) != NULL;
    do {
        gunichar c = g_utf8_get_char(reader->at);
        if (is_stray(c))
            return diagnostics_error(reader->diagnostics, reader->where,
                                     "the character U+%04X cannot stand here; type a plain space or a straight quote",
                                     c);
        advance(reader);
    } while (!connective && !g_ascii_isspace(*reader->at) && !strchr("\"()&|~<;", *reader->at));
    form->text = arena_text(reader->arena, form->source, reader->at - form->source);
    form->kind = connective ? FORM_CONNECTIVE : classify(form->text, &form->number);
    return true;
}

static const Form *read_form(Reader *reader, const Form *parent, int depth);

/* A construct inside another means that a bracket is missing before it. */
static bool at_construct(const Reader *reader) {
    return g_str_has_prefix(reader->at, "(defrule ") || g_str_has_prefix(reader->at, "(deffunction ");
}

/* CLIPS would read the length `30 d` as two words, so the reader's own copy of the text is changed to `30d `. */
static void close_up_length(const Reader *reader, const GPtrArray *items) {
    if (items->len != 2 || !(form_is_symbol(items->pdata[0], "during") || form_is_symbol(items->pdata[0], "moment")))
        return;
    char *gap = (char *)reader->at + strspn(reader->at, G_CSET_DIGITS ".");
    size_t spaces = strspn(gap, " "), letters = strspn(gap + spaces, G_CSET_a_2_z);
    if (gap > reader->at) {
        memmove(gap, gap + spaces, letters);
        memset(gap + letters, ' ', spaces);
    }
}

/* Reads up to the closing bracket, or at depth 0 to the end of the text. */
static bool read_items(Reader *reader, Form *list, int depth) {
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    for (skip_blanks(reader); *reader->at && *reader->at != ')'; skip_blanks(reader)) {
        if (depth > 0 && at_construct(reader))
            break;
        close_up_length(reader, items);
        const Form *item = read_form(reader, list, depth);
        if (!item)
            return false;
        g_ptr_array_add(items, (gpointer)item);
    }
    if (depth > 0 && *reader->at != ')')
        return diagnostics_error(reader->diagnostics, list->where, "this bracket is never closed");
    if (depth == 0 && *reader->at)
        return diagnostics_error(reader->diagnostics, reader->where, "this bracket closes nothing");
    list->count = items->len;
    list->items = items->len ? arena_copy(reader->arena, items->pdata, items->len * sizeof(Form *)) : NULL;
    return true;
}

static bool read_list(Reader *reader, Form *list, int depth) {
    if (depth > FORM_MOST_DEPTH)
        return diagnostics_error(reader->diagnostics, list->where, "brackets are nested more than %d deep",
                                 FORM_MOST_DEPTH);
    advance(reader);
    if (!read_items(reader, list, depth))
        return false;
    advance(reader);
    return true;
}

static const Form *read_form(Reader *reader, const Form *parent, int depth) {
    Form *form = ARENA_NEW(reader->arena, Form, 1);
    *form = (Form){.kind = FORM_LIST, .parent = parent, .text = "", .source = reader->at, .where = reader->where};
    bool read = *reader->at == '('   ? read_list(reader, form, depth + 1)
                : *reader->at == '"' ? read_string(reader, form)
                                     : read_word(reader, form);
    form->length = reader->at - form->source;
    return read ? form : NULL;
}

/* A copy with no byte order mark, and with line feeds for the line ends of other systems. */
static char *copy_plain(Arena *arena, const char *text, size_t *length) {
    char *copy = arena_alloc(arena, *length + 1), *to = copy;
    const char *end = text + *length;
    if (*length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0)
        text += 3;
    for (; text < end; text++)
        if (*text != '\r')
            *to++ = *text;
        else if (text + 1 == end || text[1] != '\n')
            *to++ = '\n';
    *length = to - copy;
    return copy;
}

const Form *form_read_all(Arena *arena, Diagnostics *diagnostics, const char *text, size_t length, Location start) {
    Reader reader = {arena, diagnostics, copy_plain(arena, text, &length), start};
    const char *stray = NULL;
    if (!g_utf8_validate_len(reader.at, length, &stray)) {
        while (reader.at < stray)
            advance(&reader);
        diagnostics_error(diagnostics, reader.where, "this is not UTF-8 text; save the file as UTF-8");
        return NULL;
    }
    Form *all = ARENA_NEW(arena, Form, 1);
    *all = (Form){.kind = FORM_LIST, .text = "", .source = reader.at, .length = length, .where = start};
    return read_items(&reader, all, 0) ? all : NULL;
}

const char *form_head(const Form *form) {
    return form->count > 0 && form->items[0]->kind == FORM_SYMBOL ? form->items[0]->text : "";
}

bool form_is_symbol(const Form *form, const char *text) {
    return form->kind == FORM_SYMBOL && g_str_equal(form->text, text);
}

bool form_is_number(const Form *form) { return form->kind == FORM_INTEGER || form->kind == FORM_FLOAT; }

bool form_is_text(const Form *form) { return form->kind == FORM_SYMBOL || form->kind == FORM_STRING; }

bool form_is_literal(const Form *form) { return form_is_number(form) || form_is_text(form); }

bool form_starts_with(const Form *form, const char *const *words) { return g_strv_contains(words, form_head(form)); }

bool form_same_value(const Form *a, const Form *b) {
    if (form_is_number(a) || form_is_number(b))
        return form_is_number(a) && form_is_number(b) && a->number == b->number;
    return g_str_equal(a->text, b->text) && (a->kind == b->kind || !g_str_equal(a->text, "nil"));
}

bool form_is_shipped(const Form *form) { return g_str_has_prefix(form->where.file, "situ:"); }

#include "base/diagnostics.h"

#include <string.h>

#include "base/arena.h"
#include "base/excerpt.h"
#include "base/words.h"

/* Of each severity. The rest are only counted. */
enum { MOST_KEPT = 50, MOST_LISTED = 10 };

enum { SEVERITY_COUNT = SITU_NOTE + 1 };

static const struct {
    const char *name, *colour;
} severities[] = {{"error", "\033[1;31m"}, {"warning", "\033[1;35m"}, {"note", "\033[1;36m"}};

typedef struct {
    situ_severity severity;
    Location where;
    const char *format;
    const char *text, *suggestion, *hints;
    size_t repeats;
    size_t file_rank; /* files are shown in the order of their first messages */
} Message;

struct Diagnostics {
    const Archive *archive;
    GHashTable *texts; /* GBytes to quote from, by path */
    Arena *arena;
    Message messages[SEVERITY_COUNT * MOST_KEPT];
    size_t message_count;
    Message *last; /* NULL if it was not kept */
    size_t total[SEVERITY_COUNT], kept[SEVERITY_COUNT], dropped[SEVERITY_COUNT];
};

Diagnostics *diagnostics_new(const Archive *archive) {
    Diagnostics *diagnostics = g_new0(Diagnostics, 1);
    diagnostics->archive = archive;
    diagnostics->arena = arena_new();
    diagnostics->texts = arena_own(
        diagnostics->arena, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref),
        (GDestroyNotify)g_hash_table_unref);
    return diagnostics;
}

void diagnostics_free(Diagnostics *diagnostics) {
    if (diagnostics)
        arena_free(diagnostics->arena);
    g_free(diagnostics);
}

void diagnostics_quote_from(Diagnostics *diagnostics, const char *path, GBytes *text) {
    g_hash_table_insert(diagnostics->texts, g_strdup(path), g_bytes_ref(text));
}

static const char *keep_text(Diagnostics *diagnostics, const char *text) {
    g_autoptr(GString) safe = g_string_new("");
    excerpt_append_text(safe, text);
    return arena_text(diagnostics->arena, safe->str, safe->len);
}

static Message *find_repeat(Diagnostics *diagnostics, situ_severity severity, Location where, const char *format) {
    for (size_t i = 0; i < diagnostics->message_count; i++) {
        Message *message = &diagnostics->messages[i];
        if (message->where.line == where.line && message->where.column == where.column &&
            message->severity == severity && g_strcmp0(message->where.file, where.file) == 0 &&
            g_str_equal(message->format, format))
            return message;
    }
    return NULL;
}

static void keep_message(Diagnostics *diagnostics, Message message) {
    while (message.file_rank < diagnostics->message_count &&
           g_strcmp0(diagnostics->messages[message.file_rank].where.file, message.where.file) != 0)
        message.file_rank++;
    if (message.where.file)
        message.where.file = arena_string(diagnostics->arena, message.where.file);
    message.format = arena_string(diagnostics->arena, message.format);
    message.text = keep_text(diagnostics, message.text);
    message.suggestion = message.hints = "";
    diagnostics->kept[message.severity]++;
    diagnostics->last = &diagnostics->messages[diagnostics->message_count++];
    *diagnostics->last = message;
}

G_GNUC_PRINTF(4, 0)
static void report(Diagnostics *diagnostics, situ_severity severity, Location where, const char *format,
                   va_list arguments) {
    diagnostics->total[severity]++;
    diagnostics->last = NULL;
    /* Without a line, one format may tell of different things, so the whole text decides what is a repeat. */
    g_autofree char *text = where.line ? NULL : g_strdup_vprintf(format, arguments);
    const char *identity = text ? text : format;
    Message *repeat = find_repeat(diagnostics, severity, where, identity);
    if (repeat) {
        repeat->repeats++;
    } else if (diagnostics->kept[severity] == MOST_KEPT) {
        diagnostics->dropped[severity]++;
    } else {
        if (!text)
            text = g_strdup_vprintf(format, arguments);
        keep_message(diagnostics, (Message){.severity = severity, .where = where, .format = identity, .text = text});
    }
}

bool diagnostics_error(Diagnostics *diagnostics, Location where, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(diagnostics, SITU_ERROR, where, format, arguments);
    va_end(arguments);
    return false;
}

bool diagnostics_listed_error(Diagnostics *diagnostics, Location where, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Message *first = find_repeat(diagnostics, SITU_ERROR, where, format);
    va_start(arguments, format);
    report(diagnostics, SITU_ERROR, where, format, arguments);
    va_end(arguments);
    if (first && first->repeats <= MOST_LISTED && !g_str_equal(first->text, text))
        first->hints = arena_printf(diagnostics->arena, "%s  also: %s\n", first->hints, keep_text(diagnostics, text));
    return false;
}

void diagnostics_warning(Diagnostics *diagnostics, Location where, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(diagnostics, SITU_WARNING, where, format, arguments);
    va_end(arguments);
}

void diagnostics_note(Diagnostics *diagnostics, Location where, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(diagnostics, SITU_NOTE, where, format, arguments);
    va_end(arguments);
}

bool diagnostics_wants_advice(const Diagnostics *diagnostics) { return diagnostics->last; }

void diagnostics_suggest(Diagnostics *diagnostics, const char *word, const char *const *candidates, size_t count) {
    Message *last = diagnostics->last;
    const char *nearest = last && !*last->suggestion ? words_nearest(word, candidates, count) : NULL;
    if (nearest)
        last->suggestion = arena_printf(diagnostics->arena, "; did you mean '%s'?", keep_text(diagnostics, nearest));
    if (nearest && words_alike(word, nearest))
        diagnostics_hint(diagnostics,
                         "they look alike, but one stores an accent apart from its letter: copy one over the other");
}

void diagnostics_hint(Diagnostics *diagnostics, const char *format, ...) {
    Message *last = diagnostics->last;
    if (!last)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *hint = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    last->hints = arena_printf(diagnostics->arena, "%s  hint: %s\n", last->hints, keep_text(diagnostics, hint));
}

size_t diagnostics_error_count(const Diagnostics *diagnostics) { return diagnostics->total[SITU_ERROR]; }
size_t diagnostics_warning_count(const Diagnostics *diagnostics) { return diagnostics->total[SITU_WARNING]; }

static int compare_places(const void *left, const void *right) {
    const Message *a = *(const Message *const *)left;
    const Message *b = *(const Message *const *)right;
    if (a->file_rank != b->file_rank)
        return a->file_rank < b->file_rank ? -1 : 1;
    if (a->where.line != b->where.line)
        return a->where.line < b->where.line ? -1 : 1;
    if (a->where.column != b->where.column)
        return a->where.column < b->where.column ? -1 : 1;
    return (a > b) - (a < b);
}

static void append_place(GString *out, Location where) {
    excerpt_append_text(out, where.file ? where.file : "situ");
    if (where.file && where.line)
        g_string_append_printf(out, ":%u", where.line);
    if (where.file && where.line && where.column)
        g_string_append_printf(out, ":%u", where.column);
}

static GBytes *text_of(const Diagnostics *diagnostics, const char *path) {
    GBytes *text = g_hash_table_lookup(diagnostics->texts, path);
    return text || !diagnostics->archive ? text : archive_peek(diagnostics->archive, path);
}

static void append_message(GString *out, const Diagnostics *diagnostics, const Message *message, bool colour) {
    g_string_append(out, colour ? "\033[1m" : "");
    append_place(out, message->where);
    g_string_append_printf(out, ": %s%s:%s %s%s", colour ? severities[message->severity].colour : "",
                           severities[message->severity].name, colour ? "\033[0m" : "", message->text,
                           message->suggestion);
    if (message->repeats)
        g_string_append_printf(out, " (and %zu more like it)", message->repeats);
    g_string_append_c(out, '\n');
    GBytes *file = message->where.file ? text_of(diagnostics, message->where.file) : NULL;
    if (file)
        excerpt_append_line(out, file, message->where);
    g_string_append(out, message->hints);
}

static void sort_messages(const Diagnostics *diagnostics, const Message **sorted) {
    for (size_t i = 0; i < diagnostics->message_count; i++)
        sorted[i] = &diagnostics->messages[i];
    qsort(sorted, diagnostics->message_count, sizeof(const Message *), compare_places);
}

static char *text_with_advice(const Message *message) {
    return g_strchomp(g_strconcat(message->text, message->suggestion, "\n", message->hints, NULL));
}

void diagnostics_visit(const Diagnostics *diagnostics, void (*each)(void *context, Diagnostic message), void *context) {
    const Message *sorted[G_N_ELEMENTS(diagnostics->messages)];
    sort_messages(diagnostics, sorted);
    for (size_t i = 0; i < diagnostics->message_count; i++) {
        g_autofree char *text = text_with_advice(sorted[i]);
        each(context, (Diagnostic){sorted[i]->severity, sorted[i]->where, text});
    }
}

char *diagnostics_render(const Diagnostics *diagnostics, bool colour) {
    const Message *sorted[G_N_ELEMENTS(diagnostics->messages)];
    sort_messages(diagnostics, sorted);
    GString *out = g_string_new("");
    for (size_t i = 0; i < diagnostics->message_count; i++)
        append_message(out, diagnostics, sorted[i], colour);
    for (size_t severity = 0; severity < SEVERITY_COUNT; severity++) {
        size_t dropped = diagnostics->dropped[severity];
        if (dropped)
            g_string_append_printf(out, "%zu more %s%s not shown\n", dropped, severities[severity].name,
                                   dropped == 1 ? " is" : "s are");
    }
    return g_string_free(out, FALSE);
}

char *diagnostics_first_error(const Diagnostics *diagnostics) {
    for (size_t i = 0; i < diagnostics->message_count; i++) {
        const Message *message = &diagnostics->messages[i];
        if (message->severity == SITU_ERROR)
            return text_with_advice(message);
    }
    return NULL;
}

void diagnostics_remove_seen(Diagnostics *diagnostics, GHashTable *seen) {
    size_t kept = 0;
    for (size_t i = 0; i < diagnostics->message_count; i++) {
        GString *text = g_string_new("");
        append_message(text, diagnostics, &diagnostics->messages[i], false);
        if (g_hash_table_add(seen, g_string_free(text, false)))
            diagnostics->messages[kept++] = diagnostics->messages[i];
    }
    diagnostics->message_count = kept;
    diagnostics->last = NULL;
    for (size_t severity = 0; severity < SEVERITY_COUNT; severity++)
        if (!g_hash_table_add(seen,
                              g_strdup_printf("%zu %s", diagnostics->dropped[severity], severities[severity].name)))
            diagnostics->dropped[severity] = 0;
}

/* Errors and warnings about the user's files, gathered so that several are reported at once. */
#ifndef BASE_DIAGNOSTICS_H
#define BASE_DIAGNOSTICS_H

#include <situ/situ.h>

#include "base/archive.h"
#include "kernel/value.h"

typedef struct Diagnostics Diagnostics;

/* Source lines are quoted from the archive, which must outlive this. */
Diagnostics *diagnostics_new(const Archive *archive);
void diagnostics_free(Diagnostics *diagnostics);
/* Has the lines of `path` quoted from this text, of which it takes a reference, in place of the archive's bytes. */
void diagnostics_quote_from(Diagnostics *diagnostics, const char *path, GBytes *text);

/* A message is a lower-case phrase with no final stop, with the user's words in 'quotes'. The same format at the same
 * place is kept once and counted, so that a mistake in a type is not shown for each of its objects. Always false, so
 * that a caller can `return diagnostics_error(...)`. */
bool diagnostics_error(Diagnostics *diagnostics, Location where, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* The same for mistakes that share a place and must each be mended, as in a layer's features: repeats are listed. */
bool diagnostics_listed_error(Diagnostics *diagnostics, Location where, const char *format, ...) G_GNUC_PRINTF(3, 4);
void diagnostics_warning(Diagnostics *diagnostics, Location where, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Tells of something that is not wrong, and counts as neither. */
void diagnostics_note(Diagnostics *diagnostics, Location where, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* False if the last message was a repeat or one too many to show. Advice on it is dropped, so need not be gathered. */
bool diagnostics_wants_advice(const Diagnostics *diagnostics);
/* Adds "did you mean ...?" to the last message, if one of the candidates is near `word`. */
void diagnostics_suggest(Diagnostics *diagnostics, const char *word, const char *const *candidates, size_t count);
/* Adds a line of advice to the last message. */
void diagnostics_hint(Diagnostics *diagnostics, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Counts repeats too. */
size_t diagnostics_error_count(const Diagnostics *diagnostics);
size_t diagnostics_warning_count(const Diagnostics *diagnostics);

/* All messages by file and line, as `file:line:column: error: ...` with the source line and a caret. No password is
 * shown. Free it with g_free(). */
char *diagnostics_render(const Diagnostics *diagnostics, bool colour);
/* One message, with its advice on further lines. */
typedef struct {
    situ_severity severity;
    Location where;
    const char *text;
} Diagnostic;

/* Shows `each` the messages in the same order. A message lasts for that call. */
void diagnostics_visit(const Diagnostics *diagnostics, void (*each)(void *context, Diagnostic message), void *context);
/* The first error alone, with its advice but without its place; NULL if there is none. Free it with g_free(). */
char *diagnostics_first_error(const Diagnostics *diagnostics);
/* For many loads of one model: removes the messages that an earlier call has noted in `seen`, and notes the others.
 * `seen` is a set of texts, which frees them with g_free(). */
void diagnostics_remove_seen(Diagnostics *diagnostics, GHashTable *seen);

#endif

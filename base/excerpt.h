/* Quotes users' text in messages, so that whatever it holds is harmless on a terminal. */
#ifndef BASE_EXCERPT_H
#define BASE_EXCERPT_H

#include "kernel/value.h"

#include <glib.h>

/* Appends the text without passwords, with a stand-in for each control character or stray byte, cut if very long. */
void excerpt_append_text(GString *out, const char *text);
/* Appends the line of `file` at `where`, and a caret under its column, which counts characters. Appends nothing if
 * there is no such line. */
void excerpt_append_line(GString *out, GBytes *file, Location where);

/* The place of a byte in a file's text, which is UTF-8 up to that byte. */
Location excerpt_locate(const char *path, const char *text, const char *byte);
/* Whether a file's bytes, which may be NULL, start as SQLite's do. */
bool excerpt_is_database(const char *bytes);

#endif

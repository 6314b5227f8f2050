/* Walks JSON that GDAL has taken, and so is well formed but for NaN, Infinity and comments, which Jansson would refuse.
 */
#ifndef GIS_GDAL_JSON_TEXT_H
#define GIS_GDAL_JSON_TEXT_H

#include <glib.h>
#include <stdbool.h>

#pragma GCC visibility push(hidden)

/* A value as it is written. */
typedef struct {
    const char *start, *end;
} JsonText;

/* `*at` starts on an object's opening brace, and is moved past the member. False after the last. */
bool json_text_next_member(const char **at, JsonText *name, JsonText *value);
/* A string without its quotes and escapes, or any other value as it is; to g_free(). NULL for a bad escape. */
char *json_text_unquote(JsonText value);

#pragma GCC visibility pop

#endif

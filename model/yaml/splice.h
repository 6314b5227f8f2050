/* Small edits of a YAML text, which leave every other byte as it is: comments, quotes, layout and line ends.
 *
 * A path is a list of keys that ends with NULL. In a list, the key is an item's number from 0, or "-" for a new last
 * item. A value is JSON; its strings get quotes only where YAML needs them.
 *
 * Each edit reads its result again. Unless that means exactly what was asked for, the edit leaves the text unchanged
 * and gives false, with a cause to g_free() in `why`. So it refuses to change what an alias repeats elsewhere. */
#ifndef MODEL_YAML_SPLICE_H
#define MODEL_YAML_SPLICE_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* What the text has at the path, with each scalar as a string or null. NULL if it has nothing there, or is no YAML. */
json_t *splice_get(const char *text, const char *const *path);
/* Makes the maps that the path lacks. Over a map, a map is set key by key, so that the comments in it stay. The text
 * may be empty. */
bool splice_set(GString *text, const char *const *path, json_t *value, char **why);
/* The same, where a new key comes after the last of the keys `after` that its map has, and not at the end. */
bool splice_set_after(GString *text, const char *const *path, json_t *value, const char *const *after, char **why);
/* A map or list that loses its last entry stays, as `{}` or `[]`. */
bool splice_delete(GString *text, const char *const *path, char **why);
bool splice_rename(GString *text, const char *const *path, const char *key, char **why);

/* A part of the text of a scalar or a key, and what is to stand there. */
typedef struct {
    uint32_t line, column; /* of the scalar's node */
    size_t offset, length;
    const char *text;
} Rewording;

/* Makes them all at once. Equal ones count once. Here an alias does follow what it repeats. */
bool splice_reword(GString *text, const Rewording *rewordings, size_t count, char **why);

#endif

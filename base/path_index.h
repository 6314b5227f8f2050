/* Finds the paths that a pattern matches, without trying every one of them for each of many patterns. */
#ifndef BASE_PATH_INDEX_H
#define BASE_PATH_INDEX_H

#include <glib.h>
#include <stdint.h>

typedef struct PathIndex PathIndex;

PathIndex *path_index_new(void);
void path_index_free(PathIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PathIndex, path_index_free)

/* All come before the first search, with rising ids. The path is not copied. */
void path_index_add(PathIndex *index, const char *path, uint32_t id);
/* The ids, rising, of the paths for which words_match() holds, and their number. They
 * last until the next search. */
uint32_t path_index_find(PathIndex *index, const char *pattern, const uint32_t **ids);

#endif

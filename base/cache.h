/* Shared libraries kept in the user's cache, and loaded from there. A library that was opened stays loaded.
 *
 * An entry is the library, a NUL, the list of its headers, and a checksum that is tested before each load. It appears
 * whole, by a rename. So runs may fill the cache at the same time, and it may be deleted or damaged at any moment
 * between runs. */
#ifndef BASE_CACHE_H
#define BASE_CACHE_H

#include <glib.h>

/* Both are digests in hex. */
typedef struct {
    const char *content; /* of what the library is made from */
    const char *maker;   /* of the compiler; to cache_open(), NULL means whichever made it last */
} CacheKey;

/* A handle for dlsym(), or NULL if there is no sound entry or its headers have changed. With a handle it sets
 * `*headers` to their list (base/headers.h), to g_free(), unless that is NULL. */
void *cache_open(CacheKey key, char **headers);
/* Keeps the library and opens it; where the cache cannot serve, it opens a temporary copy. NULL with an error if it is
 * not a library that loads: G_FILE_ERROR_INVAL if it is not even safe to try. */
void *cache_add(CacheKey key, GBytes *library, const char *headers, GError **error);

#endif

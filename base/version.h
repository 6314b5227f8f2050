/* Which Situ this is. */
#ifndef BASE_VERSION_H
#define BASE_VERSION_H

#define SITU_VERSION "1.1.0"

/* Hex digits that differ between any two builds whose engines differ. The command and the shared library of one build
 * give the same. Free it with g_free(). */
char *version_build_id(void);

#endif

/* The examples that ship with Situ. */
#ifndef BASE_EXAMPLES_H
#define BASE_EXAMPLES_H

#include <glib.h>
#include <stdbool.h>

/* Their names, in path order. NULL with an error. */
GPtrArray *examples_list(GError **error);
/* The text of its README, or "". Free it with g_free(). */
char *examples_readme(const char *example);
/* Whether the folder is absent or empty. */
bool examples_may_copy_to(const char *folder);
bool examples_copy(const char *example, const char *folder, GError **error);

#endif

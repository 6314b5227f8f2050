/* The headers in <...> that a compilation read from this machine. A list of them, as text, is kept with its result in
 * the cache, to tell when it must be compiled again. */
#ifndef BASE_HEADERS_H
#define BASE_HEADERS_H

#include <stdbool.h>

/* Each of these three gives a text to g_free(). */
/* The settings in the environment that say where the compiler looks. */
char *headers_search_path(void);
/* The list, from the rule for `make` that the compiler wrote under -MD. */
char *headers_list(const char *rule);
/* A digest of the content of those that lie outside /usr, and so are likely the user's own; or NULL if none does. */
char *headers_digest_own(const char *list);

/* `may_be_gone` is for a machine that cannot compile, and so need not have them. */
bool headers_are_unchanged(const char *list, bool may_be_gone);

#endif

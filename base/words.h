/* Names and patterns as users write them. */
#ifndef BASE_WORDS_H
#define BASE_WORDS_H

#include <stdbool.h>
#include <stddef.h>

/* The bytes of the name at the start of this UTF-8 text: letters of any script, digits and `_`, but no digit first. */
size_t words_name_length(const char *text);
bool words_is_name(const char *text);
/* `*` stands for any text, dots included. Nothing else is special. An element also matches by its path without
 * brackets. */
bool words_match(const char *pattern, const char *path);
/* The candidate that `word` is most likely a slip for, or NULL if none is near. */
const char *words_nearest(const char *word, const char *const *candidates, size_t count);
/* Whether two names differ by letter case and at most so many slips: letters dropped, added, changed or swapped. A
 * short name has fewer: none under three letters, and one under six. Underscores do not count. */
bool words_are_near(const char *word, const char *meant, int slips);
/* The runs of letters in a UTF-8 text, in lower case; `GrandTotal` is two. Free them with g_strfreev(). */
char **words_split(const char *text);
/* The UTF-8 text without its letter case, and with each accent joined to its letter. Free it with g_free(). */
char *words_fold(const char *text);
/* Whether two texts are the same, but for accents that one of them stores apart from their letters. */
bool words_alike(const char *a, const char *b);

#endif

/* Names and patterns as users write them. */
#ifndef BASE_WORDS_H
#define BASE_WORDS_H

#include <stdbool.h>
#include <stddef.h>

/* The bytes of the name at the start of this UTF-8 text: letters of any script, digits and `_`, but no digit first. */
size_t words_name_length(const char *text);
bool words_is_name(const char *text);
/* `*` stands for any text, dots included. Nothing else is special. */
bool words_match(const char *pattern, const char *path);
/* The candidate that `word` is most likely a slip for, or NULL if none is near. */
const char *words_nearest(const char *word, const char *const *candidates, size_t count);
/* The UTF-8 text without its letter case, and with each accent joined to its letter. Free it with g_free(). */
char *words_fold(const char *text);
/* Whether two texts are the same, but for accents that one of them stores apart from their letters. */
bool words_alike(const char *a, const char *b);

#endif

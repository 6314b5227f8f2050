/* Keeps passwords out of stores, logs and reports. */
#ifndef BASE_SECRETS_H
#define BASE_SECRETS_H

#include <glib.h>
#include <stdbool.h>

#define SECRETS_ADVICE "keep it in ~/.pgpass (for dblink, the server's), or in a foreign server's user mapping"

/* The text without the passwords of its logins (`user:PASSWORD@host`), URLs (`?password=...`), connection strings
 * (`password=...`) and commands (`PGPASSWORD=...`), or the values of keys named `password`. What is left still
 * connects, given a password from elsewhere, and YAML stays YAML with the same line numbers. Free it with g_free(). */
char *secrets_strip(const char *text);
/* The same for `size` bytes with a NUL after them. If `offset` is not NULL, it is moved along with its byte. */
GString *secrets_strip_bytes(const char *text, size_t size, size_t *offset);
/* Whether secrets_strip() would change it. */
bool secrets_found(const char *text);

typedef enum { SECRETS_IN_RULES, SECRETS_IN_C } SecretsLanguage;

/* Source code without the passwords of its comments, with the same line numbers and a NUL after it. NULL if a string
 * holds one: then `*why`, if asked for, is a cause to g_free(). */
GBytes *secrets_strip_code(GBytes *code, SecretsLanguage language, char **why);

#endif

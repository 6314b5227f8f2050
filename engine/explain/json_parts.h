/* What the JSON of a reason and that of a verdict share. What does not apply is left out. */
#ifndef ENGINE_EXPLAIN_JSON_PARTS_H
#define ENGINE_EXPLAIN_JSON_PARTS_H

#include <jansson.h>

#include "engine/explain/rule_account.h"

void explained_put_text(json_t *object, const char *key, const char *text);
void explained_put_time(json_t *object, const char *key, Time time);
/* The keys `value` and `unit`. NaN gives null. */
void explained_put_value(json_t *object, const ValueType *type, double value);
/* The keys `file` and `line`. */
void explained_put_place(json_t *object, Location where);
/* Adds to the list of this key, and takes the item over. */
void explained_append(json_t *object, const char *key, json_t *item);
/* The keys `concluded`, `bounds` and `effects`. */
void explained_put_firing(json_t *object, const TracedFiring *firing);
/* The keys `failed`, with the condition and what it saw, or else `because`. */
void explained_put_unmet(json_t *object, const Unmet *unmet);
/* A list of the text's lines. */
void explained_put_lines(json_t *object, const char *key, const char *text);
/* Takes the object over, and gives its text, to g_free(). */
char *explained_dump(json_t *object);

#endif

/* Writes values as YAML, in the style of the manual. A value is JSON whose scalars are strings or null. */
#ifndef MODEL_YAML_SPELL_H
#define MODEL_YAML_SPELL_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/* How a file lays out its blocks. */
typedef struct {
    const char *newline;
    size_t indent; /* of one level */
} BlockStyle;

/* In the `quote` that is wished for, which may be 0; or in double quotes if it needs them. */
void spell_text(GString *out, const char *text, char quote, bool in_brackets);
/* On one line. */
void spell_inline(GString *out, json_t *value, bool in_brackets);
/* What follows the colon of a key that stands in `column`, counted from 0: a space and the value, or lines that each
 * begin with a newline. The outermost `blocks` maps take lines even if they are short. */
void spell_after_key(GString *out, json_t *value, size_t column, size_t key_width, size_t blocks, BlockStyle style);
/* The key, its colon and what follows. */
void spell_entry(GString *out, const char *key, json_t *value, size_t column, size_t blocks, BlockStyle style);
/* A copy in which numbers, true and false are strings, as a YAML file gives them back. */
json_t *spell_as_strings(json_t *value);

#endif

/* Moves the bytes for model/yaml/splice.h, which checks what comes of it. `text` is what the spans were read from, and
 * they are void after one call. */
#ifndef MODEL_YAML_ENTRIES_H
#define MODEL_YAML_ENTRIES_H

#include "model/yaml/spans.h"

/* `blocks` is as for spell_after_key(). With no `collection`, the text has no document yet. */
void entries_replace(GString *text, const YamlSpan *root, const YamlSpan *collection, uint32_t place, json_t *value,
                     size_t blocks);
/* After the entry at `place`, if the collection has any. A list takes no `key`. */
void entries_insert(GString *text, const YamlSpan *root, const YamlSpan *collection, uint32_t place, const char *key,
                    json_t *value, size_t blocks);
/* Not for the only entry of a block. */
void entries_remove(GString *text, const YamlSpan *collection, uint32_t place);
/* Puts this in place of the bytes from `start` to `end`. */
void entries_put(GString *text, size_t start, size_t end, const char *bytes);

#endif

/* Spaces that are not YAML's, in a YAML file. */
#ifndef MODEL_YAML_SPACES_H
#define MODEL_YAML_SPACES_H

#include "model/yaml/node.h"

/* The first no-break or other odd space that stands in an indent or between keys and values; or NULL. Those within a
 * text or a comment do not count. `text` is valid UTF-8. */
const char *node_find_odd_space(const char *text);

#endif

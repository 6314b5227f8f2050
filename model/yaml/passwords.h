/* The store keeps a model file without its passwords, so the model must mean the same without them. */
#ifndef MODEL_YAML_PASSWORDS_H
#define MODEL_YAML_PASSWORDS_H

#include "model/yaml/node.h"

/* Of a file that was just read into `root`. Only the address of a source may hold a password. One in a description is
 * taken out of the node, and any other is reported. */
bool passwords_check_file(Arena *arena, const Archive *archive, Diagnostics *diagnostics, const char *path,
                          const Node *root);

#endif

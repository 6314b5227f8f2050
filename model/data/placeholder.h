/* `{name}` in the keys of a table or a query, which stands for the name of a row of `each`. */
#ifndef MODEL_DATA_PLACEHOLDER_H
#define MODEL_DATA_PLACEHOLDER_H

#include "model/model.h"

#define PLACEHOLDER "{name}"

/* A scalar with `{name}` filled in, living as long as the model. NULL after reporting, with the key as `what`. */
const Node *placeholder_fill(Model *model, const Node *node, const char *row_name, const char *what);

/* Whether `{name}` stands anywhere in the node. */
bool placeholder_is_in(const Node *node);

/* What `{name}` stands for at this object, or NULL. */
const char *placeholder_row_name(const TreeObject *object);

#endif

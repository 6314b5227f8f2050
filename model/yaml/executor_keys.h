/* The keys that name executors in a model file, such as `rules`. They come from the model's table of ExecutorTypes, so
 * a list of keys holds one of the two entries below in their place. */
#ifndef MODEL_YAML_EXECUTOR_KEYS_H
#define MODEL_YAML_EXECUTOR_KEYS_H

#include "model/model.h"

#define EXECUTOR_KEYS "<executors>"
/* Those whose type has `may_pull`. */
#define PULLING_EXECUTOR_KEYS "<executors that may pull>"

enum { MOST_LISTED_KEYS = 64 };

typedef struct {
    const char *keys[MOST_LISTED_KEYS]; /* ends with NULL */
} KeyList;

/* The list, which ends with NULL, with the executors' keys in place of those entries. */
KeyList executor_keys_fill(const Model *model, const char *const *keys);
/* The first key of such a list that the map has, or NULL. */
const Node *executor_keys_find(const Model *model, const Node *map, const char *const *keys);
/* As node_check_keys(), for such a list. */
bool executor_keys_check(const Model *model, const Node *map, const char *const *keys, const char *what);

#endif

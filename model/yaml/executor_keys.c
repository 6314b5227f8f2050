#include "model/yaml/executor_keys.h"

#include <string.h>

#include "model/yaml/node.h"

static void add(KeyList *list, size_t *count, const char *key) {
    g_assert(*count + 1 < MOST_LISTED_KEYS);
    list->keys[(*count)++] = key;
}

KeyList executor_keys_fill(const Model *model, const char *const *keys) {
    KeyList list = {0};
    for (size_t count = 0; *keys; keys++) {
        if (**keys != *EXECUTOR_KEYS) {
            add(&list, &count, *keys);
            continue;
        }
        for (const ExecutorType *const *type = model->executor_types; *type; type++)
            if ((*type)->may_pull || strcmp(*keys, PULLING_EXECUTOR_KEYS) != 0)
                add(&list, &count, (*type)->key);
    }
    return list;
}

const Node *executor_keys_find(const Model *model, const Node *map, const char *const *keys) {
    KeyList list = executor_keys_fill(model, keys);
    const Node *found = NULL;
    for (const char *const *key = list.keys; *key && !found; key++)
        found = node_key(map, *key);
    return found;
}

bool executor_keys_check(const Model *model, const Node *map, const char *const *keys, const char *what) {
    KeyList list = executor_keys_fill(model, keys);
    return node_check_keys(model->diagnostics, map, list.keys, what);
}

#include "model/data/placeholder.h"

#include <string.h>

const char *placeholder_row_name(const TreeObject *object) {
    while (object && !object->row_name)
        object = object->parent;
    return object ? object->row_name : NULL;
}

/* YAML reads `{name}` without quotes as a map. */
static bool is_bare_placeholder(const Node *node) {
    return node->kind == NODE_MAP && node->count == 1 && node_get(node, "name") && node_is_null(node->items[0]);
}

bool placeholder_is_in(const Node *node) {
    if (node->kind == NODE_SCALAR)
        return strstr(node->text, PLACEHOLDER);
    for (uint32_t i = 0; i < node->count; i++)
        if (placeholder_is_in(node->items[i]))
            return true;
    return is_bare_placeholder(node);
}

const Node *placeholder_fill(Model *model, const Node *node, const char *row_name, const char *what) {
    const char *text = is_bare_placeholder(node) ? PLACEHOLDER : node_text(model->diagnostics, node, what);
    if (!text || !strstr(text, PLACEHOLDER))
        return text ? node : NULL;
    if (!row_name) {
        diagnostics_error(model->diagnostics, node->where,
                          "'{name}' stands for the name of a row of 'each', and this object comes from none");
        return NULL;
    }
    g_autoptr(GString) filled = g_string_new(text);
    g_string_replace(filled, PLACEHOLDER, row_name, 0);
    return node_scalar(model->arena, arena_text(model->arena, filled->str, filled->len), node->where);
}

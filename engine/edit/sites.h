/* Where in a model's files something is written, or is to be written. */
#ifndef ENGINE_EDIT_SITES_H
#define ENGINE_EDIT_SITES_H

#include "engine/edit/draft.h"

/* `objects`, `resources` and so on. */
const char *sites_section(EntryKind kind);
/* What the node has at these keys; or NULL. */
const Node *sites_follow(const Node *node, const char *const *keys);
bool sites_is_shipped(const Node *node);

/* Of a node of the model's files. It has no keys if the node is none of theirs. */
YamlSite sites_of_node(Arena *arena, const Model *model, const Node *node);
/* Where these keys of a body count for this object alone. */
YamlSite sites_of_object(Arena *arena, const Model *model, const TreeObject *object, const char *const *keys);
/* The same under its chosen alternative alone. It has no keys unless the object itself lists that alternative. */
YamlSite sites_of_alternative(Arena *arena, const Model *model, const TreeObject *object, const char *const *keys);
/* Whether the body is written for this object alone, and not for a type or for the rows of an `each`. */
bool sites_is_own(Arena *arena, const Model *model, const TreeObject *object, const Node *body);
/* The body of the user's own type in which these keys count for the object; NULL if it has no such type. */
const Node *sites_type_body(Arena *arena, const Model *model, const TreeObject *object, const char *const *keys);
/* The key of the root's `set` that gives the member its value; or NULL. */
const Node *sites_setting_key(const Model *model, const Member *member);
/* Whether an `each` made it. */
bool sites_is_row(const TreeObject *object);

/* NULL unless the map has a scalar under that key. */
static inline const char *sites_text_at(const Node *map, const char *key) {
    return map && node_get(map, key) ? node_get(map, key)->text : NULL;
}

static inline bool sites_are_one(Location one, Location other) {
    return g_strcmp0(one.file, other.file) == 0 && one.line == other.line && one.column == other.column;
}

#endif

/* A YAML document as an immutable tree that knows where each piece was written. */
#ifndef MODEL_YAML_NODE_H
#define MODEL_YAML_NODE_H

#include "base/arena.h"
#include "base/diagnostics.h"

typedef enum SMALL_ENUM { NODE_SCALAR, NODE_LIST, NODE_MAP } NodeKind;

typedef struct Node Node;
struct Node {
    NodeKind kind;
    bool quoted; /* a scalar in quotes or a block */
    uint32_t count;
    const char *text;   /* of a scalar, as written; otherwise NULL */
    const Node **keys;  /* of a map: scalars, distinct, in written order */
    const Node **items; /* of a list, or the values of a map */
    Location where;
    union {
        const char *source; /* a scalar's bytes in its file, `count` of them; or NULL */
        GHashTable *index;  /* of a large map */
    };
    /* In a copy for one element of an array: the element at which its formulas are read. See model/dimensions.h. */
    const struct Element *element;
};

enum { NODE_MOST_BYTES = 64 << 20, NODE_MOST_DEPTH = 100, NODE_MOST_VALUES = 10000000 };

/* Reads a file through the archive. `where` is what named it. NULL after an error. */
const Node *node_read(Arena *arena, Archive *archive, Diagnostics *diagnostics, const char *path, Location where);
const Node *node_scalar(Arena *arena, const char *text, Location where);
/* These copy the arrays. Of two equal keys, only the first can be found. */
const Node *node_list(Arena *arena, const Node *const *items, uint32_t count, Location where);
const Node *node_map(Arena *arena, const Node *const *keys, const Node *const *items, uint32_t count, Location where);
/* The map `{key: item}`, placed where the item is. */
const Node *node_pair(Arena *arena, const char *key, const Node *item);

/* The number of a map's keys; 0 for NULL and for anything else. */
uint32_t node_key_count(const Node *map);
/* The value or the key node at `key`. NULL if there is none, or `map` is NULL or not a map. */
const Node *node_get(const Node *map, const char *key);
const Node *node_key(const Node *map, const char *key);
/* An unquoted empty scalar, `null` or `~`. */
bool node_is_null(const Node *node);
/* Where byte `offset` of a scalar's text stands in its file, as nearly as can be told. */
Location node_location_at(const Node *scalar, size_t offset);

/* Each of these reports what is wrong, naming the thing as `what`, and then gives false or NULL. */
bool node_expect(Diagnostics *diagnostics, const Node *node, NodeKind kind, const char *what);
const char *node_text(Diagnostics *diagnostics, const Node *node, const char *what);
bool node_flag(Diagnostics *diagnostics, const Node *node, const char *what, bool *flag);
/* `known` ends with NULL; `about` is always allowed. An unknown key gets a suggestion, or the advice to quote a formula
 * that was split at its comma. */
bool node_check_keys(Diagnostics *diagnostics, const Node *map, const char *const *known, const char *what);
/* Whether the map says `as_written: true`, with which a user insists on what Situ would refuse as a likely slip. */
bool node_as_written(const Node *map);

#endif

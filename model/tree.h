/* The expanded model: includes merged, types applied, choices made, and `each` turned into objects. Formulas and the
 * keys of resources and processes are still text. */
#ifndef MODEL_TREE_H
#define MODEL_TREE_H

#include "model/node.h"

typedef struct Model Model;

/* A resource, process or table of an object. */
typedef struct {
    const char *name;
    Location where; /* of its name */
    /* After merging; objects of one type share the pointer wherever they add nothing. Always a map: `area: 12 km2` is
     * `{value: 12 km2}`. */
    const Node *spec;
    const Node *setting; /* a scalar from `--set` or from a column of `each`, or NULL */
    void *bound;         /* for the stages that follow */
} Member;

typedef struct {
    Member *items; /* in path order */
    uint32_t count;
} Members;

typedef struct TreeObject TreeObject;

typedef struct {
    TreeObject **items; /* in path order */
    uint32_t count;
} TreeObjects;

struct TreeObject {
    const char *name, *path;  /* "" for the root */
    const char *type, *about; /* or NULL */
    const char *row_name;     /* what `{name}` stands for, here and in its children; or NULL */
    Location where;
    TreeObject *parent;
    uint32_t index;  /* in Tree.objects, in the plan and on the map; set once the tree is whole */
    bool in_network; /* its `each` makes links, even if it has none itself */
    TreeObjects children, upstream, downstream;
    Members resources, processes, tables;
    struct Geometry *geometry; /* its own, or NULL */
};

/* A `one_of` that the choices reach. */
typedef struct {
    const char *object; /* its path */
    const char *const *names;
    uint32_t count, chosen;
    Location where;
} Choice;

typedef struct {
    const Node *root;      /* the root's keys, with the included files merged in */
    TreeObjects objects;   /* the root first, then in path order */
    const Choice *choices; /* in path order */
    uint32_t choice_count;
} Tree;

enum { TREE_MOST_DEPTH = 64, TREE_MOST_OBJECTS = 2000000, TREE_MOST_MEMBERS = 10000000, TREE_MOST_ALTERNATIVES = 1000 };

/* Reads `model->options.file` and fills `model->tree`, `sources` and `space`, applying the settings and choices. It
 * goes on after an error where it can. False if there is no tree to go on with. */
bool tree_build(Model *model);

/* NULL if there is none. They take logarithmic time, and work on a tree that is still being built. */
Member *tree_member(Members members, const char *name);
TreeObject *tree_child(const TreeObject *object, const char *name);
/* The nearest of `object` and its ancestors with a resource or child of this name, or NULL. `skipped` is an alias that
 * is not to find itself, or NULL. */
TreeObject *tree_scope_of(TreeObject *object, const char *name, const Member *skipped);

#endif

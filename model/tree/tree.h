/* Builds the tree of objects from a model's files. */
#ifndef MODEL_TREE_TREE_H
#define MODEL_TREE_TREE_H

#include "model/model.h"

enum { TREE_MOST_DEPTH = 64, TREE_MOST_OBJECTS = 2000000, TREE_MOST_MEMBERS = 10000000, TREE_MOST_ALTERNATIVES = 1000 };

/* The tree is built before formulas are compiled, but it needs the values of a few. These work them out. */
typedef struct {
    /* A whole number in this range. False after reporting, with the key as `what`. */
    bool (*integer)(Model *model, TreeObject *scope, const Node *node, const char *what, int64_t least, int64_t most,
                    int64_t *integer);
    /* The unit that a resource's `unit` or literal value gives it, which may be "". NULL for an alias that states none,
     * and for a unit that cannot be read. */
    const char *(*unit_of)(Model *model, const Node *resource);
} TreeFormulas;

/* Reads `model->options.file` and fills `model->tree`, `sources` and `space`, applying the settings and choices. It
 * goes on after an error where it can. False if there is no tree to go on with. */
bool tree_build(Model *model, const TreeFormulas *formulas);
/* Whether the tree has one resource at this full path. */
bool tree_has_resource(const Tree *tree, const char *path);
/* The object among whose children a `flows_to` of this one finds its first name; the root if none has it. */
TreeObject *tree_link_scope(TreeObject *object, const char *name);

#endif

/* Looking up paths, through aliases, and saying what went wrong. */
#ifndef MODEL_FORMULA_NAME_LOOKUP_H
#define MODEL_FORMULA_NAME_LOOKUP_H

#include "model/formula/syntax.h"
#include "model/formula/variables.h"

typedef struct {
    Variable *variable; /* with its alias followed; see `target` */
    TreeObject *object;
    uint32_t reached; /* on failure: how many names of the path were found, ending at `object` */
    Lookup lookup;    /* on failure at an array, or at brackets: why */
} Found;

Found names_find(Model *model, TreeObject *scope, const char *const *names, uint32_t count);
/* The same, where an array stands for its element at `at`. */
Found names_find_at(Model *model, TreeObject *scope, const char *const *names, uint32_t count, const Element *at);
void names_report(Model *model, TreeObject *scope, const Syntax *path, Found found, Location where,
                  const ValueType *words);
/* The resource that a scalar names, or NULL after reporting. */
Variable *names_resource(Model *model, TreeObject *scope, const Node *node, const Syntax *path);
void names_link(Model *model, Variable *alias);

#endif

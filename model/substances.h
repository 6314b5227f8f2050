/* The root's key `substances`: how each decays and dissolves. */
#ifndef MODEL_SUBSTANCES_H
#define MODEL_SUBSTANCES_H

#include "model/dimensions.h"

/* A formula of constants at the root. model/formula/decay.h works it out. */
typedef struct {
    const Node *node;        /* or NULL */
    const struct Term *term; /* NULL if there is no node, or after an error */
} SubstanceConstant;

/* A substance that decays into another. */
typedef struct {
    uint32_t place; /* in the dimension */
    Location where;
    SubstanceConstant yield;
} ParentSubstance;

typedef struct {
    SubstanceConstant decay, solubility;
    GArray *parents;       /* of ParentSubstance; or NULL */
    const uint32_t *chain; /* the places of all that it comes from, each after its parents, and last its own */
    uint32_t chain_length;
} Substance;

typedef struct Substances {
    const Dimension *dimension;
    Substance *items; /* in its order */
} Substances;

#endif

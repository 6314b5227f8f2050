/* What each rule can test, assert and retract, itself or through the functions that it calls. These are the links of
 * the chains that lead from one rule to another. */
#ifndef EXPERT_EFFECTS_H
#define EXPERT_EFFECTS_H

#include "expert/outline.h"

typedef struct {
    const Form *form;    /* a pattern, a fact, or a `modify` with its slots; NULL for any fact of the relation */
    const Form *place;   /* where it is written */
    uint32_t relation;   /* NO_RELATION for a retraction of what cannot be told */
    uint32_t rule;       /* NO_RULE for a deffacts or a global */
    bool awaited;        /* of a test: it is under `not`, `forall` or `exists`, or it is a fact query */
    bool negated;        /* of a test: one more such fact could make it fail, or change what it gives */
    bool is_early_query; /* of a test: it is a fact query that a left side makes, itself or through functions */
} Mention;

typedef struct {
    GArray *tests, *assertions, *retractions; /* of Mention */
    GPtrArray *bounds;                        /* of a rule: the calls of `at-least` and `at-most` */
    bool steers;                              /* of a rule: it may change a global, halt or move the focus */
} Mentions;

typedef struct {
    const Outline *outline;
    uint32_t *by_name; /* the rules, in the order of their names */
    Mentions *of_rule, *of_relation;
    GArray *blind_retractions; /* of Mention: those with NO_RELATION */
    GHashTable *suppliers;     /* from a pattern's text to what effects_suppliers() gave */
    Arena *arena;
} Effects;

/* It lives in the arena. The outline must be free of errors. */
Effects *effects_new(Arena *arena, const Outline *outline);

/* The rules that could assert what a test matches, as uint32_t, each once, with NO_RULE among them for a deffacts. */
const GArray *effects_suppliers(Effects *effects, const Form *pattern, uint32_t relation);
bool effects_may_retract(const Effects *effects, uint32_t relation);
/* Whether a rule may bound the output of this name. With NO_RULE, whether any may. */
bool effects_may_bound(const Effects *effects, uint32_t rule, const char *output);
/* Whether it states bounds, and does nothing that another rule could notice. */
bool effects_only_bounds(const Effects *effects, uint32_t rule);

#endif

/* What the rules did in one traced activation, put together from its notes. */
#ifndef ENGINE_EXPLAIN_RULE_ACCOUNT_H
#define ENGINE_EXPLAIN_RULE_ACCOUNT_H

#include "engine/explain/instant_trace.h"
#include "expert/unmet.h"

/* What became of a value or a bound that a firing gave an output. */
typedef struct {
    NoteKind kind; /* NOTE_SET, NOTE_HELD or NOTE_OVERRULED */
    const char *path;
    const ValueType *type;
    double value;         /* that the resource got; NaN if it got none */
    const char *wanted;   /* the firing's bounds on it and its fact, on one line */
    uint32_t resource;    /* or NO_ID */
    const char *override; /* that took the value's place, or NULL. Only a verdict looks for it */
} RuleEffect;

typedef struct {
    const char *rule;
    Location where;
    const char *matched, *concluded, *bounds; /* a line each */
    GArray *effects;                          /* of RuleEffect */
    bool leads;                               /* to the value that is explained */
} TracedFiring;

typedef struct {
    GArray *firings; /* of TracedFiring, in their order */
    GArray *unmet;   /* of Unmet, in the order of the rules; only those that were asked about */
} RuleAccount;

/* It lives in the arena. Firings lead to the resource of this path, or with NULL to any output. */
RuleAccount rule_account_new(const Plan *plan, const TracedStep *traced_step, const char *path, Arena *arena);
/* "set", "held" or "overruled". */
const char *rule_effect_name(NoteKind kind);
/* NULL if the firing had none of this kind on the resource. */
const RuleEffect *traced_firing_effect(const TracedFiring *firing, NoteKind kind, const char *path);

#endif

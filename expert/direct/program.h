/* A rule set as the direct engine runs it. */
#ifndef EXPERT_DIRECT_PROGRAM_H
#define EXPERT_DIRECT_PROGRAM_H

#include "expert/direct/direct.h"

enum { MOST_CALL_ARGUMENTS = 16 };

typedef enum {
    DATUM_NONE,  /* an empty slot, the result of an action, or that of an error */
    DATUM_EMPTY, /* the field that a fact such as (danger) lacks */
    DATUM_FLOAT,
    DATUM_INTEGER,
    DATUM_SYMBOL,
    DATUM_STRING,
} DatumKind;

/* An Atom that fits in two registers. */
typedef struct {
    DatumKind kind;
    union {
        double real;
        long long whole;
        const char *text;
    };
} Datum;

// clang-format off
typedef enum {
    DO_LITERAL, DO_SLOT,
    /* These give flags. */
    DO_LESS, DO_AT_MOST, DO_GREATER, DO_AT_LEAST, DO_EQUAL, DO_UNEQUAL, DO_EQ, DO_NEQ, DO_AND, DO_OR, DO_NOT, DO_NUMBERP,
    /* These combine numbers from the left. */
    DO_ADD, DO_SUBTRACT, DO_MULTIPLY, DO_DIVIDE, DO_DIV, DO_MOD, DO_POWER, DO_MIN, DO_MAX,
    /* These take one number. */
    DO_ABS, DO_ROUND, DO_INTEGER, DO_FLOAT, DO_SQRT, DO_EXP, DO_LOG, DO_LOG10,
    DO_IF, DO_SEQUENCE, DO_BIND, DO_ASSERT, DO_LOWER_BOUND, DO_UPPER_BOUND,
    DO_CALL, /* of the host. A list gives its length */
} DirectOperation;
// clang-format on

typedef struct Expression Expression;
struct Expression {
    DirectOperation operation;
    uint32_t index; /* a slot, a relation, an output or a FunctionId. For a literal, 1 if it is written in its place */
    uint32_t count;
    const Expression *arguments;
    Datum literal;
};

typedef enum {
    CONDITION_PATTERN,
    CONDITION_EXISTS,
    CONDITION_NOT,
    CONDITION_TEST,
    CONDITION_TURN, /* the rule waits here for its turn, as expert/turns.h tells */
    CONDITION_END,
} DirectConditionKind;

typedef struct DirectCondition DirectCondition;
struct DirectCondition {
    DirectConditionKind kind;
    uint32_t slot;               /* that holds the field of a pattern's fact */
    uint32_t branch, index;      /* where it stands */
    const Expression *own;       /* what a pattern asks of its fact alone; or NULL */
    const Expression *join;      /* what is tested once the conditions before it hold; or NULL */
    const DirectCondition *next; /* on the same relation. Those with `not` come last */
};

/* A rule, or one of the alternatives that its `or`s make. */
typedef struct {
    uint32_t rule;
    int salience;
    bool is_alike; /* it makes no difference which of the rule's branches fires first */
    const DirectCondition *conditions;
    Expression actions;
} Branch;

struct DirectRules {
    const Branch *branches;          /* in the order of firing */
    const DirectCondition **readers; /* by relation: the first of its patterns, or NULL */
    const uint32_t *openers;         /* the branches that do not start by waiting for a fact */
    uint32_t branch_count, relation_count, opener_count, slot_count;
    uint32_t most_facts; /* that the rules can assert in one attempt */
};

/* The text is not copied. */
static inline Datum datum_of_atom(Atom atom) {
    if (atom.text)
        return (Datum){atom.kind == ATOM_SYMBOL ? DATUM_SYMBOL : DATUM_STRING, .text = atom.text};
    return atom.kind == ATOM_INTEGER ? (Datum){DATUM_INTEGER, .whole = atom.integer}
                                     : (Datum){DATUM_FLOAT, .real = atom.number};
}

#endif

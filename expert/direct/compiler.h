/* What the two halves of the compiler share. After a refusal they go on, and what they make is thrown away. */
#ifndef EXPERT_DIRECT_COMPILER_H
#define EXPERT_DIRECT_COMPILER_H

#include "expert/direct/program.h"

/* It comes before the slots of all patterns. A call that waits for its rule's turn counts as reading it. */
enum { TURN_SLOT };

typedef struct {
    const char *name;
    uint32_t slot;
    bool is_field;  /* of a pattern, and not given by `bind` or a call */
    bool is_hidden; /* it was bound under `not` or `exists` */
} RuleVariable;

typedef struct {
    const Wiring *wiring;
    const Outline *outline;
    Arena *arena;
    DirectRules *rules;
    bool is_refused;
    size_t size;         /* the expressions so far */
    GHashTable *globals; /* from a name to its literal */
    uint8_t *lengths;    /* by relation: the items in the forms of its facts, or 0 */
    GArray *variables;   /* of RuleVariable */
    guint scope;         /* the first of them that the present function can see */
    uint32_t depth;      /* of calls of the set's own functions */

    /* The place in the rules. */
    const Form *rule;
    bool is_action, may_call;
    uint32_t lowest_field; /* the lowest slot of a pattern that has been read since this was set to UINT32_MAX */
} Compiler;

/* expressions.c */
Expression compiler_refuse(Compiler *compiler);
/* NULL if there is none. */
RuleVariable *compiler_find(const Compiler *compiler, const char *name);
/* Gives the slot. */
uint32_t compiler_declare(Compiler *compiler, const char *name, bool is_field);
/* Of a pattern or a fact with this many fields. */
uint32_t compiler_relation(Compiler *compiler, const Form *fact, uint32_t fields);
Expression compiler_combine(Compiler *compiler, DirectOperation operation, const Expression *arguments, uint32_t count);
Expression compile_expression(Compiler *compiler, const Form *form);
/* The items of a list from `first` to before `end`, in turn. */
Expression compile_sequence(Compiler *compiler, const Form *list, uint32_t first, uint32_t end);

#endif

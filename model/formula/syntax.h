/* A formula as it was written: parsed, with its units, but with no name looked up. */
#ifndef MODEL_FORMULA_SYNTAX_H
#define MODEL_FORMULA_SYNTAX_H

#include "model/formula/builtins.h"

typedef enum {
    SYNTAX_NUMBER,
    SYNTAX_DATE,
    SYNTAX_NAME,
    SYNTAX_CALL,
    SYNTAX_AS,
    SYNTAX_NEGATE,
    SYNTAX_NOT,
    SYNTAX_OR,
    SYNTAX_AND,
    SYNTAX_LESS,
    SYNTAX_AT_MOST,
    SYNTAX_GREATER,
    SYNTAX_AT_LEAST,
    SYNTAX_EQUAL,
    SYNTAX_UNEQUAL,
    SYNTAX_ADD,
    SYNTAX_SUBTRACT,
    SYNTAX_MULTIPLY,
    SYNTAX_DIVIDE,
    SYNTAX_POWER,
} SyntaxKind;

struct Syntax {
    SyntaxKind kind;
    uint32_t offset, length; /* in the formula's text */
    uint32_t height;
    double number;
    const char *text; /* a path, an operator, or a unit; NULL for a bare number */
    const Unit *unit;
    /* The names of a path or of the function called; or those inside a number's compound unit. */
    const char **names;
    uint32_t name_count;
    uint32_t count;
    const Syntax **arguments;
    const Function *function; /* the built-in of that name, or NULL */
};

/* Parses a scalar once, however often it is asked for. NULL after an error. */
const Syntax *syntax_of(Model *model, const Node *node);
#define SYNTAX_NOT_A_DATE "is not a date; write one as 2020-05-01 or 2020-05-01T06:00"

static inline bool syntax_is_if(const Syntax *syntax) {
    return syntax->kind == SYNTAX_CALL && syntax->count == 3 && strcmp(syntax->text, "if") == 0;
}

static inline bool syntax_is_word(const Syntax *syntax, const char *word) {
    return syntax->kind == SYNTAX_NAME && strcmp(syntax->text, word) == 0;
}
/* Whether `test` holds for it or for anything in it. */
bool syntax_contains(const Syntax *syntax, bool (*test)(const Syntax *syntax));

#endif

/* The functions and operators of formulas. The compiler is given them as a table, since each calls the compiler for
 * its arguments. */
#ifndef MODEL_FORMULA_BUILTINS_H
#define MODEL_FORMULA_BUILTINS_H

#include "model/model.h"

typedef struct Scope Scope;
typedef struct Syntax Syntax;
typedef struct Term Term;

/* Compiles a call. `expected` is the category whose words may stand there, or NULL. NULL after reporting. */
typedef const Term *Builtin(const Scope *scope, const Syntax *call, const ValueType *expected);

typedef struct Function {
    const char *name;
    uint32_t least, most; /* arguments */
    Builtin *build;
    int code; /* tells apart the functions that share a `build` */
} Function;

typedef struct {
    const Function *functions;
    size_t function_count;
    const Term *(*build_operator)(const Scope *scope, const Syntax *syntax);
    Builtin *build_raster;
} Builtins;

/* NULL if there is none of that name. */
static inline const Function *function_find(const Builtins *builtins, const char *name) {
    for (size_t i = 0; i < builtins->function_count; i++)
        if (strcmp(builtins->functions[i].name, name) == 0)
            return &builtins->functions[i];
    return NULL;
}

#endif

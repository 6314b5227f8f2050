/* How the numbers that a load works out come of the model's parameters.
 *
 * A load folds a parameter like any other constant, but notes each step of that arithmetic as a derivation. A run with
 * other values repeats the same steps, and so gets the bits that a load with those values would. Wherever the load
 * decides something by such a number, it *fixes* that number or the comparison that it made. Values that would change
 * something fixed need a load of their own.
 *
 * Derivations are numbered from 1, each after its arguments. 0 stands for a number that comes of no parameter. */
#ifndef MODEL_FORMULA_DERIVATIONS_H
#define MODEL_FORMULA_DERIVATIONS_H

#include "kernel/vm/program.h"
#include "model/model.h"

typedef enum {
    DERIVE_LITERAL,    /* `operand` */
    DERIVE_PARAMETER,  /* the run's value for parameter `code`, or else the argument */
    DERIVE_PURE,       /* the operation `code` */
    DERIVE_FOLD,       /* the same over any number of arguments, from the left */
    DERIVE_SERVICE,    /* the service `code` with `operand` */
    DERIVE_DRAW,       /* the draw `operand` from the stream `key` */
    DERIVE_QUANTILE,   /* the same at the uniform number whose bits are `key` */
    DERIVE_CHOICE,     /* the second argument if the first is true, or else the third */
    DERIVE_CONVERSION, /* from one unit to another, as for a literal */
} DerivationKind;

/* What is done with the arguments. It has no padding, since derivations are shared by their bytes. */
typedef struct {
    DerivationKind kind;
    int code;
    Operand operand;
    uint64_t key;
    const Unit *from, *to;
} Arithmetic;

double arithmetic_apply(const Arithmetic *arithmetic, const double *arguments, uint32_t count);

/* A number with its derivation. */
typedef struct {
    double value;
    uint32_t derivation;
} Derived;

/* Notes that `value` came of these arguments, and gives its derivation. That is 0 if none of them has one, and once the
 * load is over. */
uint32_t derivation_add(Model *model, Arithmetic arithmetic, const Derived *arguments, uint32_t count, double value);
double derivation_value(const Model *model, uint32_t derivation);
/* These two also take 0. */
void derivation_fix(Model *model, uint32_t derivation);
/* Fixes it, and names the parameters behind it as shaping the model through `what`. */
void derivation_shapes(Model *model, uint32_t derivation, const char *what, Location where);
/* Compares the number with a bound, and fixes the outcome. */
bool derived_compare(Model *model, Derived number, Operation relation, double bound);

/* Ends the noting, and fills the plan's `derived` and the parameters' `shapes`. */
void derivations_close(Model *model);
/* All the derived numbers for these values of the parameters, of which NaN is unset. To g_free(). NULL if something
 * fixed would change, or if a number would cease or begin to be finite. */
double *derivations_repeat(const Model *model, const double *values);

#endif

/* A formula with its names looked up, its units checked and converted, and its constants folded. Terms live in the
 * lowering's scratch arena. NULL is a term with an error that has been reported: every function passes it on. */
#ifndef MODEL_FORMULA_TERM_H
#define MODEL_FORMULA_TERM_H

#include "model/formula/derivations.h"
#include "model/formula/drafts.h"

typedef enum SMALL_ENUM {
    TERM_CONSTANT,
    TERM_LOAD,
    TERM_PREV,
    TERM_LOCAL,
    TERM_STAGED, /* in a register */
    TERM_TIME,
    TERM_DT,
    TERM_PURE,
    TERM_FOLD, /* a two-argument operation over any number, from the left */
    TERM_IF,
    TERM_SERVICE,
} TermKind;

/* What the temperatures are that went into a product. */
typedef enum SMALL_ENUM { TEMPERATURE_UNSAID, TEMPERATURE_ABSOLUTE, TEMPERATURE_INTERVAL } TemperatureKind;

typedef struct {
    const Unit *unit;
    const ValueType *category; /* also of a geometry, for which the name of an object may stand as a word does */
    ValueKind kind;
    bool any_unit;               /* a bare 0 */
    bool unknown;                /* it comes of an empty set, so it and its products fit any unit */
    bool difference;             /* of two readings, or of two temperatures */
    bool derived;                /* its unit came of arithmetic, and was not written */
    bool coordinate;             /* a plain number, or one in the map's unit */
    TemperatureKind temperature; /* if it is derived */
    const Unit *blend; /* a unit such as % that met another scale in it, which leaves its own scale open; or NULL */
} TermType;

struct Term {
    TermKind kind;
    bool unbounded; /* it may have overflowed */
    int code;       /* an Operation or a ServiceId */
    TermType sort;
    /* Of a constant that comes of a parameter; or 0. Whoever decides something by its number must say so, through
     * term_compare(), term_fix() or term_shapes(). */
    uint32_t derivation;
    uint32_t count; /* of `arguments` */
    Operand operand;
    Variable *variable;
    const Term *written; /* before it was converted to or from months, which loses their calendar sense; or NULL */
    const Term **arguments;
};

TermType term_type_of(const Quantity *quantity);
TermType term_type_number(const Unit *unit);
/* The unit such as % that it is in, or else that went into it; or NULL. */
const Unit *term_type_scale(TermType sort);
/* "a flag", "a number in m3/s", "a plain number". */
const char *term_type_describe(Model *model, TermType sort);

Term *term_new(Model *model, TermKind kind, TermType sort);
const Term *term_constant(Model *model, TermType sort, double value);
const Term *term_derived(Model *model, TermType sort, Derived number);
/* The same value, read as another sort. */
const Term *term_as(Model *model, const Term *term, TermType sort);
const Term *term_pure(Model *model, Operation operation, TermType sort, const Term *a, const Term *b);
const Term *term_apply(Model *model, TermKind kind, int code, Operand operand, TermType sort,
                       const Term *const *arguments, size_t count);
const Term *term_if(Model *model, const Term *condition, const Term *then, const Term *otherwise);
/* The same, but it stops the program if it has overflowed. */
const Term *term_finite(Model *model, const Term *term);

static inline const Term *term_as_written(const Term *term) { return term && term->written ? term->written : term; }
static inline bool term_is_constant(const Term *term) { return term && term->kind == TERM_CONSTANT; }

static inline Derived term_number(const Term *constant) {
    return (Derived){constant->operand.number, constant->derivation};
}
/* Whether it is a constant in this relation to the bound. The plan then serves only the parameters that agree. */
bool term_compare(Model *model, const Term *term, Operation relation, double bound);
/* The plan serves only the parameters that leave this constant as it is. */
void term_fix(Model *model, const Term *constant);
/* The same for all the constants in a term. The parameters behind them are named as deciding `what`. */
void term_shapes(Model *model, const Term *term, const char *what, Location where);
/* A constant in another unit, with the digits that it would have been written with. It may not be finite. */
Derived term_convert_constant(Model *model, const Term *constant, const Unit *from, const Unit *to);
/* Where the draws of one constant come from: its stream, unless their uniform numbers are handed in. */
typedef struct {
    uint64_t key;
    const HandedDraw *handed;
    uint32_t handed_count;
} DrawSource;

/* The value of a term of constants and chance, with its derivation. It may not be finite. With no draw, it needs no
 * source. */
Derived term_derive(Model *model, const Term *term, const DrawSource *source);

/* Works out a term of constants and chance. On false, `*why` is a cause to free(). */
bool term_evaluate(const Term *term, const DrawSource *source, double *value, char **why);
bool term_contains(const Term *term, bool (*test)(const Term *term));

/* conversion.c. These give NULL, and report nothing, where the sorts do not fit. */
const Term *term_to_unit(Model *model, const Term *term, const Unit *unit);
/* By scale alone, as a difference. */
const Term *term_to_interval(Model *model, const Term *term, const Unit *unit);
const Term *term_to(Model *model, const Term *term, TermType sort);
/* Brings terms to one sort, in place. */
bool terms_unify(Model *model, const Term **terms, size_t count);
/* A word of advice on why `term` does not fit `sort`, or NULL. */
const char *conversion_advice(Model *model, const Term *term, TermType sort);

/* temperature.c */
/* Little that is modelled is this cold, so fewer kelvins may well be a rise. */
enum { COLDEST_KELVINS = 100 };
bool term_is_reading(const Term *term);
TemperatureKind term_temperature(Model *model, const Term *term);
TemperatureKind product_temperature(Model *model, const Term *a, const Term *b);
/* A product that has come back to a temperature is again what went into it. */
const Term *term_settle_temperature(Model *model, const Term *term);
/* NULL if the two do not go together. */
const Term *sum_of_temperatures(Model *model, Operation operation, const Term *a, const Term *b);

#endif

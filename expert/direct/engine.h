/* The state of an attempt, which the files of the direct engine share. */
#ifndef EXPERT_DIRECT_ENGINE_H
#define EXPERT_DIRECT_ENGINE_H

#include <string.h>

#include "expert/direct/program.h"
#include "expert/number.h"

typedef struct DirectFact DirectFact;
struct DirectFact {
    Datum field;
    uint32_t firing;
    const DirectFact *earlier; /* of the same relation */
};

typedef struct {
    uint8_t passed;  /* conditions */
    bool is_blocked; /* by a fact that came after it had passed a `not` */
} BranchProgress;

struct DirectEngine {
    const RuleAttempt *attempt;
    const DirectRules *rules;
    RuleReport report;
    bool is_stopped, gives_up;
    const Branch *acting; /* the one that is firing or has its turn; NULL while facts are matched */
    void (*assert_fact)(DirectEngine *engine, uint32_t relation,
                        Datum field); /* matching evaluates, and so lies above */

    /* These four lie in `memory`, which an attempt begins by zeroing. */
    Datum *slots;
    const DirectFact **last_facts; /* by relation */
    uint64_t *agenda;              /* a bit for each branch that is ready to fire or to take its turn */
    BranchProgress *progress;      /* by branch */
    char *memory;
    size_t memory_size;
    DirectFact *facts;
    uint32_t fact_count;

    bool has_called; /* if not, all that follows is as an attempt needs it */
    uint32_t calls_made[FUNCTION_COUNT];
    Arena *texts;
    HostAnswer answer;
    GPtrArray *kept;
};

static inline Datum direct_give_up(DirectEngine *engine) {
    engine->gives_up |= !engine->is_stopped;
    engine->is_stopped = true;
    return (Datum){DATUM_NONE, .whole = 0};
}

static inline bool datum_is_number(Datum datum) { return datum.kind == DATUM_FLOAT || datum.kind == DATUM_INTEGER; }

static inline Number datum_number(Datum datum) {
    return datum.kind == DATUM_INTEGER ? number_whole(datum.whole) : number_real(datum.real);
}

/* The integer 2 matches 2.0, and the text "wet" the word wet. The text "nil" stays apart from a query's NULL. */
static inline bool datum_matches(Datum a, Datum b) {
    if (a.kind >= DATUM_SYMBOL && b.kind >= DATUM_SYMBOL)
        return *a.text == *b.text && strcmp(a.text, b.text) == 0 && (a.kind == b.kind || strcmp(a.text, "nil") != 0);
    if (!datum_is_number(a) || !datum_is_number(b))
        return a.kind == b.kind;
    if (a.kind == b.kind)
        return a.kind == DATUM_FLOAT ? a.real == b.real : a.whole == b.whole;
    Number whole = datum_number(a.kind == DATUM_INTEGER ? a : b);
    double real = a.kind == DATUM_FLOAT ? a.real : b.real;
    return whole.real == real && real < 0x1p63 && (long long)real == whole.whole;
}

/* Of a number or a text. */
static inline Atom datum_atom(Datum datum) {
    if (datum.kind == DATUM_INTEGER)
        return (Atom){.kind = ATOM_INTEGER, .number = (double)datum.whole, .integer = datum.whole};
    return datum.kind == DATUM_FLOAT    ? atom_float(datum.real)
           : datum.kind == DATUM_SYMBOL ? atom_symbol(datum.text)
                                        : atom_string(datum.text);
}

/* evaluate.c. Once the engine has stopped, the results mean nothing. */
Datum direct_evaluate(DirectEngine *engine, const Expression *expression);
bool direct_holds(DirectEngine *engine, const Expression *expression);
/* Its text is copied, and lasts until the next attempt. */
Datum direct_keep(DirectEngine *engine, Atom atom);

#endif

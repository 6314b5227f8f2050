/* What the parts of units/units.h share. */
#ifndef UNITS_PRIVATE_H
#define UNITS_PRIVATE_H

#include "base/arena.h"
#include "units/units.h"

/* The SI's dimensions come first, and then those of currencies and counts, as a model names them. */
enum { DIMENSION_MASS, DIMENSION_LENGTH, DIMENSION_TIME, DIMENSION_TEMPERATURE, DIMENSION_AMOUNT, SI_DIMENSIONS = 7 };
#define SI_SYMBOLS "kg", "m", "s", "K", "mol", "A", "cd"
enum { MOST_DIMENSIONS = SI_DIMENSIONS + 32, MOST_TERMS = 8 };

typedef struct {
    const char *word;
    double power;
} UnitTerm;

/* Scales are long doubles so that a product of several still rounds to the double that one would have typed. */
struct Unit {
    double powers[MOST_DIMENSIONS];
    long double scale;     /* in SI units */
    long double zero;      /* of a reading, in kelvins */
    int months;            /* see unit_months() */
    int calendar_months;   /* the longest of `mo` and `yr` in it */
    double calendar_power; /* of those together */
    /* Its spelling, as `factor` times the terms; with a negative count, there were too many. */
    long double factor;
    UnitTerm terms[MOST_TERMS];
    const char *name;
    int term_count;
    bool absolute; /* a temperature counted from a zero, as against a difference */
    bool named_by_user;
};

struct Units {
    Arena *arena;
    GHashTable *interned, *parsed, *products;
    const char *dimensions[MOST_DIMENSIONS];
    int dimension_count;
    const Unit *one;
};

/* These work on values that are not yet interned. */
Unit unit_of_number(long double number);
Unit unit_of_dimension(int dimension, long double scale);
/* `a` times a power of `b`: never a reading nor a calendar period. */
Unit unit_combine(const Unit *a, const Unit *b, double power);
const Unit *unit_intern(Units *units, const Unit *unit);

/* A whole unit that is not empty. It fails as unit_parse() does. */
bool unit_read(Units *units, const char *text, Unit *unit, char **why);
/* One word, such as `km`, `EUR` or `person`. On false, `*why` is a cause to g_free(). */
bool unit_look_up(Units *units, const char *word, Unit *unit, char **why);
/* A symbol or a name of UDUNITS's, without a prefix. It sets `*why` only if the word is there but cannot be used. */
bool unit_database_find(const char *word, Unit *unit, char **why);

#endif

/* A table of the model that is more than a curve: it has two arguments, or one of words, months or days of the year. */
#ifndef KERNEL_SURFACE_H
#define KERNEL_SURFACE_H

#include <stdbool.h>
#include <stddef.h>

#include "kernel/value.h"

typedef enum {
    SURFACE_UNUSED,  /* the columns of a table with one argument */
    SURFACE_NUMBERS, /* interpolated */
    SURFACE_DAYS,    /* the argument is a date, and is interpolated round the year's end */
    SURFACE_WORDS,   /* the argument is a word's index or a month's number, and picks one row or column */
} SurfaceAxisKind;

typedef struct {
    SurfaceAxisKind kind;
    size_t count;
    /* Numbers, or days of a leap year from 0, which rise strictly. For words, the row or column of each value of the
     * argument, or -1 if the table has none. */
    const double *at;
    const char *const *words; /* for messages: by the argument's value, NULL where there is no such value */
    const char *unit;
} SurfaceAxis;

typedef struct {
    SurfaceAxis rows, columns;
    const double *values; /* by row, then by column; NaN for an empty cell */
    size_t height, width;
    bool hold;
    const char *name;
} Surface;

/* NaN if the table has no value there. The second argument is read only if it has columns. */
double surface_value(const Surface *surface, const double *arguments);
/* Why it has none, to free(). */
char *surface_fault(const Surface *surface, double x, double y);
bool surfaces_are_equal(const Surface *a, const Surface *b);

#endif

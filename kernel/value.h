/* Every value is a double. Its type says how to read it. NaN stands for no value, and is never stored or shown. */
#ifndef KERNEL_VALUE_H
#define KERNEL_VALUE_H

#include <stdint.h>

#include "kernel/time.h"

/* For an enum that takes one byte, as a field of something of which a model has very many. */
#define SMALL_ENUM __attribute__((packed))

typedef enum SMALL_ENUM {
    VALUE_NUMBER,
    VALUE_FLAG,     /* 0 or 1 */
    VALUE_DATE,     /* a Time */
    VALUE_CATEGORY, /* an index into `words` */
    VALUE_GEOMETRY, /* a key: see kernel/geometries.h */
} ValueKind;

typedef struct {
    ValueKind kind;
    uint32_t word_count;
    const char *const *words;
    const char *unit; /* as it was written; "" for none */
} ValueType;

/* From one unit to another. Dividing where the factor is a reciprocal keeps 35 cm at exactly 0.35 m. */
typedef struct {
    double times, over, offset;
} Conversion;

static inline double conversion_apply(Conversion conversion, double value) {
    return value * conversion.times / conversion.over + conversion.offset;
}

/* A place in one of the user's files. Lines and columns count from 1; 0 is unknown, and so is a NULL file. */
typedef struct {
    const char *file;
    uint32_t line, column;
} Location;

enum { VALUE_TEXT_SIZE = TIME_TEXT_SIZE };

/* The fewest digits, from 15 up, that read back exactly. Returns `text`. */
char *value_format_number(double number, char text[VALUE_TEXT_SIZE]);
/* As `export` spells it, without the unit. Returns `text` or a word of the type. A geometry is only "a shape". */
const char *value_format(const ValueType *type, double value, char text[VALUE_TEXT_SIZE]);

/* Byte order, except that runs of digits compare as numbers. Zero only for equal texts. */
int path_compare(const char *a, const char *b);
/* The same up to any '[', so that a stable sort leaves the elements of an array in their order. */
int path_compare_arrays(const char *a, const char *b);

#endif

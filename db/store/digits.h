/* Packs numbers of like size into decimal digits, from which plain SQL gets them back exactly. SQLite takes many times
 * longer over a column for each. */
#ifndef DB_STORE_DIGITS_H
#define DB_STORE_DIGITS_H

#include "db/store/results.h"

enum { DIGITS_MOST_WIDTH = 10 };

/* Each number is `least` plus a whole number of `unit`s, which is written in `width` bytes of two digits each. */
typedef struct {
    double least;
    double unit; /* a power of two */
    int width;
} Digits;

/* How many of the first samples' values can be packed together. */
int digits_fit(const StoredSample *samples, int count, Digits *digits);
/* Fills `count * width` bytes. */
void digits_write(Digits digits, const StoredSample *samples, int count, uint8_t *bytes);
/* The number in the next `width` bytes; NaN if they or `digits` are damaged. */
double digits_read(Digits digits, const uint8_t *bytes);

#endif

#include "engine/analysis/designs.h"

#include <math.h>

/* The names that the tables in Boost's header use. */
typedef uint16_t value_type;
enum { num_polynomials = SOBOL_MOST_DIMENSIONS - 1, max_degree = 15 };
#include "embedded/sobol_table.inc"

enum { SHUFFLE_ROUNDS = 8, LEAST_HALF_BITS = 3 };

/* The finaliser of SplitMix64. */
static uint64_t mix(uint64_t bits) {
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

uint64_t design_key(uint64_t key, uint64_t part) { return mix(mix(key) + (part + 1) * UINT64_C(0x9e3779b97f4a7c15)); }

double design_uniform(uint64_t key, uint64_t index) { return ((double)(design_key(key, index) >> 12) + 0.5) * 0x1p-52; }

double design_within(uint64_t key, uint32_t stratum, uint32_t count) {
    return fmin((stratum + design_uniform(key, stratum)) / count, 1 - 0x1p-53);
}

/* A Feistel network permutes a power of four, and is repeated until the result is one of the things. */
uint32_t design_shuffle(uint64_t key, uint32_t index, uint32_t count) {
    int half = LEAST_HALF_BITS;
    while (UINT64_C(1) << 2 * half < count)
        half++;
    uint64_t mask = (UINT64_C(1) << half) - 1, place = index;
    do {
        for (uint64_t round = 0; round < SHUFFLE_ROUNDS; round++)
            place = (place & mask) << half | ((place >> half ^ design_key(key, round << 32 | (place & mask))) & mask);
    } while (place >= count);
    return (uint32_t)place;
}

double design_latin(uint64_t key, uint32_t index, uint32_t count) {
    return design_within(design_key(key, 0), design_shuffle(design_key(key, 1), index, count), count);
}

SobolAxis design_sobol_axis(uint32_t dimension) {
    SobolAxis axis;
    uint32_t *directions = axis.directions, polynomial = dimension ? sobol_a[dimension - 1] : 1;
    int degree = dimension ? ilogb(polynomial) : SOBOL_BITS;
    for (int bit = 0; bit < SOBOL_BITS; bit++) {
        if (bit < degree) {
            uint32_t first = dimension ? sobol_minit[(dimension - 1) * max_degree + (uint32_t)bit] : 1;
            directions[bit] = first << (SOBOL_BITS - 1 - bit);
            continue;
        }
        directions[bit] = directions[bit - degree] >> degree;
        for (int back = 1; back <= degree; back++)
            directions[bit] ^= polynomial >> (degree - back) & 1 ? directions[bit - back] : 0;
    }
    return axis;
}

double design_sobol(const SobolAxis *axis, uint64_t key, uint32_t index) {
    uint64_t plain = 0, flips = 0;
    for (int bit = 0; index; bit++, index >>= 1)
        plain ^= index & 1 ? axis->directions[bit] : 0;
    /* Each digit flips by a coin of its own for each value of the digits above it. */
    plain |= UINT64_C(1) << SOBOL_BITS;
    for (int below = SOBOL_BITS; below > 0; below--)
        flips = flips << 1 | (design_key(key, plain >> below) & 1);
    return ((double)(uint32_t)(plain ^ flips) + 0.5) * 0x1p-32;
}

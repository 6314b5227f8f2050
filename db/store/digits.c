#include "db/store/digits.h"

#include <math.h>
#include <string.h>

/* A number has fewer than 2^MOST_BITS units, so the difference of two fits SQLite's integers. */
enum { MOST_BITS = 62, FRACTION_BITS = 52, BIAS = 1023, EXPONENT_MASK = 0x7FF };

int digits_fit(const StoredSample *samples, int count, Digits *digits) {
    int lowest = BIAS, highest = -BIAS, fitting = 0; /* the places of the lowest and the highest bit so far */
    double least = INFINITY, most = -INFINITY;
    for (; fitting < count; fitting++) {
        double value = samples[fitting].value;
        uint64_t bits = 0;
        memcpy(&bits, &value, sizeof bits);
        if (bits << 1) {
            int high = (int)(bits >> FRACTION_BITS & EXPONENT_MASK) - BIAS;
            int low = high - FRACTION_BITS + __builtin_ctzll(bits | UINT64_C(1) << FRACTION_BITS);
            if (high > BIAS || low <= -BIAS || MAX(high, highest) - MIN(low, lowest) >= MOST_BITS)
                break;
            lowest = MIN(low, lowest);
            highest = MAX(high, highest);
        }
        least = MIN(least, value);
        most = MAX(most, value);
    }
    if (!fitting)
        return 0;
    *digits = (Digits){least, ldexp(1, lowest), 1};
    for (int64_t span = (int64_t)(most / digits->unit) - (int64_t)(least / digits->unit); span >= 100; span /= 100)
        digits->width++;
    return fitting;
}

void digits_write(Digits digits, const StoredSample *samples, int count, uint8_t *bytes) {
    double per_unit = 1 / digits.unit;
    int64_t least = (int64_t)(digits.least * per_unit);
    for (int i = 0; i < count; i++, bytes += digits.width) {
        uint64_t rest = (uint64_t)((int64_t)(samples[i].value * per_unit) - least);
        for (int at = digits.width; at-- > 0; rest /= 100) {
            uint8_t pair = (uint8_t)(rest % 100);
            bytes[at] = (uint8_t)(pair + pair / 10 * 6); /* the tens go to the upper four bits */
        }
    }
}

double digits_read(Digits digits, const uint8_t *bytes) {
    uint64_t above = 0;
    for (int at = 0; at < digits.width; at++)
        above = above * 100 + bytes[at] - (uint64_t)(bytes[at] >> 4) * 6;
    double least = digits.least / digits.unit;
    int64_t units = 0;
    if (!(fabs(least) < 0x1p62) || __builtin_add_overflow((int64_t)least, above, &units))
        return NAN;
    return (double)units * digits.unit;
}

#include "db/store/firing_offsets.h"

#include <string.h>

enum { WIDTH_OF_BITS = -1, MOST_BITS = 4096, BITS_IN_A_CHARACTER = 6 };

static Time common_divisor(Time a, Time b) { return b ? common_divisor(b, a % b) : a; }

/* Gives the greatest common divisor of the gaps, and how many of those steps each time comes after the first. A
 * product stands in for the division, which would cost more than all the rest. */
static Time count_steps(const Time *times, size_t count, uint64_t *steps) {
    Time step = 0;
    double inverse = 0;
    for (size_t i = 0; i < count; i++) {
        Time offset = times[i] - times[0];
        steps[i] = (uint64_t)(Time)((double)offset * inverse + 0.5);
        if (steps[i] * (uint64_t)step == (uint64_t)offset)
            continue;
        Time divisor = common_divisor(offset, step);
        for (size_t k = 0; divisor != step && k < i; k++)
            steps[k] *= (uint64_t)(step / divisor);
        step = divisor;
        inverse = 1 / (double)step;
        steps[i] = (uint64_t)(offset / step);
    }
    return step;
}

static size_t spell_bits(const uint64_t *steps, size_t count, char *text) {
    size_t length = steps[count - 1] / BITS_IN_A_CHARACTER + 1;
    memset(text, '0', length);
    for (size_t i = 0; i < count; i++) {
        uint32_t place = (uint32_t)steps[i] / BITS_IN_A_CHARACTER;
        text[place] = (char)(text[place] + (1 << ((uint32_t)steps[i] - place * BITS_IN_A_CHARACTER)));
    }
    return length;
}

/* Gives the width of each. */
static int spell_digits(const uint64_t *steps, size_t count, char *text) {
    int width = 0;
    for (uint64_t most = steps[count - 1]; most; most /= 10)
        width++;
    for (size_t i = 0; i < count; i++, text += width) {
        uint64_t rest = steps[i];
        for (int place = width; place-- > 0; rest /= 10)
            text[place] = (char)('0' + rest % 10);
    }
    return width;
}

FiringOffsets firing_offsets_spell(const Time *times, size_t count, char text[FIRING_OFFSETS_SIZE]) {
    uint64_t steps[FIRINGS_IN_A_CHUNK] = {0};
    Time step = count_steps(times, count, steps);
    bool repeats = false;
    for (size_t i = 1; i < count; i++)
        repeats |= steps[i] == steps[i - 1];
    uint64_t last = steps[count - 1];
    if (!step || (!repeats && last == count - 1))
        return (FiringOffsets){step, 0, 0};
    if (!repeats && last < MOST_BITS && last / BITS_IN_A_CHARACTER < 2 * count)
        return (FiringOffsets){step, WIDTH_OF_BITS, spell_bits(steps, count, text)};
    int width = spell_digits(steps, count, text);
    return (FiringOffsets){step, width, count * (size_t)width};
}

static Time time_after(Time first, uint64_t steps, Time step) {
    return (Time)((uint64_t)first + steps * (uint64_t)step);
}

/* A row that a branch has cut short keeps the bits of its later firings. */
static bool read_bits(FiringOffsets offsets, const char *text, Time first, Time *times, size_t count) {
    size_t found = 0;
    for (size_t place = 0; place < offsets.length; place++)
        for (unsigned bits = (unsigned)(text[place] - '0'); bits && found < count; bits &= bits - 1)
            times[found++] = time_after(first, place * BITS_IN_A_CHARACTER + (size_t)__builtin_ctz(bits), offsets.step);
    return found == count;
}

bool firing_offsets_read(FiringOffsets offsets, const char *text, Time first, Time *times, size_t count) {
    if (offsets.width < 0)
        return read_bits(offsets, text, first, times, count);
    if (offsets.length < (size_t)offsets.width * count)
        return false;
    for (size_t i = 0; i < count; i++) {
        uint64_t steps = offsets.width ? 0 : i;
        for (int place = 0; place < offsets.width; place++)
            steps = 10 * steps + (uint64_t)(*text++ - '0');
        times[i] = time_after(first, steps, offsets.step);
    }
    return true;
}

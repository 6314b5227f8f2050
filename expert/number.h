/* The arithmetic of rules. What no integer holds goes on as a float, and `round` and `mod` agree with those of
 * formulas. */
#ifndef EXPERT_NUMBER_H
#define EXPERT_NUMBER_H

#include <math.h>
#include <stdbool.h>

typedef struct {
    bool is_whole;
    long long whole;
    double real; /* also of a whole number */
} Number;

static inline Number number_whole(long long whole) { return (Number){true, whole, (double)whole}; }

static inline Number number_real(double real) { return (Number){.real = real}; }

/* `real` has no fraction. */
static inline Number number_whole_if_it_fits(double real) {
    return fabs(real) < 0x1p63 ? number_whole((long long)real) : number_real(real);
}

static inline Number number_add(Number a, Number b) {
    long long whole = 0;
    return a.is_whole && b.is_whole && !__builtin_add_overflow(a.whole, b.whole, &whole) ? number_whole(whole)
                                                                                         : number_real(a.real + b.real);
}

static inline Number number_subtract(Number a, Number b) {
    long long whole = 0;
    return a.is_whole && b.is_whole && !__builtin_sub_overflow(a.whole, b.whole, &whole) ? number_whole(whole)
                                                                                         : number_real(a.real - b.real);
}

static inline Number number_multiply(Number a, Number b) {
    long long whole = 0;
    return a.is_whole && b.is_whole && !__builtin_mul_overflow(a.whole, b.whole, &whole) ? number_whole(whole)
                                                                                         : number_real(a.real * b.real);
}

static inline Number number_truncate(Number a) { return a.is_whole ? a : number_whole_if_it_fits(trunc(a.real)); }

static inline Number number_round(Number a) { return a.is_whole ? a : number_whole_if_it_fits(round(a.real)); }

static inline Number number_abs(Number a) { return a.real < 0 ? number_subtract(number_whole(0), a) : a; }

/* As in CLIPS, `div` first drops the fractions of its arguments. NaN for a division by zero. */
static inline Number number_divide_whole(Number a, Number b) {
    a = number_truncate(a);
    b = number_truncate(b);
    if (b.is_whole && b.whole == 0)
        return number_real(NAN);
    if (a.is_whole && b.is_whole)
        return b.whole == -1 ? number_multiply(a, b) : number_whole(a.whole / b.whole);
    return number_whole_if_it_fits(trunc(a.real / b.real));
}

/* NaN for a division by zero. */
static inline Number number_modulo(Number a, Number b) {
    if (b.real == 0)
        return number_real(NAN);
    Number rest = !a.is_whole || !b.is_whole ? number_real(fmod(a.real, b.real) + 0.0)
                                             : number_whole(b.whole == -1 || b.whole == 0 ? 0 : a.whole % b.whole);
    return rest.real != 0 && (rest.real < 0) != (b.real < 0) ? number_add(rest, b) : rest;
}

#endif

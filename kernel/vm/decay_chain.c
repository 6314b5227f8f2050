/* The usual sum of exponentials divides by the differences of the rates, and fails where two are alike. This takes the
 * exponential of the chain's matrix by scaling and squaring instead. With the diagonal shifted, no term is negative, so
 * every share keeps its digits even where the rates are twenty orders of magnitude apart. */
#include "kernel/vm/decay_chain.h"

#include <string.h>

#include "kernel/memory.h"

enum { TERMS = 18, MOST_KEY = 1 + CHAIN_MOST_MEMBERS + 3 * CHAIN_MOST_LINKS };

/* Matrices are lower triangular, and stored by rows. */
static void multiply(const double *a, const double *b, double *product, size_t size) {
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j <= i; j++) {
            double sum = 0;
            for (size_t k = j; k <= i; k++)
                sum += a[i * size + k] * b[k * size + j];
            product[i * size + j] = sum;
        }
    }
}

/* Of a matrix with no negative entry and a diagonal of 1 at most. An entry's first term may be as late as `size`. */
static void sum_series(const double *matrix, double *sum, double *spare, size_t size) {
    for (size_t term = size + TERMS; term > 0; term--) {
        multiply(matrix, sum, spare, size);
        for (size_t i = 0; i < size; i++)
            for (size_t j = 0; j <= i; j++)
                sum[i * size + j] = (i == j) + spare[i * size + j] / (double)term;
    }
}

/* The share of each member's amount that ends in the result. One more member gathers what decays of the last,
 * and another the mean of that. */
static void find_shares(ChainResult result, size_t members, size_t link_count, const double *arguments,
                        double *shares) {
    const double *rates = arguments + 1, *links = rates + members;
    size_t size = members + (result != CHAIN_LEFT) + (result == CHAIN_MEAN_DECAYED), area = size * size;
    double fastest = 0;
    for (size_t i = 0; i < members; i++)
        fastest = fmax(fastest, rates[i]);
    int halvings = 0;
    if (fastest * arguments[0] > 1)
        frexp(fmin(fastest * arguments[0], 0x1p1000), &halvings);
    double span = ldexp(arguments[0], -halvings);
    double *room = memory_new(3 * area, sizeof(double)), *matrix = room, *power = room + area, *spare = power + area;
    for (size_t i = 0; i < size; i++)
        matrix[i * size + i] = (fastest - (i < members ? rates[i] : 0)) * span;
    for (const double *link = links; link < links + 3 * link_count; link += 3)
        matrix[(size_t)link[1] * size + (size_t)link[0]] += link[2] * span;
    if (result != CHAIN_LEFT)
        matrix[members * size + members - 1] = rates[members - 1] * span;
    if (result == CHAIN_MEAN_DECAYED)
        matrix[area - 2] = ldexp(1, -halvings);
    sum_series(matrix, power, spare, size);
    double shift = exp(-fastest * span);
    for (size_t i = 0; i < area; i++)
        power[i] *= shift;
    for (int doubled = 0;; doubled++) {
        for (size_t i = 0; i < size; i++)
            power[i * size + i] = i < members ? exp(-rates[i] * ldexp(span, doubled)) : 1;
        if (doubled == halvings)
            break;
        multiply(power, power, spare, size);
        memcpy(power, spare, area * sizeof(double));
    }
    memcpy(shares, power + area - size, members * sizeof(double));
    free(room);
}

/* For a substance with no parent, after `lives` times its mean life. */
static double share_alone(ChainResult result, double lives) {
    if (result != CHAIN_MEAN_DECAYED)
        return result == CHAIN_LEFT ? exp(-lives) : -expm1(-lives);
    /* The series keeps the digits of a slow decay. */
    return lives < 1e-3 ? lives / 2 * (1 - lives / 3 * (1 - lives / 4 * (1 - lives / 5))) : 1 + expm1(-lives) / lives;
}

double service_chain(Machine *machine, Operand operand, const double *arguments) {
    /* The shares of the last chain, since a model asks for them once for each member as it loads. */
    static _Thread_local struct {
        uint32_t operand;
        double key[MOST_KEY], shares[CHAIN_MOST_MEMBERS];
    } last;
    (void)machine;
    ChainResult result = operand.index >> 16;
    size_t members = operand.index & 0xFF, links = operand.index >> 8 & 0xFF, key_length = 1 + members + 3 * links;
    const double *amounts = arguments + key_length;
    if (members == 1)
        return amounts[0] * share_alone(result, arguments[1] * arguments[0]);
    size_t same = 0;
    while (last.operand == operand.index && same < key_length && last.key[same] == arguments[same])
        same++;
    if (same < key_length) {
        find_shares(result, members, links, arguments, last.shares);
        last.operand = operand.index;
        memcpy(last.key, arguments, key_length * sizeof(double));
    }
    double sum = 0;
    for (size_t i = 0; i < members; i++)
        sum += last.shares[i] * amounts[i];
    return sum;
}

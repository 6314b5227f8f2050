#include "kernel/stages.h"

#include <math.h>
#include <stdlib.h>

#include "kernel/memory.h"

Stages stages_new(uint32_t count, double residence) {
    double *shares = memory_new(2 * (size_t)count + 1, sizeof *shares);
    return (Stages){count, residence, .stretch = -1, .exactly = shares, .at_least = shares + count};
}

void stages_free(Stages *stages) { free(stages->exactly); }

/* Poisson's distribution up to `last`, from its mode outwards, since its first term alone could underflow. */
static void fill_poisson(double *terms, uint32_t last, double mean) {
    uint32_t mode = (uint32_t)mean;
    double sum = terms[mode] = 1;
    for (uint32_t j = mode; j < last; j++)
        sum += terms[j + 1] = terms[j] < 1e-280 ? 0 : terms[j] * mean / (j + 1);
    for (uint32_t j = mode; j > 0; j--)
        sum += terms[j - 1] = terms[j] < 1e-280 ? 0 : terms[j] * j / mean;
    for (uint32_t j = 0; j <= last; j++)
        terms[j] /= sum;
}

/* The number of stages that anything moves on in a stretch has Poisson's distribution. */
static void prepare(Stages *stages, Time stretch) {
    if (stages->stretch == stretch)
        return;
    uint32_t count = stages->count;
    double moves = (double)stretch / stages->residence;
    stages->stretch = stretch;
    stages->reach = 0;
    if (moves > 2.0 * count + 800) { /* all that was there has left */
        for (uint32_t j = 0; j <= count; j++)
            stages->at_least[j] = 1;
        stages->through = (double)stretch - count * stages->residence;
        return;
    }
    uint32_t last = (uint32_t)(fmax(count, moves) + 10 * sqrt(moves)) + 20;
    double terms[last + 1], tail = 0, beyond = 0;
    fill_poisson(terms, last, moves);
    for (uint32_t j = last + 1; j-- > 0;) {
        tail += terms[j];
        if (j > count)
            beyond += tail;
        else
            stages->at_least[j] = tail;
        if (j < count)
            stages->exactly[j] = terms[j];
        if (j < count && !stages->reach && tail > 1e-30)
            stages->reach = j + 1;
    }
    stages->through = beyond * stages->residence;
}

static double amount_after(const Stages *stages, const double *amounts, double input, uint32_t stage) {
    double amount = input * stages->residence * stages->at_least[stage + 1];
    for (uint32_t j = 0; j <= stage && j < stages->reach; j++)
        amount += amounts[stage - j] * stages->exactly[j];
    return fabs(amount) < 1e-250 ? 0 : amount; /* near 1e-308, numbers lose their digits */
}

double stages_advance(Stages *stages, double *amounts, double input, Time stretch) {
    if (!stretch)
        return 0;
    prepare(stages, stretch);
    double left = input * stages->through;
    for (uint32_t i = stages->count; i-- > 0;) {
        left += amounts[i] * stages->at_least[stages->count - i];
        amounts[i] = amount_after(stages, amounts, input, i);
    }
    return left;
}

double stages_outflow(Stages *stages, const double *amounts, double input, Time stretch) {
    prepare(stages, stretch);
    return amount_after(stages, amounts, input, stages->count - 1) / stages->residence;
}

double stages_through(Stages *stages, Time stretch) {
    prepare(stages, stretch);
    return stages->through;
}

/* What would have left within its step leaves one step later, which adds `through` to the mean delay. */
double stages_fit_residence(uint32_t count, Time length, Time step) {
    double low = 0, high = (double)length / count;
    Stages stages = stages_new(count, high);
    for (int i = 0; i < 60; i++) {
        stages.stretch = -1;
        double excess = count * stages.residence + stages_through(&stages, step) - (double)length;
        *(excess > 0 ? &high : &low) = stages.residence;
        if (low == high)
            break;
        stages.residence = (low + high) / 2;
    }
    stages_free(&stages);
    return high;
}

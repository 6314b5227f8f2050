/* Percentiles, linear between order statistics. */
#ifndef KERNEL_PERCENTILE_H
#define KERNEL_PERCENTILE_H

#include <stddef.h>

/* A percentile lies `fraction` of the way between two of the values in rising order, which count from 0. */
typedef struct {
    size_t below, above;
    double fraction;
} PercentilePlace;

static inline PercentilePlace percentile_place(double percent, size_t count) {
    double position = percent * (double)(count - 1) / 100;
    size_t below = (size_t)position;
    return (PercentilePlace){below, below + (position > (double)below), position - (double)below};
}

static inline double percentile_between(PercentilePlace place, double below, double above) {
    return below + (above - below) * place.fraction;
}

#endif

/* Figures over replicates, with their 95 % intervals. All take values in rising order, at least one. `worth` is the
 * number of independent values that they stand for. */
#ifndef ENGINE_STUDY_STATISTICS_H
#define ENGINE_STUDY_STATISTICS_H

#include <stdbool.h>
#include <stddef.h>

/* `low` and `high` are NaN if there is no interval, as with one value. One is infinite if the values are too few to
 * bound that side. */
typedef struct {
    double value, low, high;
} Estimate;

/* The worth of values in the order of their replicates, where those that lie `cycle` apart share their weather. It is
 * `cycle` if the weather decides all, and nearly `count` if it decides nothing. A cycle below 2 is none. */
double statistics_worth(const double *values, size_t count, size_t cycle);

void statistics_sort(double *values, size_t count);

/* By Student's t. */
Estimate statistics_mean(const double *sorted, size_t count);
/* The sample's standard deviation, with Bonett's interval, which allows for the weight of the tails. */
Estimate statistics_sd(const double *sorted, size_t count, double worth);
/* Linear between order statistics, as are the ends of its interval. The least and the greatest value have none. */
Estimate statistics_percentile(const double *sorted, size_t count, double percent);
/* Clopper and Pearson's, for what happened `hits` times in `count` trials. */
Estimate statistics_probability(double hits, double count);
/* The same for `hits` among `count` replicates. */
Estimate statistics_share(size_t hits, size_t count, double worth);

/* A criterion over its replicates: the mean if `percent` is NaN. A condition's values are 0 or 1, or are shares of
 * periods, and the interval of their mean is binomial. */
Estimate statistics_join(const double *sorted, size_t count, double worth, double percent, bool is_condition);

typedef enum { LIMIT_KEPT, LIMIT_UNSURE, LIMIT_PASSED } LimitVerdict;

/* A value on the limit keeps it, and so does any value if the limit is NaN. */
LimitVerdict statistics_judge(Estimate estimate, double limit, bool high_is_bad);

#endif

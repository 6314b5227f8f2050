#include "engine/study/statistics.h"

#include <math.h>
#include <stdlib.h>

#include "kernel/compare.h"
#include "kernel/percentile.h"
#include "kernel/quantiles.h"

#define TAIL 0.025 /* what an interval leaves out on each side */

enum { BISECTIONS = 50 };

/* From the variance of a mean over clusters. */
double statistics_worth(const double *values, size_t count, size_t cycle) {
    if (cycle < 2 || count <= cycle)
        return (double)count;
    long double mean = 0, squares = 0, cluster_squares = 0;
    for (size_t i = 0; i < count; i++)
        mean += (values[i] - mean) / (i + 1);
    for (size_t first = 0; first < cycle; first++) {
        long double sum = 0;
        for (size_t i = first; i < count; i += cycle) {
            sum += values[i] - mean;
            squares += (values[i] - mean) * (values[i] - mean);
        }
        cluster_squares += sum * sum;
    }
    if (cluster_squares == 0)
        return (double)(squares == 0 ? cycle : count);
    double worth = (double)(1 + squares * count * (cycle - 1) / (cluster_squares * cycle));
    return fmin(fmax(worth, (double)cycle), (double)count);
}

void statistics_sort(double *values, size_t count) { qsort(values, count, sizeof *values, compare_doubles); }

/* About the median, so that equal values have exactly that mean. */
static double mean_of(const double *sorted, size_t count) {
    double middle = sorted[count / 2], sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += sorted[i] - middle;
    return middle + sum / (double)count;
}

/* Of the distances from the mean, squared `times` times. A long double holds what would overflow a double. */
static long double sum_of_powers(const double *sorted, size_t count, double mean, int times) {
    long double sum = 0;
    for (size_t i = 0; i < count; i++) {
        long double square = ((long double)sorted[i] - mean) * ((long double)sorted[i] - mean);
        sum += times > 1 ? square * square : square;
    }
    return sum;
}

static double student(double freedom) {
    double x = beta_quantile(1 - 2 * TAIL, 0.5, freedom / 2);
    return sqrt(freedom * x / (1 - x));
}

static Estimate mean_of_number(const double *sorted, size_t count, double worth) {
    double mean = mean_of(sorted, count), n = (double)count;
    double reach =
        count < 2 ? NAN : student(worth - 1) * (double)sqrtl(sum_of_powers(sorted, count, mean, 1) / (n * (worth - 1)));
    return (Estimate){mean, mean - reach, mean + reach};
}

Estimate statistics_mean(const double *sorted, size_t count) { return mean_of_number(sorted, count, (double)count); }

Estimate statistics_sd(const double *sorted, size_t count, double worth) {
    if (count < 2)
        return (Estimate){NAN, NAN, NAN};
    double mean = mean_of(sorted, count), n = (double)count, z = normal_quantile(1 - TAIL);
    long double squares = sum_of_powers(sorted, count, mean, 1);
    double sd = (double)sqrtl(squares / (n - 1));
    if (sd == 0)
        return (Estimate){0, 0, 0};
    if (worth < 3) /* where the formula gives ends like 1e27 */
        return (Estimate){sd, 0, INFINITY};
    size_t trimmed = count > 5 ? (size_t)(n / (2 * sqrt(n - 4))) : 0;
    double centre = mean_of(sorted + trimmed, count - 2 * trimmed);
    double kurtosis = (double)(n * sum_of_powers(sorted, count, centre, 2) / (squares * squares)),
           scale = worth / (worth - z);
    double reach = exp(z * scale * sqrt((kurtosis - (worth - 3) / worth) / (worth - 1)) / 2);
    return (Estimate){sd, fmin(sd * sqrt(scale) / reach, sd), sd * sqrt(scale) * reach};
}

static double value_at(const double *sorted, PercentilePlace place) {
    return percentile_between(place, sorted[place.below], sorted[place.above]);
}

/* The order statistic, whole or not, that lies under the quantile `share` with this probability. */
static double order_statistic(const double *sorted, size_t count, double worth, double share, double probability) {
    double low = 1, high = worth, ends = high + 1;
    if (beta_share(share, low, high) < probability)
        return probability > 0.5 ? -INFINITY : sorted[0];
    if (beta_share(share, high, low) > probability)
        return probability < 0.5 ? INFINITY : sorted[count - 1];
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        *(beta_share(share, middle, ends - middle) > probability ? &low : &high) = middle;
    }
    return value_at(sorted, percentile_place(100 * (low - 1) / (worth - 1), count));
}

static Estimate percentile_of(const double *sorted, size_t count, double worth, double percent) {
    double value = value_at(sorted, percentile_place(percent, count));
    if (count < 2 || percent == 0 || percent == 100)
        return (Estimate){value, NAN, NAN};
    return (Estimate){value, fmin(order_statistic(sorted, count, worth, percent / 100, 1 - TAIL), value),
                      fmax(order_statistic(sorted, count, worth, percent / 100, TAIL), value)};
}

/* What is the same in every replicate is taken not to depend on chance, as it is for a mean. */
static Estimate percentile_of_number(const double *sorted, size_t count, double worth, double percent) {
    Estimate estimate = percentile_of(sorted, count, worth, percent);
    bool is_fixed = !isnan(estimate.low) && sorted[0] == sorted[count - 1];
    return is_fixed ? (Estimate){estimate.value, estimate.value, estimate.value} : estimate;
}

Estimate statistics_percentile(const double *sorted, size_t count, double percent) {
    return percentile_of_number(sorted, count, (double)count, percent);
}

Estimate statistics_probability(double hits, double count) {
    return (Estimate){hits / count, hits > 0 ? beta_quantile(TAIL, hits, count - hits + 1) : 0,
                      hits < count ? beta_quantile(1 - TAIL, hits + 1, count - hits) : 1};
}

Estimate statistics_share(size_t hits, size_t count, double worth) {
    Estimate estimate = statistics_probability(hits == count ? worth : (double)hits * (worth / (double)count), worth);
    estimate.value = (double)hits / (double)count;
    return estimate;
}

/* Shares of periods spread less than zeros and ones do, and so count as more trials (Korn and Graubard, 1998). */
static Estimate mean_of_condition(const double *sorted, size_t count, double worth) {
    double mean = mean_of(sorted, count), n = (double)count, trials = worth;
    bool has_shares = false;
    for (size_t i = 0; i < count; i++)
        has_shares |= sorted[i] != 0 && sorted[i] != 1;
    if (count < 2 || (has_shares && sorted[0] == sorted[count - 1]))
        return mean_of_number(sorted, count, worth);
    if (has_shares) {
        double widening = student(worth - 1) / normal_quantile(1 - TAIL);
        double variance = (double)sum_of_powers(sorted, count, mean, 1) / (n * (worth - 1));
        trials = fmax(mean * (1 - mean) / (variance * widening * widening), worth);
    }
    Estimate estimate = statistics_probability(mean * trials, trials);
    estimate.value = mean;
    return estimate;
}

Estimate statistics_join(const double *sorted, size_t count, double worth, double percent, bool is_condition) {
    if (isnan(percent))
        return (is_condition ? mean_of_condition : mean_of_number)(sorted, count, worth);
    if (!is_condition)
        return percentile_of_number(sorted, count, worth, percent);
    Estimate estimate = percentile_of(sorted, count, worth, percent);
    return (Estimate){estimate.value, estimate.low < 0 ? 0 : estimate.low, estimate.high > 1 ? 1 : estimate.high};
}

LimitVerdict statistics_judge(Estimate estimate, double limit, bool high_is_bad) {
    double low = isnan(estimate.low) ? estimate.value : estimate.low;
    double high = isnan(estimate.high) ? estimate.value : estimate.high;
    if (high_is_bad ? low > limit : high < limit)
        return LIMIT_PASSED;
    return (high_is_bad ? high > limit : low < limit) ? LIMIT_UNSURE : LIMIT_KEPT;
}

/* The logarithm of a gamma variable and the logit of a beta one have log-concave densities. So the logarithms of their
 * tails are concave, and Newton's method on those converges from anywhere. */
#include "kernel/quantiles.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>

enum { MOST_TERMS = 100000, MOST_STEPS = 100 };
/* Above this shape or mean, a corrected normal distribution is as exact as the series, and far quicker. */
#define NEARLY_NORMAL 1e6
#define TINY 1e-300

double normal_share(double z) { return erfc(-z * M_SQRT1_2) / 2; }

/* Hastings's approximation, and two steps of Halley's method. */
double normal_quantile(double u) {
    double tail = u < 0.5 ? u : 1 - u, t = sqrt(-2 * log(tail));
    double z = (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308))) - t;
    for (int step = 0; step < 2; step++) {
        double excess = (normal_share(z) - tail) * sqrt(2 * M_PI) * exp(z * z / 2);
        z -= excess / (1 + z * excess / 2);
    }
    return u < 0.5 ? z : u > 0.5 ? -z : 0;
}

double cut_normal_quantile(double u, double low, double high) {
    const double furthest = -35; /* beyond it the share underflows, and the tail is all but exponential */
    double sign = low + high > 0 ? -1 : 1, from = sign < 0 ? -high : low, to = sign < 0 ? -low : high;
    u = sign < 0 ? 1 - u : u;
    if (to < furthest)
        return sign * (to - log1p((1 - u) * expm1(to * (to - from))) / to);
    double below = normal_share(from);
    return sign * normal_quantile(fmin(fmax(below + u * (normal_share(to) - below), TINY), 1 - DBL_EPSILON / 2));
}

/* lgamma() writes to a global. */
static double log_gamma(double x) { return lgamma_r(x, &(int){0}); }

/* Logarithms: of the shares on either side of a point, and of the density there. */
typedef struct {
    double below, above, density;
} Tails;

static Tails tails_of(double tail, bool is_below, double density) {
    double other = log(-expm1(fmin(tail, -TINY)));
    return is_below ? (Tails){tail, other, density} : (Tails){other, tail, density};
}

/* A continued fraction, by Lentz's method. */
typedef struct {
    double value, c, d;
} Fraction;

/* False once it no longer changes. */
static bool fraction_extend(Fraction *fraction, double numerator, double denominator) {
    double d = denominator + numerator * fraction->d, c = denominator + numerator / fraction->c;
    fraction->d = 1 / (fabs(d) < TINY ? TINY : d);
    fraction->c = fabs(c) < TINY ? TINY : c;
    fraction->value *= fraction->c * fraction->d;
    return fabs(fraction->c * fraction->d - 1) > 2 * DBL_EPSILON;
}

typedef struct {
    double a, b;
    double scale; /* the logarithm of the gamma or beta function */
} Family;

/* At the logarithm `t`. */
static Tails gamma_tails(const Family *family, double t) {
    double a = family->a, x = exp(t), density = a * t - x - family->scale;
    if (x < a + 1) {
        double term = 1 / a, sum = term;
        for (int n = 1; n < MOST_TERMS && term > sum * DBL_EPSILON; n++)
            sum += term *= x / (a + n);
        return tails_of(density + log(sum), true, density);
    }
    Fraction fraction = {x + 1 - a, x + 1 - a, 0};
    int n = 1;
    while (n < MOST_TERMS && fraction_extend(&fraction, n * (a - n), x + 1 - a + 2 * n))
        n++;
    return tails_of(density - log(fraction.value), false, density);
}

static double log_logistic(double t) { return fmin(t, 0) - log1p(exp(-fabs(t))); }

/* At the logit `t`. */
static Tails beta_tails(const Family *family, double t) {
    double density = family->a * log_logistic(t) + family->b * log_logistic(-t) - family->scale;
    bool is_below = t < log((family->a + 1) / (family->b + 1));
    double a = is_below ? family->a : family->b, b = is_below ? family->b : family->a;
    double x = exp(log_logistic(is_below ? t : -t));
    Fraction fraction = {1, 1, 0};
    for (int m = 0; m < MOST_TERMS; m++) {
        double middle = a + 2 * m + 1;
        bool changes = fraction_extend(&fraction, -(a + m) * (a + b + m) * x / ((middle - 1) * middle), 1);
        if (!fraction_extend(&fraction, (m + 1) * (b - m - 1) * x / (middle * (middle + 1)), 1) && !changes)
            break;
    }
    return tails_of(density - log(a * fraction.value), is_below, density);
}

static double solve(Tails (*tails)(const Family *, double), const Family *family, double u, double t, double most) {
    double target = u < 0.5 ? log(u) : log1p(-u);
    for (int step = 0; step < MOST_STEPS; step++) {
        Tails at = tails(family, t);
        double tail = u < 0.5 ? at.below : at.above, move = (target - tail) * exp(tail - at.density);
        t = fmin(u < 0.5 ? t + move : t - move, most);
        if (!(fabs(target - tail) > 1e-8)) /* the step just made has squared this */
            break;
    }
    return t;
}

double gamma_quantile(double u, double shape) {
    double root = 1 - 1 / (9 * shape) + normal_quantile(u) / (3 * sqrt(shape)); /* Wilson and Hilferty's */
    if (shape > NEARLY_NORMAL)
        return shape * root * root * root;
    Family family = {shape, 0, log_gamma(shape)};
    double guess = fmax((log(u * shape) + family.scale) / shape, root > 0 ? log(shape) + 3 * log(root) : -INFINITY);
    return exp(solve(gamma_tails, &family, u, guess, log(shape + 10 * sqrt(shape) + 50)));
}

/* Whether the share `u` is reached by the counts up to `count`. */
static bool poisson_reaches(double count, double mean, double u) {
    Tails at = gamma_tails(&(Family){count + 1, 0, log_gamma(count + 1)}, log(mean));
    return u < 0.5 ? at.above >= log(u) : at.below <= log1p(-u);
}

double poisson_quantile(double u, double mean) {
    const double few = 50;
    if (mean < few) {
        double term = exp(-mean), sum = term;
        int count = 0;
        while (sum < u && term > sum * DBL_EPSILON)
            sum += term *= mean / ++count;
        return count;
    }
    double z = normal_quantile(u), count = fmax(round(mean + sqrt(mean) * z + (z * z - 1) / 6), 0);
    if (mean > NEARLY_NORMAL)
        return count;
    while (count > 0 && poisson_reaches(count - 1, mean, u))
        count--;
    while (!poisson_reaches(count, mean, u))
        count++;
    return count;
}

static Family beta_family(double a, double b) { return (Family){a, b, log_gamma(a) + log_gamma(b) - log_gamma(a + b)}; }

double beta_share(double x, double a, double b) {
    Family family = beta_family(a, b);
    return x <= 0 ? 0 : x >= 1 ? 1 : exp(beta_tails(&family, log(x) - log1p(-x)).below);
}

double beta_quantile(double u, double a, double b) {
    if (fmin(a, b) > NEARLY_NORMAL) { /* by the mean, variance and third cumulant of the logit */
        double z = normal_quantile(u), variance = 1 / a + 1 / b;
        return exp(log_logistic(log(a / b) + (1 / b - 1 / a) * (z * z + 2) / 6 + z * sqrt(variance)));
    }
    if (fmax(a, b) > NEARLY_NORMAL * NEARLY_NORMAL) /* beside it, the logarithms would lose the smaller parameter */
        return a < b ? gamma_quantile(u, a) / b : 1 - gamma_quantile(1 - u, b) / a;
    Family family = beta_family(a, b);
    return exp(log_logistic(solve(beta_tails, &family, u, log(a / b), INFINITY)));
}

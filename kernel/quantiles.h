/* Quantile functions that have no closed form. Each gives the value below which the share `u` of its distribution lies,
 * for `u` in (0, 1) and positive parameters. */
#ifndef KERNEL_QUANTILES_H
#define KERNEL_QUANTILES_H

/* The standard normal distribution: the share below `z`, and the inverse of that. */
double normal_share(double z);
double normal_quantile(double u);
/* The same, cut to the part between `low` and `high`. */
double cut_normal_quantile(double u, double low, double high);

/* With a scale of 1. */
double gamma_quantile(double u, double shape);
double poisson_quantile(double u, double mean);

double beta_share(double x, double a, double b);
double beta_quantile(double u, double a, double b);

#endif

#include "base/score.h"

#include <glib.h>

const char *const LOSS_NAMES[LOSS_COUNT] = {"squares", "nse", "kge"};
const char *const TRANSFORM_NAMES[TRANSFORM_COUNT] = {"none", "log", "sqrt"};

typedef struct {
    double model, data;
} Means;

/* Sums of products about the means, apart from `errors`. */
typedef struct {
    double model, data, both;
    double errors;          /* the sum of the squared errors */
    double centred, lagged; /* of each error with itself, and with the one before */
} Products;

/* They are taken about the first pair, so that equal values have exactly that mean. */
static inline Means find_means(const Pairing *pairing, Transform transform, Score *score) {
    Means first = {0}, sums = {0};
    size_t count = 0;
    for (size_t i = 0; i < pairing->done; i++) {
        if (isnan(pairing->modelled[i]))
            continue;
        Means pair = {transform_apply(transform, pairing->modelled[i]),
                      transform_apply(transform, pairing->observed->values[i])};
        if (!isfinite(pair.model))
            score->bad_row = MIN(score->bad_row, i);
        if (!count++)
            first = pair;
        sums.model += pair.model - first.model;
        sums.data += pair.data - first.data;
    }
    score->count = count;
    return (Means){first.model + sums.model / (double)count, first.data + sums.data / (double)count};
}

static inline Products find_products(const Pairing *pairing, Transform transform, Means means) {
    Products sums = {0};
    double before = 0;
    for (size_t i = 0; i < pairing->done; i++) {
        if (isnan(pairing->modelled[i]))
            continue;
        double model = transform_apply(transform, pairing->modelled[i]);
        double data = transform_apply(transform, pairing->observed->values[i]);
        sums.errors += (model - data) * (model - data);
        model -= means.model;
        data -= means.data;
        sums.model += model * model;
        sums.data += data * data;
        sums.both += model * data;
        sums.centred += (model - data) * (model - data);
        sums.lagged += (model - data) * before;
        before = model - data;
    }
    return sums;
}

static double finite_or_nan(double value) { return isfinite(value) ? value : NAN; }

/* Gupta and others (2009). A model that never changes has a correlation of 0, as in Knoben and others (2019). */
static double kge_distance(Means means, Products sums) {
    double correlation = sums.model > 0 ? sums.both / (sqrt(sums.model) * sqrt(sums.data)) : 0;
    return finite_or_nan(hypot(hypot(correlation - 1, sqrt(sums.model / sums.data) - 1), means.model / means.data - 1));
}

static double row_sd(const Observed *observed) { return isnan(observed->sd) ? 1 : observed->sd; }

Score score_pairing(const Pairing *pairing) {
    const Observed *observed = pairing->observed;
    Score score = {0, observed->outside + observed->count - pairing->done, 0, SIZE_MAX, NAN, NAN, NAN, NAN, NAN, NAN};
    /* The usual case has loops of its own, with no calls in them. */
    bool is_plain = observed->transform == TRANSFORM_NONE;
    Means means =
        is_plain ? find_means(pairing, TRANSFORM_NONE, &score) : find_means(pairing, observed->transform, &score);
    score.unpaired = pairing->done - score.count;
    if (!score.count || score.bad_row != SIZE_MAX)
        return score;
    Products sums =
        is_plain ? find_products(pairing, TRANSFORM_NONE, means) : find_products(pairing, observed->transform, means);
    if (!isfinite(sums.errors + sums.model + sums.data))
        return score;
    double losses[] = {[LOSS_SQUARES] = finite_or_nan(sums.errors / row_sd(observed) / row_sd(observed)),
                       [LOSS_NSE] = finite_or_nan(sums.errors / sums.data),
                       [LOSS_KGE] = kge_distance(means, sums)};
    score.loss = losses[observed->by];
    score.nse = 1 - losses[LOSS_NSE];
    score.kge = 1 - losses[LOSS_KGE];
    score.rmse = sqrt(sums.errors / (double)score.count);
    score.bias = means.model - means.data;
    score.autocorrelation = finite_or_nan(sums.lagged / sums.centred);
    return score;
}

char *score_problem(const Pairing *pairing, const Score *score) {
    const Observed *observed = pairing->observed;
    char time[TIME_TEXT_SIZE];
    size_t row = score->bad_row;
    if (!isnan(score->loss))
        return NULL;
    if (row != SIZE_MAX && isfinite(pairing->modelled[row]))
        return g_strdup_printf("'transform: %s' cannot take %g, the value of '%s' for the row at %s (%s:%u)",
                               TRANSFORM_NAMES[observed->transform], pairing->modelled[row], observed->of,
                               time_format(observed->times[row], time), observed->origin, observed->lines[row]);
    if (!score->count && score->unpaired)
        return g_strdup_printf("'%s' had no value at any of its rows", observed->of);
    if (!score->count)
        return g_strdup("the run has reached none of its rows");
    if (isnan(score->rmse) || observed->by == LOSS_SQUARES)
        return g_strdup_printf("the errors of '%s' are too large to add up", observed->of);
    return g_strdup_printf("its %zu paired rows %s, so they have no %s", score->count,
                           isnan(score->nse) ? "do not vary" : "have a mean of 0", LOSS_NAMES[observed->by]);
}

void score_residuals(const Pairing *pairing, const Score *score, double *residuals) {
    const Observed *observed = pairing->observed;
    double scale = sqrt(observed->weight) / row_sd(observed);
    if (observed->by != LOSS_SQUARES) {
        Score scratch = *score;
        Means means = find_means(pairing, observed->transform, &scratch);
        scale = sqrt(observed->weight / find_products(pairing, observed->transform, means).data);
    }
    for (size_t i = 0; i < observed->count; i++)
        residuals[i] = i >= pairing->done || isnan(pairing->modelled[i])
                           ? 0
                           : scale * (transform_apply(observed->transform, pairing->modelled[i]) -
                                      transform_apply(observed->transform, observed->values[i]));
}

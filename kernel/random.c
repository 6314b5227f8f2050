#include "kernel/random.h"

#include <Random123/philox.h>
#include <string.h>

#include "kernel/compare.h"
#include "kernel/memory.h"
#include "kernel/quantiles.h"

/* Counters that no formula's draw has. */
#define MODULE_SITES (UINT64_C(1) << 63)
#define CHILD_KEYS UINT64_MAX

static inline philox2x64_ctr_t random_block(uint64_t key, uint64_t first, uint64_t second) {
    philox2x64_ctr_t counter = {{first, second}};
    philox2x64_key_t cipher = {{key}};
    return philox2x64(counter, cipher);
}

uint64_t random_key(uint64_t seed, uint32_t replicate, const char *path) {
    uint64_t hash = UINT64_C(14695981039346656037); /* FNV-1a */
    for (; *path; path++)
        hash = (hash ^ (unsigned char)*path) * UINT64_C(1099511628211);
    return random_block(hash, seed, replicate).v[0];
}

uint64_t random_child_key(uint64_t key, uint64_t n) { return random_block(key, n, CHILD_KEYS).v[0]; }

/* In (0, 1), so that its logarithm is finite and negative. */
static double unit_interval(uint64_t bits) { return ((double)(int64_t)(bits >> 12) + 0.5) * 0x1p-52; }

static double standard_normal(philox2x64_ctr_t bits) {
    return sqrt(-2 * log(unit_interval(bits.v[0]))) * cos(2 * M_PI * unit_interval(bits.v[1]));
}

static double triangular(double u, double low, double mode, double high) {
    double width = high - low;
    if (u * width < mode - low)
        return low + sqrt(u * width * (mode - low));
    return high - sqrt((1 - u) * width * (high - mode));
}

enum { LANES = 4 };

/* The first number of several blocks. Each round waits on the last, so the blocks take their rounds in turn. */
static inline void uniforms_side_by_side(uint64_t key, uint64_t first, uint64_t stride, uint64_t second,
                                         double uniforms[LANES]) {
    philox2x64_ctr_t blocks[LANES];
#pragma GCC unroll LANES
    for (unsigned lane = 0; lane < LANES; lane++)
        blocks[lane] = (philox2x64_ctr_t){{first + lane * stride, second}};
#pragma GCC unroll philox2x64_rounds
    for (unsigned round = 0; round < philox2x64_rounds; round++, key += PHILOX_W64_0)
#pragma GCC unroll LANES
        for (unsigned lane = 0; lane < LANES; lane++)
            blocks[lane] = philox2x64_R(1, blocks[lane], (philox2x64_key_t){{key}});
#pragma GCC unroll LANES
    for (unsigned lane = 0; lane < LANES; lane++)
        uniforms[lane] = unit_interval(blocks[lane].v[0]);
}

/* It looks twice as far each time that the site keeps its pace, so little is worked out in vain. */
void draw_cache_fill(DrawCache *draw_cache, const Stream *stream, uint32_t operand) {
    uint64_t key = stream->key, epoch = stream->epoch, place = draw_place(stream, operand);
    bool steady =
        draw_cache->key == key && draw_cache->place == place && draw_cache->next_epoch == epoch && draw_cache->count;
    uint64_t stride = epoch - (draw_cache->next_epoch - draw_cache->stride);
    uint32_t count = !steady ? 1 : draw_cache->count < DRAW_CACHE_MOST ? 2 * draw_cache->count : DRAW_CACHE_MOST;
    draw_cache->key = key;
    draw_cache->place = place;
    draw_cache->next_epoch = epoch;
    draw_cache->stride = stride;
    draw_cache->used = 0;
    draw_cache->count = count;
    double *draws = draw_cache->draws;
    if (count < LANES) {
        for (uint32_t i = 0; i < count; i++)
            draws[i] = unit_interval(random_block(key, epoch + i * stride, place).v[0]);
    } else {
        for (uint32_t i = 0; i < count; i += LANES)
            uniforms_side_by_side(key, epoch + i * stride, stride, place, draws + i);
    }
    for (uint32_t i = 0; i < count; i++)
        draws[i] = -log(draws[i]);
    draw_cache->next = draws[0];
}

static double pert(double u, double low, double mode, double high) {
    const double weight = 4; /* of the mode */
    double width = high - low;
    if (width == 0)
        return low;
    return fmin(low + width * beta_quantile(u, 1 + weight * (mode - low) / width, 1 + weight * (high - mode) / width),
                high);
}

static double cut_normal(double u, double mean, double sd, double low, double high) {
    double value =
        sd > 0 && low < high ? mean + sd * cut_normal_quantile(u, (low - mean) / sd, (high - mean) / sd) : mean;
    return fmin(fmax(value, low), high);
}

/* `pairs` are of a value and its weight. */
static double pick(double u, const double *pairs, size_t count) {
    double total = 0, through = 0, value = NAN;
    for (size_t i = 0; i < count; i++)
        total += pairs[2 * i + 1] >= 0 ? pairs[2 * i + 1] : NAN;
    for (size_t i = 0; i < count && isfinite(total) && through <= u * total; i++) {
        through += pairs[2 * i + 1];
        value = pairs[2 * i + 1] > 0 ? pairs[2 * i] : value;
    }
    return value;
}

static double pick_in_order(double u, const double *pairs, size_t count) {
    double *sorted = memcpy(memory_new(count, 2 * sizeof *pairs), pairs, count * 2 * sizeof *pairs);
    qsort(sorted, count, 2 * sizeof *sorted, compare_doubles);
    double value = pick(u, sorted, count);
    free(sorted);
    return value;
}

static bool is_valid(Distribution distribution, const double *p) {
    switch (distribution) {
    case DRAW_UNIFORM:
        return p[0] <= p[1];
    case DRAW_NORMAL:
    case DRAW_GUMBEL:
        return p[1] >= 0;
    case DRAW_LOGNORMAL:
        return p[0] > 0 && p[1] >= 1;
    case DRAW_TRIANGULAR:
    case DRAW_PERT:
        return p[0] <= p[1] && p[1] <= p[2];
    case DRAW_CHANCE:
        return p[0] >= 0 && p[0] <= 1;
    case DRAW_GAMMA:
    case DRAW_BETA:
    case DRAW_WEIBULL:
        return p[0] > 0 && p[1] > 0;
    case DRAW_POISSON:
        return p[0] >= 0;
    case DRAW_LOGUNIFORM:
        return p[0] > 0 && p[0] <= p[1];
    case DRAW_CUT_NORMAL:
        return p[2] <= p[3] && (p[1] > 0 || (p[1] == 0 && p[2] <= p[0] && p[0] <= p[3]));
    default:
        return p[0] > 0;
    }
}

double random_quantile(Distribution distribution, double u, const double *parameters) {
    const double *p = parameters;
    if (!is_valid(distribution, p))
        return NAN;
    switch (distribution) {
    case DRAW_UNIFORM:
        return p[0] + (p[1] - p[0]) * u;
    case DRAW_NORMAL:
        return p[0] + p[1] * normal_quantile(u);
    case DRAW_LOGNORMAL:
        return p[0] * pow(p[1], normal_quantile(u));
    case DRAW_EXPONENTIAL:
        return -p[0] * log1p(-u);
    case DRAW_TRIANGULAR:
        return triangular(u, p[0], p[1], p[2]);
    case DRAW_CHANCE:
        return u > 1 - p[0];
    case DRAW_GAMMA:
        return p[1] * gamma_quantile(u, p[0]);
    case DRAW_BETA:
        return beta_quantile(u, p[0], p[1]);
    case DRAW_WEIBULL:
        return p[1] * pow(-log1p(-u), 1 / p[0]);
    case DRAW_GUMBEL:
        return p[0] - p[1] * log(-log(u));
    case DRAW_POISSON:
        return poisson_quantile(u, p[0]);
    case DRAW_PERT:
        return pert(u, p[0], p[1], p[2]);
    case DRAW_LOGUNIFORM:
        return fmin(fmax(exp(log(p[0]) + (log(p[1]) - log(p[0])) * u), p[0]), p[1]);
    case DRAW_CUT_NORMAL:
        return cut_normal(u, p[0], p[1], p[2], p[3]);
    default:
        return pick_in_order(u, p + 1, (size_t)p[0]);
    }
}

/* The cases here have a quicker way than their quantile. */
double random_draw(const Stream *stream, uint32_t operand, const double *parameters) {
    philox2x64_ctr_t bits = random_block(stream->key, stream->epoch, draw_place(stream, operand));
    double u = unit_interval(bits.v[0]), a = parameters[0];
    switch (draw_distribution(operand)) {
    case DRAW_EXPONENTIAL:
        return a > 0 ? -a * log(u) : NAN;
    case DRAW_UNIFORM:
        return a <= parameters[1] ? a + (parameters[1] - a) * u : NAN;
    case DRAW_NORMAL:
        return parameters[1] >= 0 ? a + parameters[1] * standard_normal(bits) : NAN;
    case DRAW_LOGNORMAL:
        return a > 0 && parameters[1] >= 1 ? a * pow(parameters[1], standard_normal(bits)) : NAN;
    case DRAW_CHANCE:
        return a >= 0 && a <= 1 ? (double)(u < a) : NAN;
    case DRAW_PICK:
        return pick(u, parameters + 1, (size_t)a);
    default:
        return random_quantile(draw_distribution(operand), u, parameters);
    }
}

double random_for_module(const Stream *stream, uint32_t n, bool normal) {
    philox2x64_ctr_t bits = random_block(stream->key, stream->epoch, MODULE_SITES | (uint64_t)stream->repeat << 32 | n);
    return normal ? standard_normal(bits) : unit_interval(bits.v[0]);
}

static const struct {
    const char *name, *requirement;
} distributions[] = {
    [DRAW_UNIFORM] = {"uniform", "uniform(a, b) needs a <= b"},
    [DRAW_NORMAL] = {"normal", "normal(mean, sd) needs sd >= 0"},
    [DRAW_LOGNORMAL] = {"lognormal", "lognormal(median, gsd) needs median > 0 and gsd >= 1"},
    [DRAW_EXPONENTIAL] = {"exponential", "exponential(mean) needs mean > 0"},
    [DRAW_TRIANGULAR] = {"triangular", "triangular(a, mode, b) needs a <= mode <= b"},
    [DRAW_CHANCE] = {"chance", "chance(p) needs 0 <= p <= 1"},
    [DRAW_GAMMA] = {"gamma", "gamma(shape, scale) needs shape > 0 and scale > 0"},
    [DRAW_BETA] = {"beta", "beta(a, b) needs a > 0 and b > 0"},
    [DRAW_WEIBULL] = {"weibull", "weibull(shape, scale) needs shape > 0 and scale > 0"},
    [DRAW_GUMBEL] = {"gumbel", "gumbel(location, scale) needs scale >= 0"},
    [DRAW_POISSON] = {"poisson", "poisson(mean) needs mean >= 0"},
    [DRAW_PERT] = {"pert", "pert(a, mode, b) needs a <= mode <= b"},
    [DRAW_LOGUNIFORM] = {"loguniform", "loguniform(a, b) needs 0 < a <= b"},
    [DRAW_CUT_NORMAL] =
        {"normal",
         "normal(mean, sd, low, high) needs low <= high, and sd > 0 or else sd = 0 with the mean between them"},
    [DRAW_PICK] = {"pick", "pick(value, weight, ...) needs weights that are not negative, and not all 0"},
};

const char *random_name(Distribution distribution) { return distributions[distribution].name; }
const char *random_requirement(Distribution distribution) { return distributions[distribution].requirement; }

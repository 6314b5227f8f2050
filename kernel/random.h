/* Random draws on Philox. A draw is a pure function of its stream and place, so nothing needs undoing or saving. */
#ifndef KERNEL_RANDOM_H
#define KERNEL_RANDOM_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    DRAW_UNIFORM,
    DRAW_NORMAL,
    DRAW_LOGNORMAL,
    DRAW_EXPONENTIAL,
    DRAW_TRIANGULAR,
    DRAW_CHANCE,
    DRAW_GAMMA,
    DRAW_BETA,
    DRAW_WEIBULL,
    DRAW_GUMBEL,
    DRAW_POISSON,
    DRAW_PERT,
    DRAW_LOGUNIFORM,
    DRAW_CUT_NORMAL,
    DRAW_PICK, /* its parameters are a count, and then that many values, each with its weight */
} Distribution;

/* How the draws of a stream are counted. */
typedef enum {
    DRAW_IN_ACTIVATION, /* by time, or for an initiator or a `wait` process by its activations */
    DRAW_IN_CONDITION,  /* by time */
    DRAW_IN_CONSTANT,
} DrawContext;

typedef struct {
    uint64_t key;
    uint64_t epoch;  /* the time or the activation */
    uint32_t repeat; /* activations so far at this time */
} Stream;

/* Each call of a distribution in a process has its own site, so a branch not taken shifts no other draw. */
static inline uint32_t draw_operand(Distribution distribution, DrawContext context, uint32_t site) {
    return site << 6 | (uint32_t)context << 4 | (uint32_t)distribution;
}
static inline Distribution draw_distribution(uint32_t operand) { return (Distribution)(operand & 15); }
static inline uint32_t draw_site(uint32_t operand) { return operand >> 6; }
static inline DrawContext draw_context(uint32_t operand) { return (DrawContext)(operand >> 4 & 3); }

uint64_t random_key(uint64_t seed, uint32_t replicate, const char *path);
/* The key of a track's n-th first initiator, or of an initiator's n-th spawn. */
uint64_t random_child_key(uint64_t key, uint64_t n);

/* NaN if the parameters break random_requirement(). */
double random_draw(const Stream *stream, uint32_t operand, const double *parameters);
/* The value below which the share `u` of the distribution lies, for `u` in (0, 1); or NaN likewise. */
double random_quantile(Distribution distribution, double u, const double *parameters);

/* The next exponential draws of one site, worked out together before they are asked for. Alone, each is a long chain of
 * steps that wait on each other, and an event loop waits on each delay. */
enum { DRAW_CACHE_MOST = 64 };
typedef struct {
    uint64_t key, place, next_epoch, stride;
    uint32_t used, count;
    double next;                       /* `draws[used]`, which is quicker to reach here */
    double draws[DRAW_CACHE_MOST + 1]; /* for a mean of 1 */
} DrawCache;

static inline uint64_t draw_place(const Stream *stream, uint32_t operand) {
    return (uint64_t)stream->repeat << 32 | operand >> 4;
}

static inline bool draw_cache_holds(const DrawCache *draw_cache, const Stream *stream, uint32_t operand) {
    return draw_cache->next_epoch == stream->epoch && draw_cache->key == stream->key &&
           draw_cache->place == draw_place(stream, operand) && draw_cache->used < draw_cache->count;
}

/* Makes it hold this draw. Any DrawCache will do, but one that always sees the same site looks furthest. */
void draw_cache_fill(DrawCache *draw_cache, const Stream *stream, uint32_t operand);

/* Gives what random_draw() would. */
static inline double draw_cache_take(DrawCache *draw_cache, double mean) {
    draw_cache->next_epoch += draw_cache->stride;
    double draw = draw_cache->next;
    draw_cache->next = draw_cache->draws[++draw_cache->used];
    return mean > 0 ? mean * draw : NAN;
}

/* A module's n-th number of this activation. */
double random_for_module(const Stream *stream, uint32_t n, bool normal);

const char *random_name(Distribution distribution);
const char *random_requirement(Distribution distribution);

#endif

/* Measurements of one resource, and how a run is scored against them. */
#ifndef BASE_OBSERVED_H
#define BASE_OBSERVED_H

#include <math.h>

#include "kernel/time.h"
#include "kernel/value.h"

typedef enum { LOSS_SQUARES, LOSS_NSE, LOSS_KGE, LOSS_COUNT } Loss;
typedef enum { TRANSFORM_NONE, TRANSFORM_LOG, TRANSFORM_SQRT, TRANSFORM_COUNT } Transform;

/* As a model writes them. */
extern const char *const LOSS_NAMES[LOSS_COUNT];
extern const char *const TRANSFORM_NAMES[TRANSFORM_COUNT];

/* An entry of `observations`. It has only the rows that count: those with a value, within `from` and `to`, and within
 * the model's time. */
typedef struct Observed {
    const char *name, *about;
    const char *of, *unit; /* as the model names the resource, which may be by an alias with a unit of its own */
    const char *origin;    /* the file or the query */
    uint32_t resource;
    Conversion conversion; /* from the resource's unit */
    bool is_stock;
    Time moves_from; /* of a stock: its first tick */
    Loss by;
    Transform transform;
    double sd; /* or NaN */
    double weight;

    size_t count;
    size_t outside;       /* the rows that were left out for lying outside the model's time */
    const Time *times;    /* rising */
    const Time *ends;     /* of the rows' intervals, which do not overlap; NULL if each row is of an instant */
    const double *values; /* in `unit`, before the transform */
    const uint32_t *lines;
} Observed;

/* It is not finite for a value that the transform cannot take. */
static inline double transform_apply(Transform transform, double value) {
    return transform == TRANSFORM_NONE ? value : transform == TRANSFORM_LOG ? log(value) : sqrt(value);
}

/* The unit of its errors, which a transform takes away. */
static inline const char *observed_error_unit(const Observed *observed) {
    return observed->transform == TRANSFORM_NONE ? observed->unit : "";
}

#endif

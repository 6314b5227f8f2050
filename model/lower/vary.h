/* The root's `vary`: the constants and initial values that an analysis may change, with their ranges. */
#ifndef MODEL_LOWER_VARY_H
#define MODEL_LOWER_VARY_H

#include "model/model.h"

/* The texts are the model's. */
typedef struct {
    const char *path; /* as `vary` gives it */
    const char *unit; /* of the resource, and so of the range; "" for none */
    uint32_t resource;
    double low, high;
    bool is_log, is_whole;
    Location where;
} Varied;

/* Reads the entry at this key of `vary`. False if this situation lacks its resource, or after reporting an error. */
bool vary_read(Model *model, const Node *key, Varied *varied);
/* A stage of loading, which reports the mistakes in all entries. */
void vary_check(Model *model);

/* The value that lies `share` of the way along its scale, from 0 to 1. Each whole value takes an equal stretch. */
double varied_value(const Varied *varied, double share);
/* The inverse, for a value within the range. */
double varied_share(const Varied *varied, double value);

#endif

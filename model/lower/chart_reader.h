/* What charts.c and chart_limits.c share. */
#ifndef MODEL_LOWER_CHART_READER_H
#define MODEL_LOWER_CHART_READER_H

#include <jansson.h>

#include "base/path_index.h"
#include "model/formula/variables.h"
#include "model/lower/charts.h"

enum { MOST_AXES = 2 };

/* A limit that is a number or a criterion's. It waits until the criteria are compiled. */
typedef struct {
    const char *label;
    const Node *item;
} FixedLimit;

/* One chart, while it is read. */
typedef struct {
    Model *model;
    Charts *charts;
    PathIndex *index;
    const char *name;
    const Quantity *axes[MOST_AXES];
    uint32_t axis_count;
    const char *not_a_number; /* the path of a line of words or dates, or NULL */
    bool is_fan;
    bool lacks_line; /* which another situation may have, with an axis of its own */
    GArray *fixed_limits;
    json_t *json, *lines, *observations, *limits; /* the first owns the others */
} ChartReader;

/* Without any password. NULL gives null. */
json_t *chart_text(const char *text);
/* The axis of this unit's dimension, or NULL. */
const Quantity *chart_axis(const ChartReader *chart, const Unit *unit);

#endif

/* A resource's `data`. Objects of one type pass the same nodes, and get the same work done once. */
#ifndef MODEL_DATA_BIND_SERIES_H
#define MODEL_DATA_BIND_SERIES_H

#include "model/model.h"

/* `data` is the map under that key, and the resource has its type and its range. `valid` is the resource's, or zero.
 * `shift` is the value of that key, or zero. `filled`: a producer or `ask` fills its gaps. The series lives as long as
 * the model. NULL after reporting. */
const Series *bind_data(Model *model, TreeObject *object, const Node *data, const Resource *resource, Duration valid,
                        Duration shift, bool filled);

typedef struct {
    Series series;
    const Time *ends; /* of the rows' intervals, if the rows are totals or means; otherwise NULL */
} MeasuredSeries;

/* The `data` of an observation, which may have gaps and rows at any times. Of the resource only the type and the range
 * are used. A grid is read at `object`. False after reporting. */
bool bind_measurements(Model *model, TreeObject *object, const Node *data, const Resource *resource, Duration valid,
                       Duration shift, MeasuredSeries *measured);

#endif

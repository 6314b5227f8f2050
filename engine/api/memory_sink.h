/* Keeps the rows of a run in memory, as two arrays for each resource. */
#ifndef ENGINE_API_MEMORY_SINK_H
#define ENGINE_API_MEMORY_SINK_H

#include "engine/sink.h"

typedef struct {
    Time *times;
    double *values;
    size_t count, room;
} RowArrays;

void row_arrays_add(RowArrays *rows, Time time, double value);
void row_arrays_clear(RowArrays *rows);

typedef struct {
    RowArrays *by_resource; /* NULL until the first row */
    uint32_t resource_count;
} MemoryRows;

/* A sink that fills `rows`, which must stay at one address. */
Sink memory_sink(MemoryRows *rows, const Plan *plan);
void memory_rows_clear(MemoryRows *rows);

#endif

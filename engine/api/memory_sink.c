#include "engine/api/memory_sink.h"

enum { FIRST_ROOM = 32 };

void row_arrays_add(RowArrays *rows, Time time, double value) {
    if (rows->count == rows->room) {
        rows->room = MAX(FIRST_ROOM, 2 * rows->room);
        rows->times = g_renew(Time, rows->times, rows->room);
        rows->values = g_renew(double, rows->values, rows->room);
    }
    rows->times[rows->count] = time;
    rows->values[rows->count++] = value;
}

void row_arrays_clear(RowArrays *rows) {
    g_free(rows->times);
    g_free(rows->values);
    *rows = (RowArrays){0};
}

/* A store turns -0 into 0, and so does adding 0. A run has the same bits wherever it is kept. */
static void add_rows(void *context, Time now, const Row *rows, size_t count) {
    MemoryRows *memory = context;
    if (!memory->by_resource)
        memory->by_resource = g_new0(RowArrays, memory->resource_count);
    for (const Row *row = rows; row < rows + count; row++)
        if (row->resource < memory->resource_count)
            row_arrays_add(&memory->by_resource[row->resource], now, row->value + 0.0);
}

static void copy_rows(void *context, const Sink *to) {
    const MemoryRows *memory = context;
    for (uint32_t id = 0; memory->by_resource && id < memory->resource_count; id++) {
        const RowArrays *rows = &memory->by_resource[id];
        for (size_t i = 0; i < rows->count; i++)
            to->settled(to->context, rows->times[i], &(Row){id, rows->values[i]}, 1);
    }
}

Sink memory_sink(MemoryRows *rows, const Plan *plan) {
    *rows = (MemoryRows){.resource_count = plan->named_count};
    return (Sink){.context = rows, .settled = add_rows, .copy_rows = copy_rows};
}

void memory_rows_clear(MemoryRows *rows) {
    for (uint32_t id = 0; rows->by_resource && id < rows->resource_count; id++)
        row_arrays_clear(&rows->by_resource[id]);
    g_clear_pointer(&rows->by_resource, g_free);
}

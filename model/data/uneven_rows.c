#include "model/data/uneven_rows.h"

#include "tables/samples.h"

static bool precedes_gap(const Series *series, const Time *ends, size_t row) {
    return row + 1 == series->count || series->times[row + 1] > ends[row];
}

bool uneven_rows_fit(Arena *arena, Series *series, const Time *ends, Time until) {
    Time longest = 1, lasts = TIME_NEVER;
    for (size_t row = 0; row < series->count; row++) {
        longest = MAX(longest, ends[row] - series->times[row]);
        if (ends[row] < until && precedes_gap(series, ends, row))
            lasts = MIN(lasts, ends[row] - series->times[row]);
    }
    series->lasts = (Duration){.micros = lasts = MIN(lasts, longest)};
    series->month_ends = false;
    size_t count = 0;
    for (size_t row = 0; row < series->count && count <= SAMPLES_MOST; row++)
        count += (size_t)((ends[row] - series->times[row] + lasts - 1) / lasts);
    if (count == series->count || count > SAMPLES_MOST)
        return count <= SAMPLES_MOST;
    Time *times = ARENA_NEW(arena, Time, count);
    double *values = ARENA_NEW(arena, double, count);
    uint32_t *lines = ARENA_NEW(arena, uint32_t, count);
    count = 0;
    for (size_t row = 0; row < series->count; row++)
        for (Time time = series->times[row]; time < ends[row]; time += lasts, count++) {
            times[count] = time == series->times[row] ? time : MIN(time, ends[row] - lasts);
            values[count] = series->values[row];
            lines[count] = series->lines[row];
        }
    *series = (Series){count, times, values, lines, series->origin, series->lasts, false};
    return true;
}

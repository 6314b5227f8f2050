/* All the values of a Series last equally long. This fits rows that do not, such as those of a calendar of 360 days. */
#ifndef MODEL_DATA_UNEVEN_ROWS_H
#define MODEL_DATA_UNEVEN_ROWS_H

#include "base/arena.h"
#include "kernel/series.h"

/* Has each row last until its end, as far as `until`. A value lasts no longer than the shortest row before a gap, and
 * longer rows are written again. False if they would pass SAMPLES_MOST. */
bool uneven_rows_fit(Arena *arena, Series *series, const Time *ends, Time until);

#endif

/* The stretches of a moving window, in order of value, so that a percentile need not go through them all. It is only a
 * cache of a trail's marks, and no snapshot has it. */
#ifndef KERNEL_SORTED_WINDOW_H
#define KERNEL_SORTED_WINDOW_H

#include "kernel/trail.h"

/* The least value at or below which `needed` of the time from `from` to `until` is spent. Those times lie in the marks
 * `first` and `last`, which differ. NaN if there is a hole among the marks. */
double sorted_window_select(TrailState *state, size_t first, size_t last, Time from, Time until, Time needed);
void sorted_window_free(struct SortedWindow *window);

#endif

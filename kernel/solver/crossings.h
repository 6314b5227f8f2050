/* The times at which adaptive stocks need an instant: a condition's test would come out otherwise than its last one
 * did, or a stock has left its range. */
#ifndef KERNEL_SOLVER_CROSSINGS_H
#define KERNEL_SOLVER_CROSSINGS_H

#include "kernel/solver/course.h"

/* The first in the course's last step that lies after `searched`, or TIME_NEVER. */
Time crossing_find(Course *course, Time searched);
/* Differs whenever a `when` has turned, or other initiators wait. */
uint64_t crossing_watchers(const Run *run, const System *system);

#endif

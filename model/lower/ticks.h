/* Whether events fall on a clock's ticks. */
#ifndef MODEL_LOWER_TICKS_H
#define MODEL_LOWER_TICKS_H

#include "model/model.h"

/* Whether things happen only at the ticks of an `every` clock, while both it and the run go on. */
bool ticks_cover_time(const Model *model, const Clock *clock, Time time);
bool ticks_cover_clock(const Model *model, const Clock *clock, const Clock *other);
/* What comes this long after a tick. */
bool ticks_cover_delay(const Clock *clock, Duration delay);
/* The rows and lapses of a resource that has a series. */
bool ticks_cover_data(const Model *model, const Clock *clock, const Resource *resource);
/* The activations of a timed process, and its `to`. */
bool ticks_cover_process(const Model *model, const Clock *clock, const Process *process);

#endif

/* Puts into words what a paused run lacks. Free each text with g_free(). */
#ifndef ENGINE_PAUSE_H
#define ENGINE_PAUSE_H

#include "kernel/run.h"

/* What is missing and when, in one phrase. */
char *pause_headline(const Plan *plan, Pause pause);
/* That, and a line with the question if the resource has one. The store keeps it. */
char *pause_summary(const Plan *plan, Pause pause);
/* That, and then lines with what needs the value, what is expected, and the last known value. */
char *pause_describe(const Plan *plan, const Run *run);

#endif

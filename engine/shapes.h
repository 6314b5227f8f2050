/* The WKT of the geometries among a run's values. */
#ifndef ENGINE_SHAPES_H
#define ENGINE_SHAPES_H

#include <glib.h>

#include "kernel/geometries.h"
#include "kernel/run.h"

/* What a run in memory has recorded, by key. It starts as NULL. */
void shape_texts_note(GHashTable **texts, const Plan *plan, Run *run, const Row *rows, size_t count);
/* From `texts`, which may be NULL, or else from the run. Free it with g_free(). NULL if neither has it. */
char *shape_texts_find(GHashTable *texts, const Plan *plan, Run *run, double key);

#endif

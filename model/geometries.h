/* The geometries that are values: the model's constants, and those that a run makes. A run frees each one that it can
 * no longer read, so its memory does not grow with its length. */
#ifndef MODEL_GEOMETRIES_H
#define MODEL_GEOMETRIES_H

#include "gis/table.h"
#include "kernel/geometries.h"
#include "model/model.h"

/* For the loader: the model has such values. */
void geometries_expect(Model *model);

/* A use of the geometries of a run, or with no run those of the model, whose lock it then holds. A failure leaves its
 * cause in space_failure(). */
typedef struct {
    const Model *model;
    Run *run;
    Space *space;
    GeometryTable *table;
} GeometryUse;

GeometryUse geometries_open(const Model *model, Run *run);
void geometries_close(const GeometryUse *use);

/* It lasts to the end of the instant. */
Geometry *geometries_find(const GeometryUse *use, double key);
/* The key of a geometry of this space, which stays the caller's; NaN on failure, and for NULL. */
double geometries_add(const GeometryUse *use, const Geometry *geometry);

/* A value's WKT, to g_free(); NULL if neither the run, which may be NULL, nor the model holds it. */
char *geometries_wkt(const Model *model, Run *run, double key);

#endif

/* Geometries as values. The kernel holds only their keys, and leaves all else to the model. */
#ifndef KERNEL_GEOMETRIES_H
#define KERNEL_GEOMETRIES_H

#include "kernel/plan.h"

/* The operand of SERVICE_CALL, and the first member of its maker's own struct. Its result depends on its arguments
 * alone, of which it has two at most. */
typedef struct ModelFunction ModelFunction;
struct ModelFunction {
    /* `run` is NULL for a constant. On NaN, `*why` is a cause to free(), unless `why` is NULL. */
    double (*apply)(const ModelFunction *function, Run *run, const double *arguments, char **why);
    const char *name; /* tells it from any that gives other results, in any version of the model */
    /* May be NULL. Where the name does not tell all: whether another of that name gives the same. */
    bool (*same_as)(const ModelFunction *function, const ModelFunction *other);
};

/* What snapshots and stores need of the geometries behind the keys. */
typedef struct GeometryKeeper GeometryKeeper;
struct GeometryKeeper {
    const char *(*crs)(const GeometryKeeper *keeper);
    /* NULL for a number that is no key. The bytes last until the run goes on. */
    const void *(*wkb)(const GeometryKeeper *keeper, Run *run, double key, size_t *size);
    void (*restore)(const GeometryKeeper *keeper, Run *run, const void *wkb, size_t size);
    /* To free(). NULL for a key that the run no longer holds. */
    char *(*wkt)(const GeometryKeeper *keeper, Run *run, double key);
};

/* NULL for a run that only works out windows. */
Workspace *run_workspace(const Run *run);
/* The instant that is under way, or else the last. */
Time run_instant_time(const Run *run);
/* Shows `visit` every key that the run can still read, and perhaps other numbers too. */
void run_visit_geometries(const Run *run, void (*visit)(void *context, double key), void *context);

#endif

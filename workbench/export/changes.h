/* Walks over some columns of an export from each change to the next, with the values in force between them. */
#ifndef WORKBENCH_EXPORT_CHANGES_H
#define WORKBENCH_EXPORT_CHANGES_H

#include "workbench/export/export.h"

typedef struct HeldValue HeldValue;

typedef struct {
    guint count;
    Column *columns;
    Time time, until; /* of the current stretch */
    double *values;   /* NaN where none is in force */
    HeldValue *held;
    Time end;
} ChangeWalk;

/* `indices` are into the export's `chosen`. The export's span has a `from`. */
ChangeWalk change_walk_open(const Export *export, const guint *indices, guint count);
/* A value that is written again as it was is no change, but each period is one. */
bool change_walk_next(ChangeWalk *walk);
/* Warns of gaps, unless `export` is NULL. False if a read failed: see store_error(). */
bool change_walk_close(ChangeWalk *walk, Export *export);

#endif

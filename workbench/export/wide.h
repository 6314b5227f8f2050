/* Reads all the columns of an export side by side: a line for each time at which any has a row. */
#ifndef WORKBENCH_EXPORT_WIDE_H
#define WORKBENCH_EXPORT_WIDE_H

#include "workbench/export/export.h"

typedef struct {
    guint count;
    Column *columns;
    Time time;      /* of the current line */
    double *values; /* NaN where a column has no row then */
    StoredSample *next;
    Time later;
} WideTable;

WideTable wide_open(const Export *export);
bool wide_next_line(WideTable *table);
/* Warns of gaps, unless `export` is NULL. False if a read failed: see store_error(). */
bool wide_close(WideTable *table, Export *export);

#endif

/* The times of a NetCDF file, by the CF conventions, on the real calendar. */
#ifndef TABLES_CF_TIME_H
#define TABLES_CF_TIME_H

#include <glib.h>
#include <stdbool.h>

#include "kernel/time.h"

typedef struct {
    const char *units, *calendar;  /* either may be NULL */
    const double *stamps, *bounds; /* one and two for each time; the bounds may be NULL */
    size_t count;
} CfAxis;

typedef struct {
    Time from, to; /* `to` is TIME_NONE where the file does not say how long a row lasts */
    uint32_t index;
} CfRow;

typedef struct {
    Time shift;      /* added in the file's own calendar */
    GTimeZone *zone; /* of times that state none; NULL for UTC */
    Time model_zone;
} CfOptions;

/* An array of CfRow, to unref. A time may give two rows, or none, for 29 February. On NULL, `*why` is a cause to
 * g_free(). */
GArray *cf_time_rows(CfAxis axis, CfOptions options, char **why);

#endif

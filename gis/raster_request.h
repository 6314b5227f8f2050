/* What Situ asks of GDAL about a raster or a NetCDF variable. On failure `*why` is a cause to g_free(). */
#ifndef GIS_RASTER_REQUEST_H
#define GIS_RASTER_REQUEST_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { RASTER_MOST_SIDE = 2000000, RASTER_MOST_TIMES = 5000000 };

/* A coordinate along a dimension that is neither space nor time. */
typedef struct {
    const char *dimension;
    double coordinate;
} RasterLevel;

typedef struct {
    const char *variable; /* of a NetCDF file; or NULL */
    int band;             /* of any other, from 1; or 0 */
    bool over_time;       /* otherwise time is a dimension like any other */
    const RasterLevel *levels;
    size_t level_count;
} RasterRequest;

typedef struct {
    uint32_t time, row, column;
    uint32_t times, rows, columns;
} RasterWindow;

typedef struct RasterReader RasterReader;

typedef struct RasterDriver {
    /* `path` is that of a regular file, with no links in it. `*description` is a dictionary with the fields of a
     * RasterLayout (gis/raster_file.h), to unref. */
    RasterReader *(*open)(const char *path, const RasterRequest *request, GVariant **description, char **why);
    /* Fills `cells` by time, row and column. They are unpacked, and NaN where there is no data. */
    bool (*read)(RasterReader *reader, RasterWindow window, double *cells, char **why);
    void (*close)(RasterReader *reader);
} RasterDriver;

#endif

/* A raster or a NetCDF variable in its file. The archive keeps the file's stamp and its layout, so the file is opened
 * only for its cells. On failure `*why` is a cause to g_free(), which the caller puts after the file's name. */
#ifndef GIS_RASTER_FILE_H
#define GIS_RASTER_FILE_H

#include "base/archive.h"
#include "gis/raster_request.h"

/* Texts and arrays are NULL where the file has none. */
typedef struct {
    uint32_t times, rows, columns;
    uint32_t block_times, block_rows, block_columns; /* what is compressed together; or 0 */
    const char *crs, *unit;
    /* Where the cells lie: GDAL's six numbers, or else the edges between the cells, in the file's order. */
    const double *transform, *x_edges, *y_edges;
    double axis_metres; /* in a unit of the edges; 0 if they are in that of the crs */
    const char *time_units, *calendar;
    const double *stamps, *bounds; /* one and two for each time */
} RasterLayout;

typedef struct RasterFile RasterFile;

/* `path` is from archive_resolve(). The archive and all that the request points to must outlive the file. */
RasterFile *raster_file_new(Archive *archive, const char *path, RasterRequest request, char **why);
void raster_file_free(RasterFile *file);
const RasterLayout *raster_file_layout(const RasterFile *file);
/* The same for the same request of a file with the same name, contents and layout. */
const char *raster_file_key(const RasterFile *file);

/* As RasterDriver's `read`. It fails if the file is gone or has changed. The file then stays open. */
bool raster_file_read(RasterFile *file, RasterWindow window, double *cells, char **why);
/* The next read opens it again. */
void raster_file_close(RasterFile *file);

#endif

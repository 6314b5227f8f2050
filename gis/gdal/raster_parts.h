/* The two kinds of file behind the plugin's RasterDriver. Their functions are called within a visit. */
#ifndef GIS_GDAL_RASTER_PARTS_H
#define GIS_GDAL_RASTER_PARTS_H

#include <gdal.h>

#include "gis/gdal/parts.h"
#include "gis/raster_request.h"

#pragma GCC visibility push(hidden)

extern const RasterDriver raster_driver;

/* Always false. */
bool raster_refuse(char **why, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* These add a field to a description. A NULL text is left out. */
void description_add_text(GVariantBuilder *description, const char *key, const char *text);
void description_add_numbers(GVariantBuilder *description, const char *key, const double *numbers, size_t count);
void description_add_crs(GVariantBuilder *description, OGRSpatialReferenceH crs);

/* A GeoTIFF or an ASCII grid. */
typedef struct Band Band;
Band *band_open(const char *path, const RasterRequest *request, GVariantBuilder *description, char **why);
bool band_read(const Band *band, RasterWindow window, double *cells);
void band_close(Band *band);
/* Whether the file holds just so many numbers under its heading. */
bool ascii_grid_check(const char *path, size_t cells, char **why);

typedef struct NetcdfVariable NetcdfVariable;
/* `is_classic`: it is not in HDF5. */
NetcdfVariable *netcdf_open(const char *path, bool is_classic, const RasterRequest *request,
                            GVariantBuilder *description, char **why);
bool netcdf_read(const NetcdfVariable *variable, RasterWindow window, double *cells);
void netcdf_close(NetcdfVariable *variable);

/* netcdf_axes.c: the conventions of CF. */
typedef enum { AXIS_TIME, AXIS_Y, AXIS_X, AXIS_OTHER } AxisRole;

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(GDALMDArrayH, GDALMDArrayRelease, NULL)
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(GDALAttributeH, GDALAttributeRelease, NULL)

/* An attribute, to g_free(); NULL if it or the array is absent. */
char *netcdf_text(GDALMDArrayH array, const char *name);
/* GDT_Unknown for text. */
GDALDataType netcdf_type(GDALMDArrayH array);
bool netcdf_read_doubles(GDALMDArrayH array, const GUInt64 *starts, const size_t *counts, double *numbers);
/* All of a variable of coordinates, to g_free(). NULL unless it is `count` numbers. */
double *netcdf_coordinates(GDALMDArrayH array, size_t count);
/* `axis` is the dimension's coordinates, or NULL. */
AxisRole netcdf_role(const char *dimension, GDALMDArrayH axis);
bool netcdf_describe_space(GDALGroupH group, GDALMDArrayH array, GDALMDArrayH x, GDALMDArrayH y,
                           GVariantBuilder *description, char **why);
bool netcdf_describe_time(GDALGroupH group, GDALMDArrayH time, GVariantBuilder *description, char **why);

#pragma GCC visibility pop

#endif

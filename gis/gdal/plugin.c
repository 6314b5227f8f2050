#include "gis/gdal/raster_parts.h"

const Plugin situ_gdal_plugin = {
    .projection_new = projection_new,
    .projection_free = projection_free,
    .project = projection_apply,
    .convert = projection_convert,
    .convert_back = projection_convert_back,
    .rasters = &raster_driver,
    .read_layer = features_read,
};

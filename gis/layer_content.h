/* The ways of filling a LayerContent that need no GDAL. The plugin has its own copy of all but the last. */
#ifndef GIS_LAYER_CONTENT_H
#define GIS_LAYER_CONTENT_H

#include "gis/plugin.h"

enum { CELL_SIZE = 64 };
/* The fewest digits that read back as the same number. */
const char *features_number_text(double number, bool single, char text[CELL_SIZE]);

/* Whether the content's columns and geometry, with this many features, are within the limits of a layer. */
bool features_have_room(const LayerContent *content, int64_t features, char **why);

/* Fills the columns and cells from a GeoJSON file, whose geometries the content has already. */
bool properties_read(GBytes *file, LayerContent *content, char **why);

/* Reads a small GeoJSON file that keeps to the standard, as the plugin would, which takes far longer to load. For any
 * other it gives false and leaves the content empty. */
bool plain_geojson_read(GBytes *file, LayerContent *content);

#endif

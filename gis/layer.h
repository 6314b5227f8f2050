/* Map layers: GeoPackage, Shapefile and GeoJSON, read through the archive. Failure is as in gis/space.h. */
#ifndef GIS_LAYER_H
#define GIS_LAYER_H

#include "base/archive.h"
#include "gis/space.h"

typedef struct Layer Layer;

/* Whether the file's name ends like a layer's. */
bool layer_is_named(const char *path);
/* `path` is from archive_resolve(). `name` picks one of the file's layers, `crs` stands in for the file's own, and
 * `encoding` is that of a Shapefile's text; each may be NULL. The space owns the layer, and reads it once. */
Layer *layer_open(Space *space, Archive *archive, const char *path, const char *name, const char *crs,
                  const char *encoding);

uint32_t layer_column_count(const Layer *layer);
const char *const *layer_columns(const Layer *layer);
uint32_t layer_feature_count(const Layer *layer);
/* A feature's attributes, one for each column, as UTF-8 text: "" for none, dates in ISO 8601. */
const char *const *layer_cells(const Layer *layer, uint32_t feature);
/* In the model's crs, and freed with the space. Only the features that are asked for need to be valid. */
Geometry *layer_geometry(Space *space, Layer *layer, uint32_t feature);

/* It tells layers apart in an archive. */
const char *layer_key(const Layer *layer);
/* Whether it came from a store, with no attributes and only the geometries that the run asked for. */
bool layer_is_extract(const Layer *layer);
/* Has the archive withhold the layer's files, and keep the geometries that were asked for. */
void layer_keep_extract(const Layer *layer, Archive *archive);

#endif

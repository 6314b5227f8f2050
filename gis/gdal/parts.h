/* The plugin's functions, which gis/plugin.h describes, and what they share. */
#ifndef GIS_GDAL_PARTS_H
#define GIS_GDAL_PARTS_H

#include <ogr_srs_api.h>

#include "gis/layer_content.h"

#pragma GCC visibility push(hidden)

Projection *projection_new(const char *crs, char **why);
void projection_free(Projection *projection);
bool projection_apply(Projection *projection, bool to_lonlat, Position *position);
bool projection_convert(Projection *from, const char *to, Position *position);
bool projection_convert_back(Projection *to, const char *from, Position *position);
bool features_read(const LayerRequest *request, LayerContent *content, char **why);

/* A code or WKT, kept in `texts`; NULL if it is no crs of the Earth. */
const char *features_crs_text(OGRSpatialReferenceH crs, GStringChunk *texts);

/* While a visit lasts GDAL prints nothing and fetches nothing, and finds the files that it is lent in memory. No name
 * that a user wrote ever reaches it as a path. */
typedef struct {
    char *stem;  /* of the lent files' paths */
    char *error; /* GDAL's first, or NULL */
    GPtrArray *paths;
} Visit;

void visit_begin(Visit *visit);
/* Returns the path, which the visit owns. The bytes must outlive it. */
const char *visit_lend(Visit *visit, const char *extension, GBytes *bytes);
void visit_end(Visit *visit);

#pragma GCC visibility pop

#endif

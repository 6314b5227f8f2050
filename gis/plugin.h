/* What Situ asks of GDAL and PROJ. They take long to load, so gis/gdal/ is a library of its own, loaded on first use.
 * On failure `*why` is a cause to g_free(). */
#ifndef GIS_PLUGIN_H
#define GIS_PLUGIN_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "gis/geodesy.h"

/* Between a crs and WGS 84 longitude and latitude. */
typedef struct {
    const char *definition; /* WKT */
    int epsg;               /* or 0 */
    double metres_per_unit; /* 0 for degrees */
} Projection;

typedef struct {
    const char *extension; /* in lower case, with its dot */
    GBytes *bytes;
} LayerFile;

enum { LAYER_MOST_FILES = 5, LAYER_MOST_FEATURES = 5000000 };

typedef struct {
    LayerFile files[LAYER_MOST_FILES]; /* the main one first; those not used have no bytes */
    const char *driver;
    const char *name, *encoding; /* or NULL */
} LayerRequest;

/* The caller makes the containers, and the plugin fills them. */
typedef struct {
    GStringChunk *texts; /* holds all that the others point to */
    const char *crs;     /* or NULL */
    GPtrArray *columns;
    GPtrArray *cells; /* feature after feature */
    GByteArray *wkb;  /* likewise */
    GArray *wkb_ends; /* a guint for each feature; one with no geometry has no bytes */
} LayerContent;

typedef struct {
    Projection *(*projection_new)(const char *crs, char **why);
    void (*projection_free)(Projection *projection);
    /* False, and no change, for a position that the projection does not reach. */
    bool (*project)(Projection *projection, bool to_lonlat, Position *position);
    /* Straight into another crs, which must be the same at each call. Failure is as above. */
    bool (*convert)(Projection *from, const char *to, Position *position);
    /* The way back from that crs. */
    bool (*convert_back)(Projection *to, const char *from, Position *position);
    const struct RasterDriver *rasters; /* gis/raster_request.h */
    bool (*read_layer)(const LayerRequest *request, LayerContent *content, char **why);
} Plugin;

/* The plugin's one export. */
extern const Plugin situ_gdal_plugin;

/* It stays loaded. */
const Plugin *plugin_load(char **why);

#endif

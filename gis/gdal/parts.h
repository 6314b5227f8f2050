/* The plugin's functions, which gis/plugin.h describes, and what they share. */
#ifndef GIS_GDAL_PARTS_H
#define GIS_GDAL_PARTS_H

#include "gis/plugin.h"

#pragma GCC visibility push(hidden)

Projection *projection_new(const char *crs, char **why);
void projection_free(Projection *projection);
bool projection_apply(Projection *projection, bool to_lonlat, Position *position);
bool features_read(const LayerRequest *request, LayerContent *content, char **why);

enum { CELL_SIZE = 64 };
/* The fewest digits that read back as the same number. */
const char *features_number_text(double number, bool single, char text[CELL_SIZE]);

/* Gathers the columns and cells of a GeoJSON layer. */
typedef struct Properties Properties;
Properties *properties_new(LayerContent *content);
/* Takes the JSON of the next feature. */
bool properties_add(Properties *properties, const char *feature, char **why);
/* Fills the content's cells, after the last feature. */
void properties_lay_out(Properties *properties);
void properties_free(Properties *properties);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Properties, properties_free)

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

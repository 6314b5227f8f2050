/* Writes a GeoPackage whose features each last from `time` to `until`. It is no store. The first failure is kept, so
 * only geopackage_finish() need be checked. */
#ifndef DB_LAYERS_GEOPACKAGE_H
#define DB_LAYERS_GEOPACKAGE_H

#include "db/store/model.h"
#include "gis/wkb.h"

/* SQLite's 2,000 columns, less those that every layer has. */
enum { GEOPACKAGE_MOST_FIELDS = 1995 };

/* Times are rounded up to this, and a feature that then has no length is left out. */
#define GEOPACKAGE_TICK (TIME_SECOND / 1000)

typedef struct GeoPackage GeoPackage;

typedef struct {
    const char *name;
    ValueKind kind;
    const char *unit;
} ResultField;

/* The file is empty, and of no use after a failure. */
GeoPackage *geopackage_new(const char *path, StoredCrs crs, int64_t run);
bool geopackage_has_failed(const GeoPackage *package);
/* Frees it. On false, `*why` is a cause to g_free(). */
bool geopackage_finish(GeoPackage *package, char **why);
/* Whether it wrote this file, and nobody has added a table since. */
bool geopackage_is_own(const char *path);

/* The features that follow go to this layer. A name that is taken, in any letter case, gets a number: `path_2`. */
void geopackage_add_layer(GeoPackage *package, const char *name, WkbType type, const ResultField *fields, size_t count);
/* The object and the shape of the features that follow. The path must last as long. */
void geopackage_set_object(GeoPackage *package, const char *path, GBytes *wkb);
/* A field keeps its value until it is set again, or another object begins. NaN is NULL. */
void geopackage_set_field(GeoPackage *package, size_t field, const ValueType *type, double value);
void geopackage_add_feature(GeoPackage *package, Time time, Time until);

#endif

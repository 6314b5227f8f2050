/* SpatiaLite's functions on an SQLite connection, made to behave as those of PostGIS do. */
#ifndef DB_SOURCE_SPATIALITE_H
#define DB_SOURCE_SPATIALITE_H

#include <sqlite3.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct Spatialite Spatialite;

/* No statement may be running. On NULL, `*why` is a cause to g_free(). */
Spatialite *spatialite_load(sqlite3 *database, char **why);
/* Call it just before the connection is closed. */
void spatialite_free(Spatialite *spatialite);

/* Whether a blob is a geometry in SpatiaLite's own layout. */
bool spatialite_is_geometry(const unsigned char *blob, size_t size);
/* Such a geometry as EWKB in hexadecimal digits, to g_free(); or NULL. */
char *spatialite_to_ewkb(Spatialite *spatialite, sqlite3_value *geometry);

#endif

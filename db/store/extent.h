/* The SQL functions that the triggers of a GeoPackage's spatial index call. A GIS may add such an index to a store. */
#ifndef DB_STORE_EXTENT_H
#define DB_STORE_EXTENT_H

#include <sqlite3.h>

/* ST_IsEmpty, ST_MinX, ST_MaxX, ST_MinY and ST_MaxY. Gives SQLite's code. */
int store_extent_define(sqlite3 *database);

#endif

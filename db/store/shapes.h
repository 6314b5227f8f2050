/* The geometries behind the rows of a run. A row holds a key, and the store holds its WKT once for each run. */
#ifndef DB_STORE_SHAPES_H
#define DB_STORE_SHAPES_H

#include "db/store/store.h"

/* WKT in the model's crs, to g_free(). NULL on failure, which an unknown key is too: see store_error(). */
char *store_read_shape(Store *store, int64_t run, double key);
/* The same, except that an unknown key is no failure. */
char *store_find_shape(Store *store, int64_t run, double key);

/* For the store's own files, within a transaction. */
void shapes_write(Store *store, int64_t run, double key, const char *wkt);
void shapes_inherit(Store *store, int64_t run, int64_t parent);

#endif

/* Geometries as 2D WKB, for those who only pass them on. Nothing here needs a Space or a crs. Unref what is given. */
#ifndef GIS_WKB_H
#define GIS_WKB_H

#include <glib.h>
#include <stdbool.h>

/* WKB's own codes. */
typedef enum {
    WKB_ANY,
    WKB_POINT,
    WKB_LINE,
    WKB_POLYGON,
    WKB_POINTS,
    WKB_LINES,
    WKB_POLYGONS,
    WKB_COLLECTION,
} WkbType;

/* The type's name in WKT; `GEOMETRY` for WKB_ANY. */
const char *wkb_type_name(WkbType type);
/* WKB_ANY if it is empty, or of no known type. */
WkbType wkb_type_of_wkt(const char *wkt);
/* Of what the functions below gave. */
WkbType wkb_type(GBytes *wkb);
/* The narrowest type that holds both. */
WkbType wkb_common_type(WkbType a, WkbType b);

/* NULL if the text is malformed. */
GBytes *wkb_from_wkt(const char *wkt);
/* Sorts a geometry's parts into its points, its lines and its polygons. Each is NULL if there are none. False if the
 * bytes are malformed. */
bool wkb_split(const void *bytes, size_t size, GBytes *parts[3]);
/* Appends it as this type, which holds its own. */
void wkb_append_as(GByteArray *out, GBytes *wkb, WkbType type);

#endif

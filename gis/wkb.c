#include "gis/wkb.h"

#include <string.h>

#include "gis/internal.h"

enum { TO_MULTIPLE = WKB_POINTS - WKB_POINT };

const char *wkb_type_name(WkbType type) {
    static const char *const names[] = {"GEOMETRY",   "POINT",           "LINESTRING",   "POLYGON",
                                        "MULTIPOINT", "MULTILINESTRING", "MULTIPOLYGON", "GEOMETRYCOLLECTION"};
    return names[type];
}

WkbType wkb_type_of_wkt(const char *wkt) {
    for (WkbType type = WKB_POINT; type <= WKB_COLLECTION; type++)
        if (g_str_has_prefix(wkt, wkb_type_name(type)) && strpbrk(wkt, "0123456789"))
            return type;
    return WKB_ANY;
}

WkbType wkb_type(GBytes *wkb) { return ((const guint8 *)g_bytes_get_data(wkb, NULL))[1]; }

WkbType wkb_common_type(WkbType a, WkbType b) {
    WkbType least = MIN(a, b), most = MAX(a, b);
    bool is_multiple = least >= WKB_POINT && least <= WKB_POLYGON && most == least + TO_MULTIPLE;
    return least == most || is_multiple ? most : WKB_ANY;
}

/* Frees the shape. */
static GBytes *write_shape(GEOSContextHandle_t geos, GEOSGeometry *shape) {
    if (!shape)
        return NULL;
    GEOSWKBWriter *writer = libgeos()->GEOSWKBWriter_create_r(geos);
    libgeos()->GEOSWKBWriter_setOutputDimension_r(geos, writer, 2);
    libgeos()->GEOSWKBWriter_setByteOrder_r(geos, writer, GEOS_WKB_NDR);
    size_t size = 0;
    unsigned char *written = libgeos()->GEOSWKBWriter_write_r(geos, writer, shape, &size);
    GBytes *bytes = written ? g_bytes_new(written, size) : NULL;
    libgeos()->GEOSFree_r(geos, written);
    libgeos()->GEOSWKBWriter_destroy_r(geos, writer);
    libgeos()->GEOSGeom_destroy_r(geos, shape);
    return bytes;
}

GBytes *wkb_from_wkt(const char *wkt) {
    GEOSContextHandle_t geos = libgeos()->GEOS_init_r();
    GBytes *bytes = write_shape(geos, libgeos()->GEOSGeomFromWKT_r(geos, wkt));
    libgeos()->GEOS_finish_r(geos);
    return bytes;
}

/* Copies of the single shapes that have this dimension. */
static void gather(GEOSContextHandle_t geos, const GEOSGeometry *shape, int dimension, GPtrArray *found) {
    if (libgeos()->GEOSGeomTypeId_r(geos, shape) >= GEOS_MULTIPOINT) {
        for (int i = 0; i < libgeos()->GEOSGetNumGeometries_r(geos, shape); i++)
            gather(geos, libgeos()->GEOSGetGeometryN_r(geos, shape, i), dimension, found);
    } else if (libgeos()->GEOSGeom_getDimensions_r(geos, shape) == dimension &&
               !libgeos()->GEOSisEmpty_r(geos, shape)) {
        g_ptr_array_add(found, libgeos()->GEOSGeom_clone_r(geos, shape));
    }
}

bool wkb_split(const void *bytes, size_t size, GBytes *parts[3]) {
    GEOSContextHandle_t geos = libgeos()->GEOS_init_r();
    GEOSGeometry *shape = libgeos()->GEOSGeomFromWKB_buf_r(geos, bytes, size);
    for (int dimension = 0; dimension < 3; dimension++) {
        g_autoptr(GPtrArray) found = g_ptr_array_new();
        if (shape)
            gather(geos, shape, dimension, found);
        GEOSGeometry *part = found->len == 1 ? found->pdata[0] : NULL;
        if (found->len > 1)
            part = libgeos()->GEOSGeom_createCollection_r(geos, GEOS_MULTIPOINT + dimension,
                                                          (GEOSGeometry **)found->pdata, found->len);
        parts[dimension] = write_shape(geos, part);
    }
    if (shape)
        libgeos()->GEOSGeom_destroy_r(geos, shape);
    libgeos()->GEOS_finish_r(geos);
    return shape != NULL;
}

void wkb_append_as(GByteArray *out, GBytes *wkb, WkbType type) {
    if (type != WKB_ANY && type != wkb_type(wkb))
        g_byte_array_append(out, (const guint8[]){GEOS_WKB_NDR, type, 0, 0, 0, 1, 0, 0, 0}, 9);
    g_byte_array_append(out, g_bytes_get_data(wkb, NULL), (guint)g_bytes_get_size(wkb));
}

/* Intersections, unions and differences, cut in the model's coordinates. */
#include "gis/internal.h"

static GEOSGeometry *overlay(GEOSContextHandle_t geos, Overlay how, const GEOSGeometry *a, const GEOSGeometry *b);

static bool is_mixed(GEOSContextHandle_t geos, const GEOSGeometry *shape) {
    return libgeos()->GEOSGeomTypeId_r(geos, shape) == GEOS_GEOMETRYCOLLECTION;
}

/* It takes the parts, among which NULL is a failure. */
static GEOSGeometry *join(GEOSContextHandle_t geos, GEOSGeometry **parts, int count) {
    unsigned kept = 0;
    bool failed = false;
    for (int i = 0; i < count; i++) {
        failed |= !parts[i];
        if (parts[i] && !libgeos()->GEOSisEmpty_r(geos, parts[i]))
            parts[kept++] = parts[i];
        else
            libgeos()->GEOSGeom_destroy_r(geos, parts[i]);
    }
    GEOSGeometry *all = libgeos()->GEOSGeom_createCollection_r(geos, GEOS_GEOMETRYCOLLECTION, parts, kept);
    GEOSGeometry *joined = failed ? NULL : libgeos()->GEOSUnaryUnion_r(geos, all);
    libgeos()->GEOSGeom_destroy_r(geos, all);
    return joined;
}

static GEOSGeometry *overlay_parts(GEOSContextHandle_t geos, Overlay how, const GEOSGeometry *a,
                                   const GEOSGeometry *b) {
    int count = libgeos()->GEOSGetNumGeometries_r(geos, a);
    g_autofree GEOSGeometry **parts = g_new(GEOSGeometry *, count);
    for (int i = 0; i < count; i++)
        parts[i] = overlay(geos, how, libgeos()->GEOSGetGeometryN_r(geos, a, i), b);
    return join(geos, parts, count);
}

static GEOSGeometry *subtract_parts(GEOSContextHandle_t geos, const GEOSGeometry *a, const GEOSGeometry *b) {
    GEOSGeometry *left = libgeos()->GEOSGeom_clone_r(geos, a);
    for (int i = 0; left && i < libgeos()->GEOSGetNumGeometries_r(geos, b); i++) {
        GEOSGeometry *less = overlay(geos, OVERLAY_DIFFERENCE, left, libgeos()->GEOSGetGeometryN_r(geos, b, i));
        libgeos()->GEOSGeom_destroy_r(geos, left);
        left = less;
    }
    return left;
}

/* GEOS cuts no collection that mixes points, lines and polygons, so such a one goes part by part. */
static GEOSGeometry *overlay(GEOSContextHandle_t geos, Overlay how, const GEOSGeometry *a, const GEOSGeometry *b) {
    if (!is_mixed(geos, a) && !is_mixed(geos, b))
        return (how == OVERLAY_UNION        ? libgeos()->GEOSUnion_r
                : how == OVERLAY_DIFFERENCE ? libgeos()->GEOSDifference_r
                                            : libgeos()->GEOSIntersection_r)(geos, a, b);
    if (how == OVERLAY_UNION)
        return join(geos,
                    (GEOSGeometry *[]){libgeos()->GEOSGeom_clone_r(geos, a), libgeos()->GEOSGeom_clone_r(geos, b)}, 2);
    if (is_mixed(geos, a))
        return overlay_parts(geos, how, a, b);
    return how == OVERLAY_DIFFERENCE ? subtract_parts(geos, a, b) : overlay_parts(geos, how, b, a);
}

GEOSGeometry *overlay_common(Space *space, const GEOSGeometry *a, const GEOSGeometry *b) {
    return overlay(space->geos, OVERLAY_INTERSECTION, a, b);
}

Geometry *geometry_overlay(Space *space, Overlay how, Geometry *a, Geometry *b) {
    const GEOSGeometry *first = a->model.shape, *second = b->model.shape;
    GEOSGeometry *turned = NULL;
    bool may_wrap = frame_in_degrees(space->frame) && !geometry_is_empty(a) && !geometry_is_empty(b);
    if (may_wrap && antimeridian_separates(&a->model, &b->model))
        first = turned = antimeridian_carry_over(space, &a->model, &b->model);
    else if (may_wrap && antimeridian_separates(&b->model, &a->model))
        second = turned = antimeridian_carry_over(space, &b->model, &a->model);
    if (!first || !second)
        return NULL;
    GEOSGeometry *shape = shape_replace(space, turned, overlay(space->geos, how, first, second));
    return shape ? geometry_computed(space, shape) : NULL;
}

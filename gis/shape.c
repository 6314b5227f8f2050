/* Ways into a GEOS geometry. */
#include "gis/internal.h"

static void visit_path(Space *space, const GEOSGeometry *shape, PathKind kind, PathVisitor visit, void *context) {
    const GEOSCoordSequence *sequence = libgeos()->GEOSGeom_getCoordSeq_r(space->geos, shape);
    unsigned count = 0;
    libgeos()->GEOSCoordSeq_getSize_r(space->geos, sequence, &count);
    if (count == 0)
        return;
    g_autofree Position *path = g_new(Position, count);
    libgeos()->GEOSCoordSeq_copyToBuffer_r(space->geos, sequence, (double *)path, false, false);
    visit(context, kind, path, count);
}

void shape_visit_paths(Space *space, const GEOSGeometry *shape, PathVisitor visit, void *context) {
    GEOSContextHandle_t geos = space->geos;
    switch (libgeos()->GEOSGeomTypeId_r(geos, shape)) {
    case GEOS_POINT:
        visit_path(space, shape, PATH_POINT, visit, context);
        break;
    case GEOS_LINESTRING:
    case GEOS_LINEARRING:
        visit_path(space, shape, PATH_LINE, visit, context);
        break;
    case GEOS_POLYGON:
        visit_path(space, libgeos()->GEOSGetExteriorRing_r(geos, shape), PATH_SHELL, visit, context);
        for (int i = 0; i < libgeos()->GEOSGetNumInteriorRings_r(geos, shape); i++)
            visit_path(space, libgeos()->GEOSGetInteriorRingN_r(geos, shape, i), PATH_HOLE, visit, context);
        break;
    default:
        for (int i = 0; i < libgeos()->GEOSGetNumGeometries_r(geos, shape); i++)
            shape_visit_paths(space, libgeos()->GEOSGetGeometryN_r(geos, shape, i), visit, context);
    }
}

Envelope shape_envelope(Space *space, const GEOSGeometry *shape) {
    Envelope envelope = {0};
    libgeos()->GEOSGeom_getExtent_r(space->geos, shape, &envelope.min_x, &envelope.min_y, &envelope.max_x,
                                    &envelope.max_y);
    return envelope;
}

bool shape_centroid(Space *space, const GEOSGeometry *shape, Position *centroid) {
    GEOSGeometry *point = libgeos()->GEOSGetCentroid_r(space->geos, shape);
    if (!point)
        return space_fail_in_geos(space);
    Envelope envelope = shape_envelope(space, point);
    *centroid = (Position){envelope.min_x, envelope.min_y};
    libgeos()->GEOSGeom_destroy_r(space->geos, point);
    return true;
}

GEOSGeometry *shape_replace(Space *space, GEOSGeometry *old, GEOSGeometry *made) {
    if (!made)
        space_fail_in_geos(space);
    libgeos()->GEOSGeom_destroy_r(space->geos, old);
    return made;
}

static bool check_brackets(Space *space, const char *text) {
    int depth = 0;
    for (const char *at = text; *at; at++) {
        if (*at == '(' && ++depth > MOST_NESTING)
            return space_fail(space, "the geometry is nested more than %d deep", MOST_NESTING);
        if (*at == ')' && --depth == 0)
            return at[1 + strspn(at + 1, " \t\r\n")] == '\0' ||
                   space_fail(space, "the geometry is not WKT: there is text after its last bracket");
    }
    return depth == 0 || space_fail(space, "the geometry is not WKT: its brackets do not match");
}

GEOSGeometry *shape_of_text(Space *space, const char *wkt) {
    if (!check_brackets(space, wkt))
        return NULL;
    GEOSWKTReader *reader = libgeos()->GEOSWKTReader_create_r(space_geos(space));
    space_lock_wkt();
    GEOSGeometry *shape = libgeos()->GEOSWKTReader_read_r(space->geos, reader, wkt);
    space_unlock_wkt();
    libgeos()->GEOSWKTReader_destroy_r(space->geos, reader);
    if (!shape)
        space_fail(space, "the geometry is not WKT such as POINT(33.2 67.6): %.200s", space->geos_message);
    return shape;
}

static bool is_collection(int type) { return type >= GEOS_MULTIPOINT && type <= GEOS_GEOMETRYCOLLECTION; }

/* Newer versions of GEOS read curves, but compute nothing with them. */
static bool check_members(Space *space, const GEOSGeometry *shape, bool *has_empty) {
    int type = libgeos()->GEOSGeomTypeId_r(space->geos, shape);
    if (type > GEOS_GEOMETRYCOLLECTION)
        return space_fail(space, "the geometry is a curve; give it as lines, as PostGIS's ST_CurveToLine() does");
    *has_empty |= libgeos()->GEOSisEmpty_r(space->geos, shape) == 1;
    for (int i = 0; type == GEOS_POLYGON && i < libgeos()->GEOSGetNumInteriorRings_r(space->geos, shape); i++)
        if (libgeos()->GEOSisEmpty_r(space->geos, libgeos()->GEOSGetInteriorRingN_r(space->geos, shape, i)))
            return space_fail(space, "the geometry has a hole that is empty");
    for (int i = 0; is_collection(type) && i < libgeos()->GEOSGetNumGeometries_r(space->geos, shape); i++)
        if (!check_members(space, libgeos()->GEOSGetGeometryN_r(space->geos, shape, i), has_empty))
            return false;
    return true;
}

static GEOSGeometry *copy_without_empty(GEOSContextHandle_t geos, const GEOSGeometry *shape) {
    int type = libgeos()->GEOSGeomTypeId_r(geos, shape);
    if (!is_collection(type))
        return libgeos()->GEOSGeom_clone_r(geos, shape);
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    for (int i = 0; i < libgeos()->GEOSGetNumGeometries_r(geos, shape); i++)
        if (!libgeos()->GEOSisEmpty_r(geos, libgeos()->GEOSGetGeometryN_r(geos, shape, i)))
            g_ptr_array_add(members, copy_without_empty(geos, libgeos()->GEOSGetGeometryN_r(geos, shape, i)));
    return libgeos()->GEOSGeom_createCollection_r(geos, type, (GEOSGeometry **)members->pdata, members->len);
}

GEOSGeometry *shape_tidy(Space *space, GEOSGeometry *shape) {
    bool has_empty = false;
    if (check_members(space, shape, &has_empty))
        return has_empty ? shape_replace(space, shape, copy_without_empty(space->geos, shape)) : shape;
    libgeos()->GEOSGeom_destroy_r(space->geos, shape);
    return NULL;
}

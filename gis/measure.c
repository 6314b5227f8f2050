/* The measures of one geometry or two. An edge is measured along the geodesic between its ends. */
#include <math.h>

#include "gis/internal.h"

static void add_area(void *sum, PathKind kind, const Position *path, size_t count) {
    if (kind == PATH_SHELL || kind == PATH_HOLE)
        *(double *)sum += (kind == PATH_SHELL ? 1 : -1) * geodesy_ring_area(path, count);
}

static void add_length(void *sum, PathKind kind G_GNUC_UNUSED, const Position *path, size_t count) {
    for (size_t i = 1; i < count; i++)
        *(double *)sum += geodesy_course(path[i - 1], path[i]).metres;
}

static bool measure_size(Space *space, Measure measure, const GEOSGeometry *ground, double *result) {
    if (space->frame->crs.is_local)
        return (measure == MEASURE_AREA ? libgeos()->GEOSArea_r : libgeos()->GEOSLength_r)(space->geos, ground,
                                                                                           result) ||
               space_fail_in_geos(space);
    *result = 0;
    shape_visit_paths(space, ground, measure == MEASURE_AREA ? add_area : add_length, result);
    return true;
}

static bool measure_size_once(Space *space, Measure measure, Geometry *geometry, double *result) {
    double *kept = measure == MEASURE_AREA ? &geometry->area : &geometry->length;
    if (isnan(*kept) && !measure_size(space, measure, geometry->ground, kept))
        return false;
    *result = *kept;
    return true;
}

static bool measure_coordinate(Space *space, Measure measure, const Geometry *geometry, double *result) {
    Position centre;
    if (!shape_centroid(space, geometry->model.shape, &centre))
        return false;
    if (frame_in_degrees(space->frame))
        centre.x = remainder(centre.x, 360);
    *result = measure == MEASURE_X ? centre.x : centre.y;
    return true;
}

static bool measure_bearing(Space *space, const Geometry *a, const Geometry *b, double *result) {
    Position from, to;
    if (!geometry_centre_on_ground(space, a, &from) || !geometry_centre_on_ground(space, b, &to))
        return false;
    double degrees = space->frame->crs.is_local ? atan2(to.x - from.x, to.y - from.y) * 180 / M_PI
                                                : geodesy_course(from, to).azimuth;
    *result = degrees > 0 ? degrees : fmod(degrees + 360, 360);
    return true;
}

static bool measure_overlap(Space *space, Geometry *a, Geometry *b, double *result) {
    /* Most parcels lie wholly inside a large polygon, which its index shows without a cut. */
    bool a_holds_b = false, b_holds_a = false;
    if (!relation_holds(space, MEASURE_CONTAINS, a, b, &a_holds_b) ||
        !relation_holds(space, MEASURE_CONTAINS, b, a, &b_holds_a))
        return false;
    if (a_holds_b || b_holds_a)
        return measure_size_once(space, MEASURE_AREA, a_holds_b ? b : a, result);
    GEOSGeometry *common = relation_common_ground(space, a, b);
    bool measured = common && measure_size(space, MEASURE_AREA, common, result);
    libgeos()->GEOSGeom_destroy_r(space->geos, common);
    return measured;
}

static bool measure_nothing(Space *space, Measure measure, double *result) {
    *result = 0;
    return measure < MEASURE_X || measure > MEASURE_BEARING ||
           space_fail(space, "the shape is empty, so it lies nowhere; first test whether it is, as with its area");
}

bool geometry_measure(Space *space, Measure measure, Geometry *a, Geometry *b, double *result) {
    if (geometry_is_empty(a) || (measure >= MEASURE_DISTANCE && geometry_is_empty(b)))
        return measure_nothing(space, measure, result);
    if (measure == MEASURE_AREA || measure == MEASURE_LENGTH)
        return measure_size_once(space, measure, a, result);
    if (measure == MEASURE_X || measure == MEASURE_Y)
        return measure_coordinate(space, measure, a, result);
    if (measure == MEASURE_BEARING)
        return measure_bearing(space, a, b, result);
    bool holds = false;
    if (!relation_holds(space, measure == MEASURE_CONTAINS ? measure : MEASURE_INTERSECTS, a, b, &holds))
        return false;
    if (measure == MEASURE_OVERLAP && holds)
        return measure_overlap(space, a, b, result);
    if (measure == MEASURE_DISTANCE)
        *result = holds ? 0 : distance_between_outlines(space, a, b, INFINITY);
    else
        *result = holds;
    return true;
}

/* Whether and where two geometries meet, in coordinates that they share. */
#include "gis/internal.h"

/* A smaller shape is compared faster than it is indexed. */
enum { VERTICES_WORTH_PREPARING = 32 };

typedef struct {
    const GeoFrame *frame;
    GeometryForm *a, *b;
} Pair;

static Pair pair_of(const Space *space, Geometry *a, Geometry *b) {
    if (a->frame == b->frame && a->frame != space->frame)
        return (Pair){a->frame, &a->original, &b->original};
    return (Pair){space->frame, &a->model, &b->model};
}

static bool pair_is_wrapped(Pair pair) {
    return frame_in_degrees(pair.frame) &&
           (antimeridian_separates(pair.a, pair.b) || antimeridian_separates(pair.b, pair.a));
}

/* Brings a wrapped pair's shapes together. One of the two is new: that is returned, for the caller to free. */
static GEOSGeometry *pair_unwrap(Space *space, Pair pair, GEOSGeometry **a, GEOSGeometry **b) {
    if (antimeridian_separates(pair.a, pair.b))
        return *a = antimeridian_carry_over(space, pair.a, pair.b);
    return *b = antimeridian_carry_over(space, pair.b, pair.a);
}

static bool envelopes_meet(Envelope a, Envelope b) {
    return a.min_x <= b.max_x && b.min_x <= a.max_x && a.min_y <= b.max_y && b.min_y <= a.max_y;
}

static bool envelope_covers(Envelope a, Envelope b) {
    return a.min_x <= b.min_x && b.max_x <= a.max_x && a.min_y <= b.min_y && b.max_y <= a.max_y;
}

/* These two give GEOS's answer: 0, 1, or 2 for a failure. */
static char test_shapes(Space *space, Measure relation, const GEOSGeometry *a, const GEOSGeometry *b) {
    if (relation == MEASURE_CONTAINS)
        return libgeos()->GEOSContains_r(space->geos, a, b);
    return libgeos()->GEOSIntersects_r(space->geos, a, b);
}

static char test_forms(Space *space, Measure relation, GeometryForm *a, GeometryForm *b) {
    GEOSContextHandle_t geos = space->geos;
    if (!(relation == MEASURE_CONTAINS ? envelope_covers : envelopes_meet)(a->envelope, b->envelope))
        return 0;
    int vertices = libgeos()->GEOSGetNumCoordinates_r(geos, a->shape);
    if (relation == MEASURE_INTERSECTS && vertices < libgeos()->GEOSGetNumCoordinates_r(geos, b->shape))
        return test_forms(space, relation, b, a);
    if (!a->prepared && vertices >= VERTICES_WORTH_PREPARING)
        a->prepared = libgeos()->GEOSPrepare_r(geos, a->shape);
    if (!a->prepared)
        return test_shapes(space, relation, a->shape, b->shape);
    if (relation == MEASURE_CONTAINS)
        return libgeos()->GEOSPreparedContains_r(geos, a->prepared, b->shape);
    return libgeos()->GEOSPreparedIntersects_r(geos, a->prepared, b->shape);
}

bool relation_holds(Space *space, Measure relation, Geometry *a, Geometry *b, bool *holds) {
    Pair pair = pair_of(space, a, b);
    char answer = test_forms(space, relation, pair.a, pair.b);
    if (answer == 0 && pair_is_wrapped(pair)) {
        GEOSGeometry *first = pair.a->shape, *second = pair.b->shape;
        GEOSGeometry *made = pair_unwrap(space, pair, &first, &second);
        if (!made)
            return false;
        answer = test_shapes(space, relation, first, second);
        libgeos()->GEOSGeom_destroy_r(space->geos, made);
    }
    *holds = answer == 1;
    return answer != 2 || space_fail_in_geos(space);
}

GEOSGeometry *relation_common_ground(Space *space, Geometry *a, Geometry *b) {
    Pair pair = pair_of(space, a, b);
    GEOSGeometry *first = pair.a->shape, *second = pair.b->shape, *made = NULL;
    if (pair_is_wrapped(pair) && !(made = pair_unwrap(space, pair, &first, &second)))
        return NULL;
    GEOSGeometry *common = shape_replace(space, made, overlay_common(space, first, second));
    if (!common || !pair.frame->projection)
        return common;
    GEOSGeometry *ground = frame_project_shape(space, pair.frame, true, common);
    libgeos()->GEOSGeom_destroy_r(space->geos, common);
    return ground;
}

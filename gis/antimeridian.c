/* GEOS works on a plane, where longitude 179 is far from -179. So what crosses the antimeridian is kept in one piece
 * that runs on above 180, and what lies beyond is carried over to it. Both only ever add 360, so equal vertices stay
 * equal. */
#include <math.h>

#include "gis/internal.h"

/* Published layers overshoot 180 and 90 by rounding. */
#define DEGREE_SLACK 1e-6
#define HALF_EQUATOR 20037508.0
#define LARGEST_COORDINATE 1e12

typedef struct {
    bool in_degrees;
    bool has_stray;
    Position stray;                   /* the first vertex that is off the map */
    double widest_edge, least_leap;   /* in x; a leap is an edge of more than 180 */
    double least_east, greatest_west; /* of the longitudes on each side of Greenwich */
} Survey;

static void survey_path(void *context, PathKind kind G_GNUC_UNUSED, const Position *path, size_t count) {
    Survey *survey = context;
    double most_x = survey->in_degrees ? 180 + DEGREE_SLACK : LARGEST_COORDINATE;
    double most_y = survey->in_degrees ? 90 + DEGREE_SLACK : LARGEST_COORDINATE;
    for (size_t i = 0; i < count; i++) {
        Position at = path[i];
        if (!survey->has_stray && !(fabs(at.x) <= most_x && fabs(at.y) <= most_y)) {
            survey->has_stray = true;
            survey->stray = at;
        }
        if (at.x >= 0)
            survey->least_east = MIN(survey->least_east, at.x);
        else
            survey->greatest_west = MAX(survey->greatest_west, at.x);
        /* An edge along a pole, as Antarctica has, has no length. */
        if (i == 0 || (survey->in_degrees && fabs(at.y + path[i - 1].y) >= 180 - DEGREE_SLACK))
            continue;
        double width = fabs(at.x - path[i - 1].x);
        survey->widest_edge = MAX(survey->widest_edge, width);
        if (width > 180)
            survey->least_leap = MIN(survey->least_leap, width);
    }
}

static bool check_survey(Space *space, const GeoFrame *frame, const Survey *survey, double unwrapped_width) {
    Position stray = survey->stray;
    if (survey->has_stray && survey->in_degrees)
        return space_fail(space,
                          "(%.10g %.10g) is not a longitude and a latitude; longitude comes first, and other "
                          "coordinates need a 'crs'",
                          stray.x, stray.y);
    if (survey->has_stray)
        return space_fail(space, "(%.10g %.10g) is not a place on a map", stray.x, stray.y);
    if (!frame->crs.is_local && survey->widest_edge * frame->crs.metres_per_unit > HALF_EQUATOR)
        return space_fail(space, "an edge spans more than half the Earth in the crs '%.60s'", frame->crs.name);
    if (survey->in_degrees && survey->widest_edge > 180 &&
        (survey->least_leap < 270 || unwrapped_width >= 180 || unwrapped_width <= 0))
        return space_fail(space, "an edge spans more than 180 degrees of longitude, and it is not clear which way "
                                 "round; add vertices along it, or use a polar 'crs' for a ring round a pole");
    return true;
}

static int turn_east(double *x, double *y G_GNUC_UNUSED, void *west_of) {
    if (*x < *(const double *)west_of)
        *x += 360;
    return true;
}

/* The halves of a polygon that was cut at 180 now share an edge, which no valid shape has. */
static GEOSGeometry *join_halves(Space *space, GEOSGeometry *shape) {
    if (!shape || libgeos()->GEOSGeomTypeId_r(space->geos, shape) != GEOS_MULTIPOLYGON)
        return shape;
    return shape_replace(space, shape, libgeos()->GEOSUnaryUnion_r(space->geos, shape));
}

GEOSGeometry *antimeridian_unwrap(Space *space, const GeoFrame *frame, GEOSGeometry *shape) {
    Survey survey = {.in_degrees = frame_in_degrees(frame),
                     .least_leap = INFINITY,
                     .least_east = INFINITY,
                     .greatest_west = -INFINITY};
    shape_visit_paths(space, shape, survey_path, &survey);
    double unwrapped_width = survey.greatest_west + 360 - survey.least_east;
    if (!check_survey(space, frame, &survey, unwrapped_width)) {
        libgeos()->GEOSGeom_destroy_r(space->geos, shape);
        return NULL;
    }
    if (!survey.in_degrees || isinf(unwrapped_width) || unwrapped_width >= 180)
        return shape;
    /* Parts that are invalid as they stand are left for the caller to report. */
    bool in_parts = survey.widest_edge <= 180;
    if (in_parts && libgeos()->GEOSisValid_r(space->geos, shape) != 1)
        return shape;
    shape = shape_replace(space, shape, libgeos()->GEOSGeom_transformXY_r(space->geos, shape, turn_east, &(double){0}));
    return in_parts ? join_halves(space, shape) : shape;
}

bool antimeridian_separates(const GeometryForm *form, const GeometryForm *other) {
    return form->envelope.min_x + 360 <= other->envelope.max_x;
}

GEOSGeometry *antimeridian_carry_over(Space *space, const GeometryForm *form, const GeometryForm *other) {
    GEOSGeometry *turned = libgeos()->GEOSGeom_transformXY_r(space->geos, form->shape, turn_east, &(double){INFINITY});
    if (!turned)
        space_fail_in_geos(space);
    else if (form->envelope.max_x >= other->envelope.min_x)
        return shape_replace(space, turned, libgeos()->GEOSUnion_r(space->geos, form->shape, turned));
    return turned;
}

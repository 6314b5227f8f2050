/* Buffers in true metres, drawn on an azimuthal equidistant map round the geometry's centre. */
#include <math.h>

#include "gis/internal.h"

/* This far from the centre, that map stretches by 0.1 %. */
#define WIDEST_RADIUS 500e3
#define LARGEST_BUFFER 2000e3
/* With these, a circle's polygon lacks 0.01 % of its area. */
enum { SEGMENTS_A_QUADRANT = 64 };

typedef struct {
    Space *space;
    Position centre;
    double radius; /* of what has been drawn on it */
} Chart;

static int ground_to_chart(double *x, double *y, void *context) {
    Chart *chart = context;
    ShortestWay course = geodesy_course(chart->centre, (Position){*x, *y});
    chart->radius = fmax(chart->radius, course.metres);
    *x = course.metres * sin(course.azimuth * M_PI / 180);
    *y = course.metres * cos(course.azimuth * M_PI / 180);
    return true;
}

static int chart_to_model(double *x, double *y, void *context) {
    Chart *chart = context;
    Position at = geodesy_destination(chart->centre, (ShortestWay){hypot(*x, *y), atan2(*x, *y) * 180 / M_PI});
    bool reached = frame_project(chart->space, chart->space->frame, false, &at);
    *x = at.x;
    *y = at.y;
    return reached;
}

static GEOSGeometry *buffer_on_earth(Space *space, const Geometry *geometry, double metres) {
    GEOSContextHandle_t geos = space->geos;
    Chart chart = {.space = space};
    if (!geometry_centre_on_ground(space, geometry, &chart.centre))
        return NULL;
    GEOSGeometry *drawn = libgeos()->GEOSGeom_transformXY_r(geos, geometry->ground, ground_to_chart, &chart);
    if (chart.radius > WIDEST_RADIUS || metres > LARGEST_BUFFER) {
        libgeos()->GEOSGeom_destroy_r(geos, drawn);
        space_fail(space, "a buffer can be at most %g km wide, round a geometry that lies within %g km of its centre",
                   LARGEST_BUFFER / 1000, WIDEST_RADIUS / 1000);
        return NULL;
    }
    GEOSGeometry *buffer =
        shape_replace(space, drawn, libgeos()->GEOSBuffer_r(geos, drawn, metres, SEGMENTS_A_QUADRANT));
    GEOSGeometry *shape = buffer ? libgeos()->GEOSGeom_transformXY_r(geos, buffer, chart_to_model, &chart) : NULL;
    libgeos()->GEOSGeom_destroy_r(geos, buffer);
    return shape;
}

Geometry *geometry_buffer(Space *space, Geometry *geometry, double metres) {
    if (!isfinite(metres)) {
        space_fail(space, "the width of a buffer must be a finite number");
        return NULL;
    }
    if (space->frame->crs.is_local || geometry_is_empty(geometry))
        return geometry_computed(
            space, libgeos()->GEOSBuffer_r(space->geos, geometry->model.shape, metres, SEGMENTS_A_QUADRANT));
    GEOSGeometry *shape = buffer_on_earth(space, geometry, metres);
    return shape ? geometry_computed(space, shape) : NULL;
}

/* Geodesics follow T. Vincenty, Survey Review 23 (1975), 88-93, whose letters the series keep. Areas are those of the
 * authalic sphere (J. P. Snyder, Map Projections: A Working Manual, 1987, chapter 3). */
#include "gis/geodesy.h"

#include <math.h>
#include <stdbool.h>

#define RADIAN (M_PI / 180)
#define MAJOR 6378137.0
#define FLATTENING (1 / 298.257223563)
#define MINOR (MAJOR * (1 - FLATTENING))
#define ECCENTRICITY2 (FLATTENING * (2 - FLATTENING))
#define LEAST_CURVE_RADIUS (MINOR * MINOR / MAJOR)
#define GREATEST_CURVE_RADIUS (MAJOR * MAJOR / MINOR)
/* Up to this many degrees, a geodesic and the authalic sphere's great circle enclose no area that counts. */
#define SHORT_EDGE 0.25

enum { MOST_ITERATIONS = 30, BISECTIONS = 60 };

typedef struct {
    double sin, cos;
} Angle;

/* A geodesic on the auxiliary sphere. */
typedef struct {
    double sigma;
    Angle of_sigma;
    double sin_alpha, cos2_alpha;
    double cos_middle; /* of twice the arc from the equator to the midpoint */
    double east, north;
} Arc;

static Angle angle_of(double radians) { return (Angle){sin(radians), cos(radians)}; }

static Angle reduced_latitude(double latitude) {
    Angle angle = angle_of(latitude * RADIAN);
    angle.sin *= 1 - FLATTENING;
    double norm = sqrt(angle.sin * angle.sin + angle.cos * angle.cos);
    return (Angle){angle.sin / norm, angle.cos / norm};
}

static double u_squared(const Arc *arc) { return arc->cos2_alpha * ECCENTRICITY2 / (1 - ECCENTRICITY2); }

static double metres_per_radian(const Arc *arc) {
    double u = u_squared(arc);
    return MINOR * (1 + u / 16384 * (4096 + u * (-768 + u * (320 - 175 * u))));
}

static double sigma_excess(const Arc *arc) {
    double u = u_squared(arc), m = arc->cos_middle, s = arc->of_sigma.sin;
    double b = u / 1024 * (256 + u * (-128 + u * (74 - 47 * u)));
    return b * s * (m + b / 4 * (arc->of_sigma.cos * (2 * m * m - 1) - b / 6 * m * (4 * s * s - 3) * (4 * m * m - 3)));
}

/* How much more longitude the arc spans on the sphere than on the ellipsoid. */
static double longitude_excess(const Arc *arc) {
    double m = arc->cos_middle;
    double c = FLATTENING / 16 * arc->cos2_alpha * (4 + FLATTENING * (4 - 3 * arc->cos2_alpha));
    return (1 - c) * FLATTENING * arc->sin_alpha *
           (arc->sigma + c * arc->of_sigma.sin * (m + c * arc->of_sigma.cos * (2 * m * m - 1)));
}

static Arc arc_between(Angle from, Angle to, double lambda) {
    Angle turn = angle_of(lambda);
    Arc arc = {.east = to.cos * turn.sin, .north = from.cos * to.sin - from.sin * to.cos * turn.cos};
    arc.of_sigma.sin = sqrt(arc.east * arc.east + arc.north * arc.north);
    arc.of_sigma.cos = from.sin * to.sin + from.cos * to.cos * turn.cos;
    arc.sigma = atan2(arc.of_sigma.sin, arc.of_sigma.cos);
    arc.sin_alpha = arc.of_sigma.sin > 0 ? from.cos * arc.east / arc.of_sigma.sin : 0;
    arc.cos2_alpha = 1 - arc.sin_alpha * arc.sin_alpha;
    arc.cos_middle = arc.cos2_alpha > 0 ? arc.of_sigma.cos - 2 * from.sin * to.sin / arc.cos2_alpha : 0;
    return arc;
}

static bool arc_by_iteration(Angle from, Angle to, double span, Arc *arc) {
    double lambda = span;
    for (int i = 0; i < MOST_ITERATIONS && lambda <= M_PI; i++) {
        *arc = arc_between(from, to, lambda);
        double next = span + longitude_excess(arc);
        if (fabs(next - lambda) <= 1e-13 * lambda)
            return true;
        lambda = next;
    }
    return false;
}

/* Near the antipode the iteration diverges, but its root still lies between the span and half a turn. */
static Arc arc_by_bisection(Angle from, Angle to, double span) {
    double low = span, high = M_PI;
    Arc arc;
    for (int i = 0; i < BISECTIONS; i++) {
        double lambda = (low + high) / 2;
        arc = arc_between(from, to, lambda);
        *(span + longitude_excess(&arc) > lambda ? &low : &high) = lambda;
    }
    return arc;
}

ShortestWay geodesy_course(Position from, Position to) {
    double span = remainder(to.x - from.x, 360) * RADIAN;
    Angle start = reduced_latitude(from.y);
    Arc arc;
    if (!arc_by_iteration(start, reduced_latitude(to.y), fabs(span), &arc)) {
        /* Exactly opposite latitudes have two shortest ways; a centimetre picks one. */
        double latitude = fabs(from.y + to.y) < 1e-7 ? 1e-7 - from.y : to.y;
        arc = arc_by_bisection(start, reduced_latitude(latitude), fabs(span));
    }
    return (ShortestWay){metres_per_radian(&arc) * (arc.sigma - sigma_excess(&arc)),
                         atan2(copysign(arc.east, span), arc.north) / RADIAN};
}

Position geodesy_destination(Position from, ShortestWay course) {
    Angle start = reduced_latitude(from.y), heading = angle_of(course.azimuth * RADIAN);
    double from_equator = atan2(start.sin, start.cos * heading.cos);
    Arc arc = {.sin_alpha = start.cos * heading.sin};
    arc.cos2_alpha = 1 - arc.sin_alpha * arc.sin_alpha;
    double plain = course.metres / metres_per_radian(&arc), next = plain;
    for (int i = 0; i < MOST_ITERATIONS; i++) {
        arc.sigma = next;
        arc.of_sigma = angle_of(next);
        arc.cos_middle = cos(2 * from_equator + next);
        next = plain + sigma_excess(&arc);
        if (fabs(next - arc.sigma) <= 1e-14 * next)
            break;
    }
    Angle way = arc.of_sigma;
    double across = hypot(arc.sin_alpha, start.sin * way.sin - start.cos * way.cos * heading.cos);
    double latitude = atan2(start.sin * way.cos + start.cos * way.sin * heading.cos, (1 - FLATTENING) * across);
    double lambda = atan2(way.sin * heading.sin, start.cos * way.cos - start.sin * way.sin * heading.cos);
    return (Position){remainder(from.x + (lambda - longitude_excess(&arc)) / RADIAN, 360), latitude / RADIAN};
}

/* Snyder's q: it grows as the area between the equator and the parallel of this sine. */
static double zone_area(double sine) {
    double e = sqrt(ECCENTRICITY2);
    return (1 - ECCENTRICITY2) * (sine / (1 - ECCENTRICITY2 * sine * sine) + atanh(e * sine) / e);
}

/* The tangent of half the authalic latitude. The series, unlike asin(q / qp), keeps its digits at the poles. */
static double half_tangent(double latitude) {
    const double e2 = ECCENTRICITY2, e4 = e2 * e2, e6 = e4 * e2;
    double phi = latitude * RADIAN;
    double beta = phi - (e2 / 3 + 31 * e4 / 180 + 59 * e6 / 560) * sin(2 * phi) +
                  (17 * e4 / 360 + 61 * e6 / 1260) * sin(4 * phi) - 383 * e6 / 45360 * sin(6 * phi);
    return tan(beta / 2);
}

/* Sums the strips between each edge and the equator. */
typedef struct {
    double longitude, half_tangent; /* of the last vertex */
    double excess, winding;
} Sweep;

static void sweep_to(Sweep *sweep, Position to) {
    double span = remainder(to.x - sweep->longitude, 360) * RADIAN;
    double t1 = sweep->half_tangent, t2 = half_tangent(to.y);
    sweep->excess += 2 * atan2(tan(span / 2) * (t1 + t2), 1 + t1 * t2);
    sweep->winding += span;
    sweep->longitude = to.x;
    sweep->half_tangent = t2;
}

double geodesy_ring_area(const Position *ring, size_t count) {
    Sweep sweep = {.longitude = ring[0].x, .half_tangent = half_tangent(ring[0].y)};
    for (size_t i = 1; i < count; i++) {
        Position from = ring[i - 1], to = ring[i];
        int steps = (int)ceil(fmax(fabs(remainder(to.x - from.x, 360)), fabs(to.y - from.y)) / SHORT_EDGE);
        ShortestWay edge = steps > 1 ? geodesy_course(from, to) : (ShortestWay){0};
        for (int step = 1; step < steps && edge.metres > 1000; step++)
            sweep_to(&sweep, geodesy_destination(from, (ShortestWay){edge.metres * step / steps, edge.azimuth}));
        sweep_to(&sweep, to);
    }
    double excess = fabs(sweep.winding) > M_PI ? 2 * M_PI - fabs(sweep.excess) : fabs(sweep.excess);
    return excess * MAJOR * MAJOR * zone_area(1) / 2;
}

void geodesy_to_cartesian(Position position, double point[3]) {
    Angle latitude = reduced_latitude(position.y), longitude = angle_of(position.x * RADIAN);
    point[0] = MAJOR * latitude.cos * longitude.cos;
    point[1] = MAJOR * latitude.cos * longitude.sin;
    point[2] = MINOR * latitude.sin;
}

Position geodesy_from_cartesian(const double point[3]) {
    return (Position){atan2(point[1], point[0]) / RADIAN,
                      atan2(point[2], (1 - ECCENTRICITY2) * hypot(point[0], point[1])) / RADIAN};
}

double geodesy_longest_chord(double metres) {
    return 2 * GREATEST_CURVE_RADIUS * sin(fmin(metres / (2 * GREATEST_CURVE_RADIUS), M_PI / 2));
}

double geodesy_greatest_sag(double metres) { return metres * metres / (8 * LEAST_CURVE_RADIUS); }

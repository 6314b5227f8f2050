/* Measures on the WGS 84 ellipsoid. They are here, and not PROJ's, because loading that library takes longer than a
 * small model's whole run. Angles are degrees and lengths metres. */
#ifndef GIS_GEODESY_H
#define GIS_GEODESY_H

#include <stddef.h>

/* Longitude and latitude, or the two coordinates of a plane. */
typedef struct {
    double x, y;
} Position;

/* The shortest way between two positions. */
typedef struct {
    double metres;
    double azimuth; /* at the start, clockwise from north */
} ShortestWay;

ShortestWay geodesy_course(Position from, Position to);
/* Its longitude is within 180 of zero. */
Position geodesy_destination(Position from, ShortestWay course);
/* Inside a closed ring of geodesics. Of a ring round a pole, the smaller side. */
double geodesy_ring_area(const Position *ring, size_t count);

/* Between the surface and Cartesian coordinates from the Earth's centre. A point off the surface is taken to it. */
void geodesy_to_cartesian(Position position, double point[3]);
Position geodesy_from_cartesian(const double point[3]);
/* No geodesic of this length has its ends further apart in a straight line. */
double geodesy_longest_chord(double metres);
/* No geodesic of this length strays further from its chord. */
double geodesy_greatest_sag(double metres);

#endif

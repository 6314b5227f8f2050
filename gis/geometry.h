/* What can be asked of a geometry, and made from one. Failure is as in gis/space.h. */
#ifndef GIS_GEOMETRY_H
#define GIS_GEOMETRY_H

#include "gis/space.h"

/* `b` is ignored by the measures of one thing. */
bool geometry_measure(Space *space, Measure measure, Geometry *a, Geometry *b, double *result);

typedef enum { OVERLAY_INTERSECTION, OVERLAY_UNION, OVERLAY_DIFFERENCE } Overlay;

enum { GEOMETRY_MOST_VERTICES = 1000000 }; /* of a buffer or an overlay */

/* The caller owns what these make, and frees it before the space. Negative metres shrink a polygon. The result may be
 * empty: it then has no size and meets nothing, and to ask where it lies is a failure. */
Geometry *geometry_overlay(Space *space, Overlay how, Geometry *a, Geometry *b);
/* What geometry_wkb() gave, as it stands. */
Geometry *geometry_of_wkb(Space *space, GBytes *wkb);
/* Likewise what geometry_wkt() gave. */
Geometry *geometry_of_wkt(Space *space, const char *wkt);
Geometry *geometry_point(Space *space, double x, double y);
Geometry *geometry_buffer(Space *space, Geometry *geometry, double metres);
void geometry_free(Geometry *geometry);
bool geometry_is_empty(const Geometry *geometry);

typedef struct {
    double min_x, min_y, max_x, max_y;
} Envelope;

/* These two are in the model's crs, in two dimensions. Free the text with g_free(), and unref the bytes. */
char *geometry_wkt(Space *space, const Geometry *geometry);
GBytes *geometry_wkb(Space *space, const Geometry *geometry);
/* A GeoJSON geometry in longitude and latitude, or in plain metres for `local`. It lacks the detail that is finer than
 * the share `coarseness` of its width or height; 0 keeps all. Free it with g_free(). */
char *geometry_geojson(Space *space, Geometry *geometry, double coarseness);

#endif

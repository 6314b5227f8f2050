/* Admits shapes to the map, and gives them back as text and bytes. */
#include <math.h>

#include "gis/internal.h"

enum { ALL_DECIMALS = 20 };

static bool check_valid(Space *space, const GEOSGeometry *shape) {
    char *reason = NULL;
    GEOSGeometry *place = NULL;
    char valid = libgeos()->GEOSisValidDetail_r(space->geos, shape, 0, &reason, &place);
    if (valid != 0)
        return valid == 1 || space_fail_in_geos(space);
    Envelope at = shape_envelope(space, place);
    g_autofree char *words = g_ascii_strdown(reason, -1);
    libgeos()->GEOSFree_r(space->geos, reason);
    libgeos()->GEOSGeom_destroy_r(space->geos, place);
    return space_fail(space, "the geometry is invalid: %s at (%.10g %.10g)", words, at.min_x, at.min_y);
}

static bool form_take(Space *space, GeometryForm *form, GEOSGeometry *shape) {
    form->shape = shape;
    if (shape)
        form->envelope = shape_envelope(space, shape);
    return shape;
}

static void form_clear(Space *space, const GeometryForm *form) {
    if (form->prepared)
        libgeos()->GEOSPreparedGeom_destroy_r(space->geos, form->prepared);
    libgeos()->GEOSGeom_destroy_r(space->geos, form->shape);
}

static bool admit(Space *space, const GeoFrame *frame, GEOSGeometry *shape, GeometryForm *form) {
    if (libgeos()->GEOSisEmpty_r(space->geos, shape)) {
        libgeos()->GEOSGeom_destroy_r(space->geos, shape);
        return space_fail(space, "the geometry is empty");
    }
    shape = shape_tidy(space, shape);
    if (!shape || !form_take(space, form, antimeridian_unwrap(space, frame, shape)) || !check_valid(space, form->shape))
        return false;
    /* The members of a collection may overlap, and would count twice. */
    return libgeos()->GEOSGeomTypeId_r(space->geos, form->shape) != GEOS_GEOMETRYCOLLECTION ||
           form_take(space, form,
                     shape_replace(space, form->shape, libgeos()->GEOSUnaryUnion_r(space->geos, form->shape)));
}

static int fold_longitude(double *x, double *y G_GNUC_UNUSED, void *context G_GNUC_UNUSED) {
    *x = remainder(*x, 360);
    return true;
}

/* Takes a shape that has just been brought into the model's crs, or NULL. */
static GEOSGeometry *settle(Space *space, GEOSGeometry *shape) {
    GEOSContextHandle_t geos = space->geos;
    if (shape && frame_in_degrees(space->frame) && shape_envelope(space, shape).max_x > 180)
        shape = shape_replace(space, shape, libgeos()->GEOSGeom_transformXY_r(geos, shape, fold_longitude, NULL));
    if (shape)
        shape = antimeridian_unwrap(space, space->frame, shape);
    /* A hole that touched its shell can come out a hair across it, which is no fault of the user's. */
    if (shape && libgeos()->GEOSisValid_r(geos, shape) != 1)
        shape = shape_replace(space, shape, libgeos()->GEOSMakeValid_r(geos, shape));
    return shape;
}

static bool fill(Geometry *geometry, GEOSGeometry *shape) {
    Space *space = geometry->space;
    const GeoFrame *frame = geometry->frame;
    GeometryForm *first = frame == space->frame ? &geometry->model : &geometry->original;
    if (!admit(space, frame, shape, first))
        return false;
    if (frame->crs.is_local && !space->frame->crs.is_local)
        return space_fail(space, "'local' coordinates have no place in the model's crs '%.60s'",
                          space->frame->crs.name);
    if (space->frame->crs.is_local && !frame->crs.is_local)
        return space_fail(space,
                          "coordinates in '%.60s' have no place in a model whose crs is 'local'; if they are plain "
                          "metres, put 'crs: local' beside the file or query",
                          frame->crs.name);
    /* A way through WGS 84 would lose the shift between two datums. The ground then follows from the model's crs, as it
     * does for what was drawn there. */
    if (frame != space->frame && frame->projection && space->frame->projection)
        return form_take(space, &geometry->model, settle(space, frame_convert_shape(space, frame, first->shape))) &&
               (geometry->ground = frame_project_shape(space, space->frame, true, geometry->model.shape));
    geometry->ground = frame->projection ? frame_project_shape(space, frame, true, first->shape) : first->shape;
    return geometry->ground &&
           (frame == space->frame ||
            form_take(space, &geometry->model,
                      settle(space, frame_project_shape(space, space->frame, false, geometry->ground))));
}

Geometry *geometry_new(Space *space, const GeoFrame *frame, GEOSGeometry *shape) {
    if (!shape) {
        space_fail_in_geos(space);
        return NULL;
    }
    Geometry *geometry = g_new(Geometry, 1);
    *geometry = (Geometry){.space = space, .frame = frame, .area = NAN, .length = NAN};
    if (fill(geometry, shape))
        return geometry;
    geometry_free(geometry);
    return NULL;
}

/* It takes a shape in the model's crs that needs no check. */
static Geometry *geometry_as_it_stands(Space *space, GEOSGeometry *shape) {
    if (!shape) {
        space_fail_in_geos(space);
        return NULL;
    }
    Geometry *geometry = g_new(Geometry, 1);
    *geometry = (Geometry){.space = space, .frame = space->frame, .area = NAN, .length = NAN};
    form_take(space, &geometry->model, shape);
    geometry->ground = space->frame->projection ? frame_project_shape(space, space->frame, true, shape) : shape;
    if (!geometry->ground)
        g_clear_pointer(&geometry, geometry_free);
    return geometry;
}

Geometry *geometry_computed(Space *space, GEOSGeometry *shape) {
    GEOSContextHandle_t geos = space_geos(space);
    if (shape && libgeos()->GEOSisEmpty_r(geos, shape))
        return geometry_as_it_stands(space,
                                     shape_replace(space, shape, libgeos()->GEOSGeom_createEmptyPolygon_r(geos)));
    if (shape && libgeos()->GEOSGetNumCoordinates_r(geos, shape) > GEOMETRY_MOST_VERTICES) {
        libgeos()->GEOSGeom_destroy_r(geos, shape);
        space_fail(space, "the shape has more than the limit of %d vertices", GEOMETRY_MOST_VERTICES);
        return NULL;
    }
    if (shape && frame_in_degrees(space->frame) && shape_envelope(space, shape).max_x > 180)
        shape = shape_replace(space, shape, libgeos()->GEOSGeom_transformXY_r(geos, shape, fold_longitude, NULL));
    return geometry_new(space, space->frame, shape);
}

Geometry *geometry_of_wkb(Space *space, GBytes *wkb) {
    GEOSWKBReader *reader = libgeos()->GEOSWKBReader_create_r(space_geos(space));
    GEOSGeometry *shape =
        libgeos()->GEOSWKBReader_read_r(space->geos, reader, g_bytes_get_data(wkb, NULL), g_bytes_get_size(wkb));
    libgeos()->GEOSWKBReader_destroy_r(space->geos, reader);
    return geometry_as_it_stands(space, shape);
}

Geometry *geometry_of_wkt(Space *space, const char *wkt) {
    GEOSGeometry *shape = shape_of_text(space, wkt);
    return shape ? geometry_as_it_stands(space, shape) : NULL;
}

bool geometry_is_empty(const Geometry *geometry) {
    return libgeos()->GEOSisEmpty_r(geometry->space->geos, geometry->model.shape);
}

static GeometryForm form_copy(Space *space, const GeometryForm *form) {
    return (GeometryForm){form->shape ? libgeos()->GEOSGeom_clone_r(space_geos(space), form->shape) : NULL, NULL,
                          form->envelope};
}

Geometry *geometry_copy(Space *copy, const Geometry *geometry) {
    Geometry *made = g_new(Geometry, 1);
    space_lock_original(copy);
    *made = (Geometry){.space = copy,
                       .frame = geometry->frame,
                       .model = form_copy(copy, &geometry->model),
                       .original = form_copy(copy, &geometry->original),
                       .area = geometry->area,
                       .length = geometry->length};
    if (geometry->frame->projection)
        made->ground = libgeos()->GEOSGeom_clone_r(copy->geos, geometry->ground);
    else
        made->ground = made->original.shape ? made->original.shape : made->model.shape;
    space_unlock_original(copy);
    return made;
}

void geometry_free(Geometry *geometry) {
    if (!geometry)
        return;
    if (geometry->frame->projection)
        libgeos()->GEOSGeom_destroy_r(geometry->space->geos, geometry->ground);
    form_clear(geometry->space, &geometry->model);
    form_clear(geometry->space, &geometry->original);
    distance_outline_free(geometry->outline);
    g_free(geometry);
}

Geometry *geometry_point(Space *space, double x, double y) {
    return geometry_new(space, space->frame, libgeos()->GEOSGeom_createPointFromXY_r(space_geos(space), x, y));
}

bool geometry_centre_on_ground(Space *space, const Geometry *geometry, Position *centre) {
    return shape_centroid(space, geometry->model.shape, centre) && frame_project(space, space->frame, true, centre);
}

static char *take_text(Space *space, char *written) {
    if (!written)
        space_fail_in_geos(space);
    char *text = g_strdup(written);
    libgeos()->GEOSFree_r(space->geos, written);
    return text;
}

char *geometry_wkt(Space *space, const Geometry *geometry) {
    GEOSWKTWriter *writer = libgeos()->GEOSWKTWriter_create_r(space->geos);
    libgeos()->GEOSWKTWriter_setTrim_r(space->geos, writer, true);
    libgeos()->GEOSWKTWriter_setRoundingPrecision_r(space->geos, writer, ALL_DECIMALS);
    libgeos()->GEOSWKTWriter_setOutputDimension_r(space->geos, writer, 2);
    space_lock_wkt();
    char *text = take_text(space, libgeos()->GEOSWKTWriter_write_r(space->geos, writer, geometry->model.shape));
    space_unlock_wkt();
    libgeos()->GEOSWKTWriter_destroy_r(space->geos, writer);
    return text;
}

GBytes *geometry_wkb(Space *space, const Geometry *geometry) {
    GEOSWKBWriter *writer = libgeos()->GEOSWKBWriter_create_r(space_geos(space));
    libgeos()->GEOSWKBWriter_setOutputDimension_r(space->geos, writer, 2);
    size_t size = 0;
    unsigned char *written = libgeos()->GEOSWKBWriter_write_r(space->geos, writer, geometry->model.shape, &size);
    libgeos()->GEOSWKBWriter_destroy_r(space->geos, writer);
    if (!written) {
        space_fail_in_geos(space);
        return NULL;
    }
    GBytes *bytes = g_bytes_new(written, size);
    libgeos()->GEOSFree_r(space->geos, written);
    return bytes;
}

static GEOSGeometry *simplify(Space *space, const GEOSGeometry *shape, double coarseness) {
    Envelope box;
    if (!libgeos()->GEOSGeom_getExtent_r(space->geos, shape, &box.min_x, &box.min_y, &box.max_x, &box.max_y))
        return NULL;
    return libgeos()->GEOSTopologyPreserveSimplify_r(space->geos, shape,
                                                     coarseness * MAX(box.max_x - box.min_x, box.max_y - box.min_y));
}

char *geometry_geojson(Space *space, Geometry *geometry, double coarseness) {
    /* The model's own longitudes and latitudes are in one piece across the antimeridian. */
    const GEOSGeometry *shape = space->frame->projection ? geometry->ground : geometry->model.shape;
    GEOSGeometry *simple = coarseness > 0 ? simplify(space, shape, coarseness) : NULL;
    GEOSGeoJSONWriter *writer = libgeos()->GEOSGeoJSONWriter_create_r(space->geos);
    char *text = take_text(
        space, libgeos()->GEOSGeoJSONWriter_writeGeometry_r(space->geos, writer, simple ? simple : shape, -1));
    if (simple)
        libgeos()->GEOSGeom_destroy_r(space->geos, simple);
    libgeos()->GEOSGeoJSONWriter_destroy_r(space->geos, writer);
    return text;
}

/* Coordinate reference systems. */
#include "gis/internal.h"

static const GeoFrame local = {.crs = {.name = "local", .is_local = true, .metres_per_unit = 1}};
static const GeoFrame lonlat = {
    .crs = {.name = "EPSG:4326",
            .epsg = 4326,
            .definition = "GEOGCS[\"WGS 84\",DATUM[\"WGS_1984\",SPHEROID[\"WGS 84\",6378137,298.257223563,"
                          "AUTHORITY[\"EPSG\",\"7030\"]],AUTHORITY[\"EPSG\",\"6326\"]],"
                          "PRIMEM[\"Greenwich\",0,AUTHORITY[\"EPSG\",\"8901\"]],"
                          "UNIT[\"degree\",0.0174532925199433,AUTHORITY[\"EPSG\",\"9122\"]],"
                          "AXIS[\"Latitude\",NORTH],AXIS[\"Longitude\",EAST],AUTHORITY[\"EPSG\",\"4326\"]]"}};

const GeoFrame *frame_default(void) { return &lonlat; }

static void frame_free(void *thing) {
    GeoFrame *frame = thing;
    if (frame->projection)
        frame->plugin->projection_free(frame->projection);
    g_free(frame->failure);
    g_free(frame);
}

/* It takes `name`. */
static const GeoFrame *frame_add(Space *space, char *name) {
    GeoFrame *frame = g_new0(GeoFrame, 1);
    frame->plugin = plugin_load(&frame->failure);
    Projection *made = frame->projection = frame->plugin ? frame->plugin->projection_new(name, &frame->failure) : NULL;
    if (made)
        frame->crs = (Crs){name, made->definition, made->epsg, false, made->metres_per_unit};
    g_hash_table_insert(space->frames, name, frame);
    return frame;
}

static const GeoFrame *frame_named(Space *space, const char *crs) {
    if (!space->frames)
        space->frames = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, frame_free);
    g_autofree char *name = g_ascii_strncasecmp(crs, "EPSG:", 5) == 0 ? g_ascii_strup(crs, -1) : g_strdup(crs);
    const GeoFrame *frame = g_hash_table_lookup(space->frames, name);
    return frame ? frame : frame_add(space, g_steal_pointer(&name));
}

const GeoFrame *frame_find(Space *space, const char *crs) {
    if (!crs)
        return space->frame;
    if (g_ascii_strcasecmp(crs, local.crs.name) == 0)
        return &local;
    if (g_ascii_strcasecmp(crs, lonlat.crs.name) == 0 || g_ascii_strcasecmp(crs, "OGC:CRS84") == 0)
        return &lonlat;
    space_lock_original(space);
    const GeoFrame *frame = frame_named(space->original ? space->original : space, crs);
    space_unlock_original(space);
    if (!frame->failure)
        return frame;
    space_fail(space, "%s", frame->failure);
    return NULL;
}

bool frame_project(Space *space, const GeoFrame *frame, bool to_lonlat, Position *position) {
    if (!frame->projection)
        return true;
    space_lock_original(space);
    bool reached = frame->plugin->project(frame->projection, to_lonlat, position);
    space_unlock_original(space);
    return reached || space_fail(space, "the point (%.10g %.10g) lies outside the reach of the crs '%.60s'",
                                 position->x, position->y, frame->crs.name);
}

typedef struct {
    Space *space;
    const GeoFrame *frame;
    bool to_lonlat;
} Projecting;

static int project_vertex(double *x, double *y, void *context) {
    const Projecting *job = context;
    Position position = {*x, *y};
    bool reached = frame_project(job->space, job->frame, job->to_lonlat, &position);
    *x = position.x;
    *y = position.y;
    return reached;
}

GEOSGeometry *frame_project_shape(Space *space, const GeoFrame *frame, bool to_lonlat, const GEOSGeometry *shape) {
    return libgeos()->GEOSGeom_transformXY_r(space->geos, shape, project_vertex,
                                             &(Projecting){space, frame, to_lonlat});
}

static int convert_vertex(double *x, double *y, void *context) {
    const Projecting *job = context;
    const char *to = job->space->frame->crs.name;
    Position position = {*x, *y};
    space_lock_original(job->space);
    bool reached = job->frame->plugin->convert(job->frame->projection, to, &position);
    space_unlock_original(job->space);
    if (!reached)
        return space_fail(job->space, "the point (%.10g %.10g) lies outside the reach of the crs '%.60s'", *x, *y, to);
    *x = position.x;
    *y = position.y;
    return true;
}

GEOSGeometry *frame_convert_shape(Space *space, const GeoFrame *frame, const GEOSGeometry *shape) {
    return libgeos()->GEOSGeom_transformXY_r(space->geos, shape, convert_vertex,
                                             &(Projecting){.space = space, .frame = frame});
}

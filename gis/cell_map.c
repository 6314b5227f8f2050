/* Lays a raster's cells out in a plane, and brings geometries into that plane. */
#include "gis/cell_map.h"

#include <math.h>

#define METRES_A_DEGREE 111320.0
#define LARGEST_PART_METRES 5000.0
/* An edge that is straight in one crs bends in another: over this length, by some millimetres. */
#define LONGEST_PIECE_METRES 250.0
#define PROBE_METRES 10.0
enum { MOST_PARTS = 256, MOST_PARTS_A_SIDE = 8192, MOST_PIECES_AN_EDGE = 4096 };

static double unit_metres(const GeoFrame *frame) {
    return frame_in_degrees(frame) ? METRES_A_DEGREE : frame->crs.metres_per_unit;
}

static Position transform(const double by[6], Position at) {
    return (Position){by[0] + by[1] * at.x + by[2] * at.y, by[3] + by[4] * at.x + by[5] * at.y};
}

static CellAxis axis_new(const double *edges, double origin, double step, uint32_t count) {
    CellAxis axis = {g_new(double, count + 1), (int32_t)count, 1};
    for (uint32_t i = 0; i <= count; i++)
        axis.edges[i] = edges ? edges[i] * step : origin + i * step;
    return axis;
}

/* Gives -1 if it had to, and otherwise 1. */
static double mirror_if_falling(CellAxis *axis) {
    g_assert(axis->count > 0);
    double sign = axis->edges[1] < axis->edges[0] ? -1 : 1;
    for (int32_t i = 0; i <= axis->count; i++)
        axis->edges[i] *= sign;
    return sign;
}

static void split_large_cells(CellAxis *axis, double metres) {
    double size = (axis->edges[axis->count] - axis->edges[0]) / axis->count * metres;
    double most = CLAMP(MOST_PARTS_A_SIDE / axis->count, 1, MOST_PARTS);
    uint32_t parts = (uint32_t)CLAMP(ceil(size / LARGEST_PART_METRES), 1, most), count = axis->count * parts;
    double *edges = g_new(double, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        const double *cell = axis->edges + i / parts;
        edges[i] = cell[0] + (cell[1] - cell[0]) * (i % parts) / parts;
    }
    edges[count] = axis->edges[axis->count];
    g_free(axis->edges);
    *axis = (CellAxis){edges, (int32_t)count, parts};
}

static void lay_out(CellMap *map, const RasterLayout *layout) {
    const double *t = layout->transform;
    double factor = layout->axis_metres > 0 && !frame_in_degrees(map->frame)
                        ? layout->axis_metres / map->frame->crs.metres_per_unit
                        : 1;
    bool is_turned = t && (t[2] != 0 || t[4] != 0);
    if (is_turned) {
        map->x = axis_new(NULL, 0, 1, layout->columns);
        map->y = axis_new(NULL, 0, 1, layout->rows);
        memcpy(map->to_crs, t, sizeof map->to_crs);
    } else {
        map->x = axis_new(layout->x_edges, t ? t[0] : 0, t ? t[1] : factor, layout->columns);
        map->y = axis_new(layout->y_edges, t ? t[3] : 0, t ? t[5] : factor, layout->rows);
        map->to_crs[1] = mirror_if_falling(&map->x);
        map->to_crs[5] = mirror_if_falling(&map->y);
    }
    t = map->to_crs;
    double size = t[1] * t[5] - t[2] * t[4];
    const double inverse[] = {(t[2] * t[3] - t[0] * t[5]) / size, t[5] / size,  -t[2] / size,
                              (t[0] * t[4] - t[1] * t[3]) / size, -t[4] / size, t[1] / size};
    memcpy(map->to_plane, inverse, sizeof inverse);
    map->metres = (Position){hypot(t[1], t[4]) * unit_metres(map->frame), hypot(t[2], t[5]) * unit_metres(map->frame)};
    map->is_lonlat = frame_in_degrees(map->frame) && !is_turned;
}

static bool rises(const CellAxis *axis) {
    for (int32_t i = 0; i < axis->count; i++)
        if (!(axis->edges[i] < axis->edges[i + 1]) || !isfinite(axis->edges[i + 1] - axis->edges[i]))
            return false;
    return true;
}

static bool check_layout(Space *space, const CellMap *map) {
    if (!rises(&map->x) || !rises(&map->y) || !isfinite(map->to_plane[0] + map->to_plane[1] + map->to_plane[5]))
        return space_fail(space, "its cells have no size");
    const double *x = map->x.edges, *y = map->y.edges;
    if (map->is_lonlat && (y[1] < -90 || y[map->y.count - 1] > 90 || MAX(-x[0], x[map->x.count]) > 720))
        return space_fail(space, "its coordinates are not longitudes and latitudes; name the right 'crs'");
    return true;
}

static const GeoFrame *find_frame(Space *space, const char *crs) {
    const GeoFrame *frame = crs ? frame_find(space, crs) : NULL;
    if (!crs)
        space_fail(space, "it names no crs; add one beside 'file', such as crs: %s",
                   space->frame->crs.is_local ? "local" : "EPSG:4326 for longitude and latitude");
    if (!frame || frame->crs.is_local == space->frame->crs.is_local)
        return frame;
    if (frame->crs.is_local)
        space_fail(space, "'local' coordinates have no place in the model's crs '%.60s'", space->frame->crs.name);
    else
        space_fail(space,
                   "coordinates in '%.60s' have no place in a model whose crs is 'local'; if they are plain metres, "
                   "put 'crs: local' beside the file",
                   crs);
    return NULL;
}

CellMap *cell_map_new(Space *space, const RasterLayout *layout, const char *crs) {
    const GeoFrame *frame = find_frame(space, crs ? crs : layout->crs);
    if (!frame)
        return NULL;
    CellMap *map = g_new0(CellMap, 1);
    map->frame = frame;
    lay_out(map, layout);
    if (!check_layout(space, map)) {
        cell_map_free(map);
        return NULL;
    }
    if (map->is_lonlat) { /* a global grid may have its first column again at its end, and cells over the poles */
        while (map->x.edges[map->x.count - 1] >= map->x.edges[0] + 360)
            map->x.count--;
        map->x.edges[map->x.count] = MIN(map->x.edges[map->x.count], map->x.edges[0] + 360);
        map->y.edges[0] = MAX(map->y.edges[0], -90);
        map->y.edges[map->y.count] = MIN(map->y.edges[map->y.count], 90);
    } else if (!frame->crs.is_local) {
        split_large_cells(&map->x, map->metres.x);
        split_large_cells(&map->y, map->metres.y);
    }
    return map;
}

void cell_map_free(CellMap *map) {
    g_free(map->x.edges);
    g_free(map->y.edges);
    g_free(map);
}

int32_t cell_axis_find(const CellAxis *axis, double place) {
    int32_t low = 0, high = axis->count + 1;
    while (low < high) {
        int32_t middle = (low + high) / 2;
        if (axis->edges[middle] <= place)
            low = middle + 1;
        else
            high = middle;
    }
    return low - 1;
}

/* A place that only rounding keeps off an edge lies on it. */
static double snap(const CellAxis *axis, double place) {
    int32_t found = cell_axis_find(axis, place);
    const double *cell = axis->edges + CLAMP(found, 0, axis->count - 1);
    double slack = (cell[1] - cell[0]) * 1e-9 + fabs(place) * 1e-14;
    return fabs(place - cell[0]) <= slack ? cell[0] : fabs(place - cell[1]) <= slack ? cell[1] : place;
}

typedef struct {
    Space *space;
    const CellMap *map;
    const GeoFrame *from;
    int dimension;
    GArray *paths;
    bool failed;
} Carrying;

static bool convert(const Carrying *job, Position *at) {
    Space *space = job->space;
    const GeoFrame *from = job->from, *to = job->map->frame;
    if (from == to)
        return true;
    if (!from->projection || !to->projection)
        return frame_project(space, from, true, at) && frame_project(space, to, false, at);
    space_lock_original(space);
    bool reached = to->plugin->convert_back(to->projection, from->crs.name, at);
    space_unlock_original(space);
    return reached ||
           space_fail(space, "the point (%.10g %.10g) lies outside the reach of the raster's crs", at->x, at->y);
}

static GArray *divide_edges(const Carrying *job, PathKind kind, const Position *path, size_t count) {
    GArray *points = g_array_append_vals(g_array_sized_new(FALSE, FALSE, sizeof(Position), count), path, 1);
    bool bends = job->from != job->map->frame || (kind == PATH_LINE && !job->from->crs.is_local);
    for (size_t i = 1; i < count; i++) {
        Position a = path[i - 1], way = {path[i].x - a.x, path[i].y - a.y};
        double metres = bends ? hypot(way.x, way.y) * unit_metres(job->from) : 0;
        int pieces = (int)MIN(ceil(metres / LONGEST_PIECE_METRES), MOST_PIECES_AN_EDGE);
        for (int k = 1; k < pieces; k++)
            g_array_append_vals(points, &(Position){a.x + way.x * k / pieces, a.y + way.y * k / pieces}, 1);
        g_array_append_vals(points, &path[i], 1);
    }
    return points;
}

static double *measure_pieces(Carrying *job, const Position *points, size_t count) {
    double *metres = g_new0(double, count);
    Position before = {0};
    for (size_t i = 0; i < count && !job->failed; i++) {
        Position at = points[i];
        job->failed = !frame_project(job->space, job->from, true, &at);
        if (i && !job->failed)
            metres[i] =
                job->from->crs.is_local ? hypot(at.x - before.x, at.y - before.y) : geodesy_course(before, at).metres;
        before = at;
    }
    return metres;
}

/* Longitudes that come of a projection jump at the antimeridian. A ring that is left open goes round a pole. */
static void join_longitudes(GArray *points, bool is_ring) {
    Position *at = (Position *)(void *)points->data;
    for (guint i = 1; i < points->len; i++)
        at[i].x -= 360 * round((at[i].x - at[i - 1].x) / 360);
    Position first = at[0], last = at[points->len - 1];
    double pole = copysign(90, first.y);
    if (is_ring && fabs(last.x - first.x) > 180)
        g_array_append_vals(points, (Position[]){{last.x, pole}, {first.x, pole}, first}, 3);
}

static void carry_path(void *context, PathKind kind, const Position *path, size_t count) {
    Carrying *job = context;
    const CellMap *map = job->map;
    if (job->failed || MIN((int)kind, PATH_SHELL) != job->dimension)
        return;
    GArray *points = divide_edges(job, kind, path, count);
    double *metres = kind == PATH_LINE ? measure_pieces(job, (Position *)(void *)points->data, points->len) : NULL;
    for (guint i = 0; i < points->len && !job->failed; i++)
        job->failed = !convert(job, &g_array_index(points, Position, i));
    if (map->is_lonlat && job->from != map->frame)
        join_longitudes(points, kind >= PATH_SHELL);
    for (guint i = 0; i < points->len; i++) {
        Position *point = &g_array_index(points, Position, i), at = transform(map->to_plane, *point);
        *point = (Position){snap(&map->x, at.x), snap(&map->y, at.y)};
    }
    CellPath carried = {kind, .metres = metres, .count = points->len};
    carried.points = (Position *)(void *)g_array_free(points, FALSE);
    g_array_append_val(job->paths, carried);
}

static void path_clear(void *data) {
    CellPath *path = data;
    g_free(path->points);
    g_free(path->metres);
}

static void note_dimension(void *context, PathKind kind, G_GNUC_UNUSED const Position *path,
                           G_GNUC_UNUSED size_t count) {
    Carrying *job = context;
    job->dimension = MAX(job->dimension, MIN((int)kind, PATH_SHELL));
}

GArray *cell_map_paths(Space *space, const CellMap *map, const Geometry *geometry) {
    bool came_so = geometry->frame == map->frame && geometry->original.shape;
    const GEOSGeometry *shape = came_so ? geometry->original.shape : geometry->model.shape;
    g_autoptr(GArray) paths = g_array_new(FALSE, FALSE, sizeof(CellPath));
    g_array_set_clear_func(paths, path_clear);
    Carrying job = {space, map, came_so ? map->frame : space->frame, .paths = paths};
    space_geos(space);
    shape_visit_paths(space, shape, note_dimension, &job);
    shape_visit_paths(space, shape, carry_path, &job);
    if (!job.failed && !paths->len)
        job.failed = !space_fail(space, "the shape is empty");
    return job.failed ? NULL : g_steal_pointer(&paths);
}

double cell_map_scale(Space *space, const CellMap *map, Position at) {
    Position step = {PROBE_METRES / map->metres.x, PROBE_METRES / map->metres.y};
    const Position corners[] = {at, {at.x + step.x, at.y}, {at.x, at.y + step.y}};
    double p[3][3], square = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(corners); i++) {
        Position ground = transform(map->to_crs, corners[i]);
        if (!frame_project(space, map->frame, true, &ground))
            return NAN;
        geodesy_to_cartesian(ground, p[i]);
    }
    for (int i = 0; i < 3; i++) {
        int k = (i + 1) % 3;
        double normal = (p[1][i] - p[0][i]) * (p[2][k] - p[0][k]) - (p[1][k] - p[0][k]) * (p[2][i] - p[0][i]);
        square += normal * normal;
    }
    return sqrt(square) / (step.x * step.y);
}

static void digest_path(void *checksum, PathKind kind, const Position *path, size_t count) {
    const uint64_t head[] = {kind, count};
    g_checksum_update(checksum, (const guchar *)head, sizeof head);
    g_checksum_update(checksum, (const guchar *)path, (gssize)(count * sizeof *path));
}

char *cover_key(Space *space, const Geometry *geometry) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *frames = g_strconcat(space->frame->crs.name, "\n", geometry->frame->crs.name, "\n", NULL);
    g_checksum_update(checksum, (const guchar *)frames, -1);
    space_geos(space);
    shape_visit_paths(space, geometry->original.shape ? geometry->original.shape : geometry->model.shape, digest_path,
                      checksum);
    return g_strdup(g_checksum_get_string(checksum));
}

/* A polygon's edges are cut at the edges of the cells. Each piece adds the area to its right in its own cell, and its
 * height to every cell further along the row. So the work follows the outline, and no polygon is ever clipped. */
#include <math.h>

#include "gis/cell_map.h"

#define RADIANS (M_PI / 180)
#define ECCENTRICITY_SQUARED 0.0066943799901413165 /* of WGS 84 */
#define ROUNDING 1e-9                              /* a share of a cell below this is not covered */
#define SCALE_SPACING_METRES 25000.0
enum { MOST_SCALE_STEPS = 128 };

typedef struct {
    int32_t row, column; /* the column may lie just off the raster, at either side */
    double height, area;
} Piece;

/* True areas at the knots of a net over the geometry, between which they vary linearly. */
typedef struct {
    Envelope box;
    int columns, rows; /* of its meshes */
    double *knots;     /* NULL if the plane needs none */
} Scales;

typedef struct {
    const CellMap *map;
    CoverVisitor visit;
    void *context;
    Envelope box;
    double whole, inside; /* areas in the plane, lengths or counts */
    GArray *pieces;
    Scales scales;
    double *weights; /* of the cells that wait for the visitor */
    CoveredCells waiting;
} Scan;

/* The area of the ellipsoid between the equator and a latitude, but for a factor. */
static double area_below(double latitude) {
    double s = sin(latitude * RADIANS), q = ECCENTRICITY_SQUARED * s * s;
    return s * (1 + q * (2.0 / 3 + q * (3.0 / 5 + q * (4.0 / 7 + q * 5.0 / 9))));
}

static double height_between(const CellMap *map, double low, double high) {
    return map->is_lonlat ? area_below(high) - area_below(low) : high - low;
}

/* The mean x of an edge, in which each latitude counts by its area: Gauss's rule of three points. */
static double mean_x(const CellMap *map, Position a, Position b) {
    static const double places[] = {0.1127016653792583, 0.5, 0.8872983346207417}, weights[] = {5, 8, 5};
    if (!map->is_lonlat || fabs(b.y - a.y) < 1e-3 || a.x == b.x)
        return (a.x + b.x) / 2;
    double sum = 0, total = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        double latitude = (a.y + (b.y - a.y) * places[i]) * RADIANS, s = sin(latitude);
        double flat = 1 - ECCENTRICITY_SQUARED * s * s, weight = weights[i] * cos(latitude) / (flat * flat);
        sum += weight * places[i];
        total += weight;
    }
    return a.x + (b.x - a.x) * sum / total;
}

static double x_at(Position a, Position b, double y) {
    return y == a.y ? a.x : y == b.y ? b.x : a.x + (b.x - a.x) * ((y - a.y) / (b.y - a.y));
}

/* The edge lies within the row, and `a` is not to the right of `b`. */
static void cut_within_row(Scan *scan, int32_t row, Position a, Position b, double sign) {
    const CellMap *map = scan->map;
    const CellAxis *axis = &map->x;
    Position from = a;
    for (int32_t column = cell_axis_find(axis, a.x);; column++) {
        double right = column < axis->count ? axis->edges[column + 1] : INFINITY;
        Position to = b.x <= right ? b : (Position){right, a.y + (b.y - a.y) * ((right - a.x) / (b.x - a.x))};
        Piece piece = {row, column, sign * height_between(map, from.y, to.y), 0};
        if (column >= 0 && column < axis->count)
            piece.area = piece.height * (right - mean_x(map, from, to));
        g_array_append_val(scan->pieces, piece);
        if (b.x <= right)
            return;
        from = to;
    }
}

static void cut_edge(Scan *scan, Position a, Position b, double sign) {
    const CellAxis *axis = &scan->map->y;
    if (a.y > b.y) {
        cut_edge(scan, b, a, -sign);
        return;
    }
    int32_t first = cell_axis_find(axis, a.y);
    for (int32_t row = MAX(first, 0); a.y < b.y && row < axis->count && axis->edges[row] < b.y; row++) {
        double low = MAX(a.y, axis->edges[row]), high = MIN(b.y, axis->edges[row + 1]);
        Position from = {x_at(a, b, low), low}, to = {x_at(a, b, high), high};
        if (from.x <= to.x)
            cut_within_row(scan, row, from, to, sign);
        else
            cut_within_row(scan, row, to, from, -sign);
    }
}

/* The multiples of 360 that bring longitudes from `low` to `high` onto the raster; otherwise just 0. */
static void find_turns(const CellMap *map, double low, double high, int *first, int *last) {
    *first = map->is_lonlat ? (int)ceil((map->x.edges[0] - high) / 360) : 0;
    *last = map->is_lonlat ? (int)floor((map->x.edges[map->x.count] - low) / 360) : 0;
}

static Position turned(Position at, int turns) { return (Position){at.x + 360.0 * turns, at.y}; }

static void cut_ring(Scan *scan, const CellPath *ring) {
    const Position *at = ring->points;
    double area = 0, low = at[0].x, high = at[0].x;
    for (size_t i = 1; i < ring->count; i++) {
        area += height_between(scan->map, at[i - 1].y, at[i].y) * (at[0].x - mean_x(scan->map, at[i - 1], at[i]));
        low = MIN(low, at[i].x);
        high = MAX(high, at[i].x);
    }
    double sign = (area < 0) == (ring->kind == PATH_HOLE) ? 1 : -1;
    scan->whole += sign * area;
    int first = 0, last = 0;
    find_turns(scan->map, low, high, &first, &last);
    for (int turns = first; turns <= last; turns++)
        for (size_t i = 1; i < ring->count; i++)
            cut_edge(scan, turned(at[i - 1], turns), turned(at[i], turns), sign);
}

static void measure_scales(Space *space, Scan *scan) {
    const CellMap *map = scan->map;
    Envelope box = {MAX(scan->box.min_x, map->x.edges[0]), MAX(scan->box.min_y, map->y.edges[0]),
                    MIN(scan->box.max_x, map->x.edges[map->x.count]), MIN(scan->box.max_y, map->y.edges[map->y.count])};
    Position size = {box.max_x - box.min_x, box.max_y - box.min_y};
    if (map->is_lonlat || map->frame->crs.is_local || size.x <= 0 || size.y <= 0)
        return;
    int columns = (int)MIN(ceil(size.x * map->metres.x / SCALE_SPACING_METRES), MOST_SCALE_STEPS);
    int rows = (int)MIN(ceil(size.y * map->metres.y / SCALE_SPACING_METRES), MOST_SCALE_STEPS);
    int count = (columns + 1) * (rows + 1);
    double *knots = g_new0(double, count), reached = 1;
    for (int i = 0; i < count; i++) {
        div_t knot = div(i, columns + 1);
        knots[i] = cell_map_scale(
            space, map, (Position){box.min_x + size.x * knot.rem / columns, box.min_y + size.y * knot.quot / rows});
        reached = knots[i] > 0 ? knots[i] : reached;
    }
    /* The corners of a world map lie off the Earth, where a neighbour's scale serves. */
    for (int i = 0; i < count; i++)
        reached = knots[i] = knots[i] > 0 ? knots[i] : reached;
    scan->scales = (Scales){box, columns, rows, knots};
}

static void apply_scales(const Scan *scan) {
    const Scales *scales = &scan->scales;
    const Envelope box = scales->box;
    const double *x = scan->map->x.edges + scan->waiting.column, *y = scan->map->y.edges + scan->waiting.row;
    double v = ((MAX(y[0], box.min_y) + MIN(y[1], box.max_y)) / 2 - box.min_y) / (box.max_y - box.min_y) * scales->rows;
    double per_x = scales->columns / (box.max_x - box.min_x);
    int row = CLAMP((int)v, 0, scales->rows - 1);
    const double *below = scales->knots + (size_t)row * (scales->columns + 1), *above = below + scales->columns + 1;
    double mesh_end = -INFINITY, start = 0, slope = 0; /* the scale is `start + slope * u` until then */
    for (uint32_t i = 0; i < scan->waiting.count; i++) {
        double u = ((MAX(x[i], box.min_x) + MIN(x[i + 1], box.max_x)) / 2 - box.min_x) * per_x;
        if (u > mesh_end) {
            int k = CLAMP((int)u, 0, scales->columns - 1);
            double left = below[k] + (above[k] - below[k]) * (v - row);
            slope = below[k + 1] + (above[k + 1] - below[k + 1]) * (v - row) - left;
            start = left - slope * k;
            mesh_end = k + 1;
        }
        scan->weights[i] *= start + slope * u;
    }
}

static bool visit_part(const Scan *scan, uint32_t row, uint32_t column, double weight) {
    return scan->visit(scan->context,
                       (CoveredCells){row / scan->map->y.parts, column / scan->map->x.parts, 1, &weight});
}

static bool hand_over(Scan *scan) {
    CoveredCells cells = scan->waiting;
    if (!cells.count)
        return true;
    if (scan->scales.knots)
        apply_scales(scan);
    scan->waiting.count = 0;
    if (scan->map->x.parts == 1)
        return scan->visit(scan->context,
                           (CoveredCells){cells.row / scan->map->y.parts, cells.column, cells.count, scan->weights});
    for (uint32_t i = 0; i < cells.count; i++)
        if (!visit_part(scan, cells.row, cells.column + i, scan->weights[i]))
            return false;
    return true;
}

/* Adds the cells from `from` up to `to`, each covered to `height`, and with `area` besides. */
static bool add_cells(Scan *scan, int32_t row, int32_t from, int32_t to, double height, double area) {
    CoveredCells *waiting = &scan->waiting;
    if ((waiting->row != (uint32_t)row || waiting->column + waiting->count != (uint32_t)from) && !hand_over(scan))
        return false;
    if (!waiting->count)
        *waiting = (CoveredCells){.row = row, .column = from};
    const double *edges = scan->map->x.edges;
    double *weights = scan->weights + waiting->count;
    for (int32_t column = from; column < to; column++)
        *weights++ = height * (edges[column + 1] - edges[column]) + area;
    waiting->count += to - from;
    scan->inside += height * (edges[to] - edges[from]) + area;
    return true;
}

/* Takes the pieces of one row, and moves `*next` past them. */
static bool sweep_row(Scan *scan, const Piece **next, const Piece *end) {
    const CellMap *map = scan->map;
    const Piece *piece = *next;
    int32_t row = piece->row;
    double full = height_between(map, map->y.edges[row], map->y.edges[row + 1]), height = 0;
    double least_height = ROUNDING * MIN(full, height_between(map, scan->box.min_y, scan->box.max_y));
    while (piece < end && piece->row == row) {
        int32_t column = piece->column;
        double before = height, area = 0;
        for (; piece < end && piece->row == row && piece->column == column; piece++) {
            height += piece->height;
            area += piece->area;
        }
        bool is_on = column >= 0 && column < map->x.count;
        double width = is_on ? map->x.edges[column + 1] - map->x.edges[column] : 0;
        if (is_on && before * width + area > ROUNDING * MIN(full * width, scan->whole) &&
            !add_cells(scan, row, column, column + 1, before, area))
            return false;
        if (height > least_height && piece < end && piece->row == row && piece->column > column + 1 &&
            !add_cells(scan, row, column + 1, piece->column, height, 0))
            return false;
    }
    *next = piece;
    return true;
}

static int compare_pieces(const void *a, const void *b) {
    const Piece *first = a, *second = b;
    return first->row != second->row ? first->row - second->row : first->column - second->column;
}

static bool cover_polygons(Space *space, Scan *scan, const GArray *paths) {
    g_autoptr(GArray) pieces = scan->pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    scan->box = (Envelope){INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (guint i = 0; i < paths->len; i++) {
        const CellPath *ring = &g_array_index(paths, CellPath, i);
        for (const Position *at = ring->points; at < ring->points + ring->count; at++)
            scan->box = (Envelope){MIN(scan->box.min_x, at->x), MIN(scan->box.min_y, at->y),
                                   MAX(scan->box.max_x, at->x), MAX(scan->box.max_y, at->y)};
        cut_ring(scan, ring);
    }
    if (!(scan->whole > 0))
        return space_fail(space, "the shape is too thin to have an area");
    if (!pieces->len)
        return true;
    g_array_sort(pieces, compare_pieces); /* it is stable, so the sums have one order */
    measure_scales(space, scan);
    g_autofree double *weights = scan->weights = g_new(double, scan->map->x.count);
    bool goes_on = true;
    for (const Piece *next = (Piece *)(void *)pieces->data, *end = next + pieces->len; goes_on && next < end;)
        goes_on = sweep_row(scan, &next, end);
    goes_on = goes_on && hand_over(scan);
    g_free(scan->scales.knots);
    return goes_on;
}

/* The raster's last edges belong to it. */
static int32_t find_cell(const CellAxis *axis, double place) {
    int32_t found = cell_axis_find(axis, place) - (place == axis->edges[axis->count]);
    return found < axis->count ? found : -1;
}

static bool cover_place(Scan *scan, Position at, double weight) {
    const CellMap *map = scan->map;
    int first = 0, last = 0;
    find_turns(map, at.x, at.x, &first, &last);
    int32_t row = find_cell(&map->y, at.y), column = find_cell(&map->x, turned(at, first).x);
    if (row < 0 || column < 0)
        return true;
    scan->inside += weight;
    return visit_part(scan, row, column, weight);
}

/* Adds the shares of the way from `a` to `b` at which it crosses an edge. */
static void add_crossings(GArray *shares, const CellAxis *axis, double a, double b) {
    for (int32_t i = cell_axis_find(axis, MIN(a, b)) + 1; i <= axis->count && axis->edges[i] < MAX(a, b); i++)
        g_array_append_vals(shares, &(double){(axis->edges[i] - a) / (b - a)}, 1);
}

static int compare_shares(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool cover_line(Scan *scan, const CellPath *line) {
    g_autoptr(GArray) shares = g_array_new(FALSE, FALSE, sizeof(double));
    for (size_t i = 1; i < line->count; i++) {
        Position a = line->points[i - 1], b = line->points[i];
        int first = 0, last = 0;
        find_turns(scan->map, MIN(a.x, b.x), MAX(a.x, b.x), &first, &last);
        g_array_append_vals(g_array_set_size(shares, 0), &(double){1}, 1);
        for (int turns = first; turns <= last; turns++)
            add_crossings(shares, &scan->map->x, turned(a, turns).x, turned(b, turns).x);
        add_crossings(shares, &scan->map->y, a.y, b.y);
        g_array_sort(shares, compare_shares);
        double from = 0;
        for (guint k = 0; k < shares->len && line->metres[i] > 0; k++) {
            double to = g_array_index(shares, double, k), middle = (from + to) / 2;
            if (to - from < ROUNDING) /* it passes through a corner */
                continue;
            double metres = (to - from) * line->metres[i];
            scan->whole += metres;
            if (!cover_place(scan, (Position){a.x + (b.x - a.x) * middle, a.y + (b.y - a.y) * middle}, metres))
                return false;
            from = to;
        }
    }
    return true;
}

bool cover_visit(Space *space, const CellMap *map, const Geometry *geometry, CoverVisitor visit, void *context,
                 CoverFacts *facts) {
    g_autoptr(GArray) paths = cell_map_paths(space, map, geometry);
    if (!paths)
        return false;
    Scan scan = {.map = map, .visit = visit, .context = context};
    PathKind kind = g_array_index(paths, CellPath, 0).kind;
    bool goes_on = kind < PATH_SHELL || cover_polygons(space, &scan, paths);
    for (guint i = 0; goes_on && kind < PATH_SHELL && i < paths->len; i++) {
        const CellPath *path = &g_array_index(paths, CellPath, i);
        scan.whole += kind == PATH_POINT;
        goes_on = kind == PATH_POINT ? cover_place(&scan, path->points[0], 1) : cover_line(&scan, path);
    }
    *facts = (CoverFacts){scan.whole > 0 ? MIN(scan.inside / scan.whole, 1) : 0, kind == PATH_POINT && paths->len == 1};
    return goes_on;
}

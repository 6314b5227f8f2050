/* The shortest distance between two outlines. Each is cut into straight pieces in three dimensions, where nearness
 * means the same all over the Earth. The nearest points of two pieces are then measured along the surface. */
#include <math.h>

#include "gis/internal.h"

/* A chord of this length runs 2 cm under the surface. */
#define PIECE_METRES 1000.0
/* Covers the rounding of coordinates the size of the Earth. */
#define ROUNDING_METRES 1e-6
enum { MOST_PIECES_AN_EDGE = 64 };

typedef struct {
    double from[3], to[3];
    double sag; /* how far the surface may lie from it */
} Piece;

typedef struct Outline {
    Piece *pieces;
    uint32_t count;
    Box box;
    BoxTree *tree; /* made on first use */
    bool is_point;
    Position point; /* then on the ground, as it was given */
} Outline;

typedef struct {
    bool flat;
    GArray *pieces;
    Position last;
} Cutter;

static void add_piece(Cutter *cutter, Position from, Position to, double metres) {
    Piece piece = {{from.x, from.y}, {to.x, to.y}, geodesy_greatest_sag(metres)};
    if (!cutter->flat) {
        geodesy_to_cartesian(from, piece.from);
        geodesy_to_cartesian(to, piece.to);
    }
    g_array_append_val(cutter->pieces, piece);
    cutter->last = to;
}

static void cut_path(void *context, PathKind kind, const Position *path, size_t count) {
    Cutter *cutter = context;
    if (kind == PATH_POINT)
        add_piece(cutter, path[0], path[0], 0);
    for (size_t i = 1; i < count; i++) {
        ShortestWay edge = cutter->flat ? (ShortestWay){0} : geodesy_course(path[i - 1], path[i]);
        int steps = (int)CLAMP(ceil(edge.metres / PIECE_METRES), 1, MOST_PIECES_AN_EDGE);
        double metres = edge.metres / steps;
        cutter->last = path[i - 1];
        for (int step = 1; step < steps; step++)
            add_piece(cutter, cutter->last,
                      geodesy_destination(path[i - 1], (ShortestWay){metres * step, edge.azimuth}), metres);
        add_piece(cutter, cutter->last, path[i], metres);
    }
}

static Box piece_box(const Piece *piece) {
    Box box;
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = MIN(piece->from[axis], piece->to[axis]) - piece->sag;
        box.high[axis] = MAX(piece->from[axis], piece->to[axis]) + piece->sag;
    }
    return box;
}

static Outline *outline_of(Space *space, Geometry *geometry) {
    if (geometry->outline)
        return geometry->outline;
    Cutter cutter = {.flat = space->frame->crs.is_local, .pieces = g_array_new(FALSE, FALSE, sizeof(Piece))};
    shape_visit_paths(space, geometry->ground, cut_path, &cutter);
    Outline *outline = geometry->outline = g_new0(Outline, 1);
    outline->is_point = libgeos()->GEOSGeomTypeId_r(space->geos, geometry->ground) == GEOS_POINT;
    outline->point = cutter.last;
    outline->count = cutter.pieces->len;
    outline->pieces = (Piece *)g_array_free(cutter.pieces, FALSE);
    outline->box = piece_box(&outline->pieces[0]);
    for (uint32_t i = 1; i < outline->count; i++)
        outline->box = box_join(outline->box, piece_box(&outline->pieces[i]));
    return outline;
}

static const BoxTree *outline_tree(Outline *outline) {
    if (!outline->tree) {
        Box *boxes = g_new(Box, outline->count);
        for (uint32_t i = 0; i < outline->count; i++)
            boxes[i] = piece_box(&outline->pieces[i]);
        outline->tree = box_tree_new(boxes, outline->count);
        g_free(boxes);
    }
    return outline->tree;
}

void distance_outline_free(Outline *outline) {
    if (!outline)
        return;
    g_free(outline->pieces);
    g_free(outline->tree);
    g_free(outline);
}

static double share(double part, double whole) { return whole > 0 ? CLAMP(part / whole, 0, 1) : 0; }

/* The least |gap + s u - t v| over the unit square: s for the whole lines, then t for that s, then s for that t. */
static double nearest_points(const Piece *a, const Piece *b, double on_a[3], double on_b[3]) {
    double u[3], v[3], uu = 0, uv = 0, vv = 0, u_gap = 0, v_gap = 0;
    for (int axis = 0; axis < 3; axis++) {
        double gap = a->from[axis] - b->from[axis];
        u[axis] = a->to[axis] - a->from[axis];
        v[axis] = b->to[axis] - b->from[axis];
        uu += u[axis] * u[axis];
        uv += u[axis] * v[axis];
        vv += v[axis] * v[axis];
        u_gap += u[axis] * gap;
        v_gap += v[axis] * gap;
    }
    double s = share(uv * v_gap - vv * u_gap, uu * vv - uv * uv);
    double t = share(uv * s + v_gap, vv);
    s = share(uv * t - u_gap, uu);
    double squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        on_a[axis] = a->from[axis] + s * u[axis];
        on_b[axis] = b->from[axis] + t * v[axis];
        squared += (on_a[axis] - on_b[axis]) * (on_a[axis] - on_b[axis]);
    }
    return sqrt(squared);
}

static double metres_between(const Space *space, Position a, Position b) {
    return space->frame->crs.is_local ? hypot(a.x - b.x, a.y - b.y) : geodesy_course(a, b).metres;
}

static Position on_ground(const Space *space, const double point[3]) {
    return space->frame->crs.is_local ? (Position){point[0], point[1]} : geodesy_from_cartesian(point);
}

typedef struct {
    const Space *space;
    const Piece *piece, *others;
    double least;
} Approach;

static void try_piece(BoxSearch *search, uint32_t item) {
    Approach *approach = search->context;
    const Space *space = approach->space;
    const Piece *piece = approach->piece, *other = &approach->others[item];
    double here[3], there[3];
    if (nearest_points(piece, other, here, there) > search->reach + piece->sag + other->sag)
        return;
    approach->least = fmin(approach->least, metres_between(space, on_ground(space, here), on_ground(space, there)));
    search->reach = fmin(search->reach, distance_reach(space, approach->least));
}

double distance_between_outlines(Space *space, Geometry *a, Geometry *b, double limit) {
    Outline *first = outline_of(space, a), *second = outline_of(space, b);
    if (first->is_point && second->is_point)
        return metres_between(space, first->point, second->point);
    Outline *smaller = first->count <= second->count ? first : second, *larger = smaller == first ? second : first;
    Approach approach = {.space = space, .others = larger->pieces, .least = INFINITY};
    BoxSearch search = {
        .reach = distance_reach(space, limit), .below = UINT32_MAX, .visit = try_piece, .context = &approach};
    for (uint32_t i = 0; i < smaller->count; i++) {
        approach.piece = &smaller->pieces[i];
        search.from = piece_box(approach.piece);
        box_tree_search(outline_tree(larger), &search);
    }
    return approach.least;
}

Box distance_box(Space *space, Geometry *geometry) { return outline_of(space, geometry)->box; }

double distance_reach(const Space *space, double metres) {
    return (space->frame->crs.is_local ? metres : geodesy_longest_chord(metres)) + ROUNDING_METRES;
}

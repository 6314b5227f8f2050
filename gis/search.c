/* Searches among an object's children. One index, in the model's coordinates, finds what an object touches; another
 * finds the outlines that come near it. */
#include <math.h>
#include <stdlib.h>

#include "gis/internal.h"

/* Distances that differ by less are equal, whatever the rounding of their coordinates. */
#define TIE_METRES 1e-7
/* Reprojection bends an edge out of its ends' envelope, by up to this share of its length. */
#define BENDING 0.05

typedef struct Group {
    uint32_t count;
    uint32_t *objects; /* in order of index */
    Geometry **geometries;
    BoxTree *envelopes, *outlines; /* made on first use */
} Group;

typedef struct {
    Space *space;
    Group *group;
    uint32_t object;
    Geometry *geometry;
    GArray *found;
    uint32_t touching; /* how many of those, in order, are known to touch */
    bool wants_one;
    double metres; /* the limit, or the distance of the nearest so far */
    bool failed;
    uint32_t candidates;
} Query;

void group_free(Group *group) {
    if (!group)
        return;
    g_free(group->objects);
    g_free(group->geometries);
    g_free(group->envelopes);
    g_free(group->outlines);
    g_free(group);
}

static Group *group_new(Space *space, uint32_t last_child) {
    const Place *places = (const Place *)space->places->data;
    Group *group = g_new0(Group, 1);
    for (uint32_t child = last_child; child; child = places[child].previous_sibling)
        group->count++;
    group->objects = g_new(uint32_t, group->count);
    group->geometries = g_new(Geometry *, group->count);
    for (uint32_t child = last_child, i = group->count; i-- > 0; child = places[child].previous_sibling) {
        group->objects[i] = child;
        if (!(group->geometries[i] = space_geometry(space, child))) {
            group_free(group);
            return NULL;
        }
    }
    return group;
}

static Box envelope_box(Space *space, Geometry *geometry) {
    Envelope e = geometry->model.envelope;
    double margin = geometry->frame == space->frame ? 0 : BENDING * MAX(e.max_x - e.min_x, e.max_y - e.min_y);
    return (Box){{e.min_x - margin, e.min_y - margin}, {e.max_x + margin, e.max_y + margin}};
}

static const BoxTree *index_once(const Query *query, BoxTree **tree, Box (*box_of)(Space *, Geometry *)) {
    if (!*tree) {
        Box *boxes = g_new(Box, query->group->count);
        for (uint32_t i = 0; i < query->group->count; i++)
            boxes[i] = box_of(query->space, query->group->geometries[i]);
        *tree = box_tree_new(boxes, query->group->count);
        g_free(boxes);
    }
    return *tree;
}

static int compare_objects(const void *a, const void *b) {
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

static void add_found(Query *query, uint32_t item) {
    if (query->wants_one)
        g_array_set_size(query->found, 0);
    g_array_append_val(query->found, query->group->objects[item]);
}

static void try_touching(BoxSearch *search, uint32_t item) {
    Query *query = search->context;
    bool touches = false;
    if (query->group->objects[item] == query->object)
        return;
    if (!relation_holds(query->space, MEASURE_INTERSECTS, query->geometry, query->group->geometries[item], &touches)) {
        query->failed = true;
        search->below = 0;
    } else if (touches) {
        add_found(query, item);
        if (query->wants_one)
            search->below = item;
    }
}

static void try_near(BoxSearch *search, uint32_t item) {
    Query *query = search->context;
    uint32_t candidate = query->group->objects[item];
    if (candidate == query->object || (query->touching && bsearch(&candidate, query->found->data, query->touching,
                                                                  sizeof candidate, compare_objects)))
        return;
    double metres =
        distance_between_outlines(query->space, query->geometry, query->group->geometries[item], query->metres);
    if (!query->wants_one) {
        if (metres <= query->metres)
            add_found(query, item);
    } else if (metres < query->metres - TIE_METRES ||
               (metres <= query->metres + TIE_METRES && candidate < g_array_index(query->found, uint32_t, 0))) {
        add_found(query, item);
        query->metres = metres;
        search->reach = distance_reach(query->space, metres);
    }
}

static void find_near(Query *query, void (*visit)(BoxSearch *, uint32_t)) {
    BoxSearch search = {distance_box(query->space, query->geometry), distance_reach(query->space, query->metres),
                        UINT32_MAX, visit, query};
    if (query->group->count > 0)
        box_tree_search(index_once(query, &query->group->outlines, distance_box), &search);
}

static bool begin(Query *query, uint32_t group) {
    Space *space = query->space;
    Place *parent = &g_array_index(space->places, Place, group);
    if (!(query->geometry = space_geometry(space, query->object)))
        return false;
    if (!parent->group && !(parent->group = group_new(space, parent->last_child)))
        return false;
    query->group = parent->group;
    return true;
}

/* Every search starts with this, since what touches is at no distance. */
static bool find_touching(Query *query, uint32_t group) {
    Space *space = query->space;
    g_array_set_size(query->found, 0);
    if (!begin(query, group))
        return false;
    BoxSearch search = {.below = UINT32_MAX, .visit = try_touching, .context = query};
    int turns = frame_in_degrees(space->frame) ? 1 : 0;
    for (int turn = -turns; turn <= turns && query->group->count > 0; turn++) {
        search.from = envelope_box(space, query->geometry);
        search.from.low[0] += 360 * turn;
        search.from.high[0] += 360 * turn;
        search.reach = turn ? 1e-9 : 0; /* adding a turn rounds */
        box_tree_search(index_once(query, &query->group->envelopes, envelope_box), &search);
    }
    return !query->failed;
}

static void sort_without_repeats(GArray *found) {
    g_array_sort(found, compare_objects);
    uint32_t *objects = (uint32_t *)found->data, kept = 0;
    for (uint32_t i = 0; i < found->len; i++)
        if (kept == 0 || objects[i] != objects[kept - 1])
            objects[kept++] = objects[i];
    g_array_set_size(found, kept);
}

bool space_touching(Space *space, uint32_t object, uint32_t group, GArray *found) {
    if (!find_touching(&(Query){.space = space, .object = object, .found = found}, group))
        return false;
    sort_without_repeats(found);
    return true;
}

bool space_within(Space *space, uint32_t object, uint32_t group, double metres, GArray *found) {
    if (!(metres >= 0))
        return space_fail(space, "a distance to search within cannot be negative, and this is %g m", metres);
    Query query = {.space = space, .object = object, .found = found, .metres = metres};
    if (!find_touching(&query, group))
        return false;
    sort_without_repeats(found);
    query.touching = found->len;
    find_near(&query, try_near);
    g_array_sort(found, compare_objects);
    return true;
}

bool space_nearest(Space *space, uint32_t object, uint32_t group, GArray *found) {
    Query query = {.space = space, .object = object, .found = found, .wants_one = true, .metres = INFINITY};
    if (!find_touching(&query, group))
        return false;
    if (found->len == 0)
        find_near(&query, try_near);
    return true;
}

typedef struct {
    double metres;
    uint32_t object;
} Neighbour;

static int compare_distances(const void *a, const void *b) {
    const Neighbour *first = a, *second = b;
    return first->metres != second->metres ? (first->metres > second->metres) - (first->metres < second->metres)
                                           : compare_objects(&first->object, &second->object);
}

/* A search has shown that both have a geometry. */
static bool measure_between(Space *space, uint32_t a, uint32_t b, double *metres) {
    return geometry_measure(space, MEASURE_DISTANCE, space_geometry(space, a), space_geometry(space, b), metres);
}

static bool sort_by_distance(Space *space, uint32_t object, GArray *found, Neighbour *neighbours) {
    for (guint i = 0; i < found->len; i++) {
        neighbours[i].object = g_array_index(found, uint32_t, i);
        if (!measure_between(space, object, neighbours[i].object, &neighbours[i].metres))
            return false;
    }
    qsort(neighbours, found->len, sizeof *neighbours, compare_distances);
    for (guint i = 1; i < found->len; i++)
        if (neighbours[i].metres <= neighbours[i - 1].metres + TIE_METRES)
            neighbours[i].metres = neighbours[i - 1].metres;
    qsort(neighbours, found->len, sizeof *neighbours, compare_distances);
    for (guint i = 0; i < found->len; i++)
        g_array_index(found, uint32_t, i) = neighbours[i].object;
    return true;
}

/* The reach doubles until it holds enough, and then grows by a hair to take in any tie at its edge. */
bool space_nearest_few(Space *space, uint32_t object, uint32_t group, uint32_t count, GArray *found) {
    double metres = 0;
    if (!space_nearest(space, object, group, found))
        return false;
    if (!found->len)
        return true;
    uint32_t others = g_array_index(space->places, Place, group).group->count;
    others -= bsearch(&object, g_array_index(space->places, Place, group).group->objects, others, sizeof object,
                      compare_objects) != NULL;
    count = MIN(count, others);
    if (!measure_between(space, object, g_array_index(found, uint32_t, 0), &metres))
        return false;
    while (found->len < count) {
        metres = fmax(2 * metres, 1);
        if (!space_within(space, object, group, metres, found))
            return false;
    }
    if (!space_within(space, object, group, metres + 2 * TIE_METRES, found))
        return false;
    g_autofree Neighbour *neighbours = g_new(Neighbour, found->len);
    bool sorted = sort_by_distance(space, object, found, neighbours);
    g_array_set_size(found, count);
    return sorted;
}

static void count_candidate(BoxSearch *search, uint32_t item) {
    Query *query = search->context;
    query->candidates += query->group->objects[item] != query->object;
}

uint32_t space_count_candidates(Space *space, uint32_t object, uint32_t group, double metres) {
    Query query = {.space = space, .object = object, .metres = metres};
    if (!begin(&query, group) || query.group->count == 0)
        return 0;
    if (metres > 0)
        find_near(&query, count_candidate);
    else
        box_tree_search(index_once(&query, &query.group->envelopes, envelope_box),
                        &(BoxSearch){envelope_box(space, query.geometry), 0, UINT32_MAX, count_candidate, &query});
    return query.candidates;
}

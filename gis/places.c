/* Where each object of a model lies: on its own geometry, or on that of the nearest object above it. */
#include "gis/internal.h"

void space_add_object(Space *space, const char *path, uint32_t parent, Geometry *geometry) {
    Place place = {.path = path, .geometry = geometry, .inherits = !geometry};
    if (space->places->len > 0) {
        Place *above = &g_array_index(space->places, Place, parent);
        place.geometry = geometry ? geometry : above->geometry;
        place.previous_sibling = above->last_child;
        above->last_child = space->places->len;
    }
    g_array_append_val(space->places, place);
}

static Geometry *copy_once(Space *space, Geometry *geometry) {
    Geometry *copy = g_hash_table_lookup(space->copies, geometry);
    if (!copy)
        g_hash_table_insert(space->copies, geometry, copy = geometry_copy(space, geometry));
    return copy;
}

Geometry *space_geometry(Space *space, uint32_t object) {
    Place *place = &g_array_index(space->places, Place, object);
    if (place->geometry && place->geometry->space != space)
        place->geometry = copy_once(space, place->geometry);
    if (!place->geometry && object == 0)
        space_fail(space, "the model's root has no geometry");
    else if (!place->geometry)
        space_fail(space, "'%s' has no geometry, and nor has any object above it", place->path);
    return place->geometry;
}

Geometry *space_own_geometry(const Space *space, uint32_t object) {
    const Place *place = &g_array_index(space->places, Place, object);
    return place->inherits ? NULL : place->geometry;
}

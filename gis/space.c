#include "gis/internal.h"

Space *space_new(void) {
    Space *space = g_new0(Space, 1);
    space->frame = frame_default();
    space->geometries = g_ptr_array_new_with_free_func((GDestroyNotify)geometry_free);
    space->places = g_array_new(FALSE, FALSE, sizeof(Place));
    return space;
}

Space *space_copy(Space *original, pthread_mutex_t *lock) {
    Space *space = space_new();
    space->frame = original->frame;
    space->original = original;
    space->lock = lock;
    space->copies = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)geometry_free);
    space_lock_original(space);
    g_array_append_vals(space->places, original->places->data, original->places->len);
    space_unlock_original(space);
    for (guint i = 0; i < space->places->len; i++)
        g_array_index(space->places, Place, i).group = NULL;
    return space;
}

void space_forget_read(Space *copy) { g_ptr_array_set_size(copy->geometries, 0); }

void space_free(Space *space) {
    if (!space)
        return;
    for (guint i = 0; i < space->places->len; i++)
        group_free(g_array_index(space->places, Place, i).group);
    g_array_unref(space->places);
    g_ptr_array_unref(space->geometries);
    g_clear_pointer(&space->copies, g_hash_table_unref);
    g_clear_pointer(&space->layers, g_hash_table_unref);
    g_clear_pointer(&space->frames, g_hash_table_unref);
    g_clear_pointer(&space->geos, libgeos()->GEOS_finish_r);
    g_free(space->geos_message);
    g_free(space->failure);
    g_free(space);
}

bool space_set_crs(Space *space, const char *crs) {
    const GeoFrame *frame = frame_find(space, crs);
    if (frame)
        space->frame = frame;
    return frame;
}

bool space_knows_crs(Space *space, const char *crs) { return frame_find(space, crs); }

const Crs *space_crs(const Space *space) { return &space->frame->crs; }

bool space_measure(Space *space, Measure measure, uint32_t a, uint32_t b, double *result) {
    Geometry *first = space_geometry(space, a);
    Geometry *second = first && measure >= MEASURE_DISTANCE ? space_geometry(space, b) : first;
    return second && geometry_measure(space, measure, first, second, result);
}

#include "executors/sql/query_geometry.h"

#include <string.h>

#include "model/workspace.h"

enum { MOST_READ_BYTES = 8 << 20, BYTES_PER_GEOMETRY = 512 };

typedef struct {
    GHashTable *sources; /* by the texts with an SRID that they gave at the instant `noted` */
    Time noted;
    GHashTable *read; /* by crs and text. The space holds what it has read, so each is read once */
    size_t read_bytes;
    Time last_read;
} Geometries;

static void *geometries_new(G_GNUC_UNUSED Workspace *workspace) {
    Geometries *geometries = g_new0(Geometries, 1);
    geometries->sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    geometries->read = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return geometries;
}

static void geometries_free(void *data) {
    Geometries *geometries = data;
    g_hash_table_unref(geometries->sources);
    g_hash_table_unref(geometries->read);
    g_free(geometries);
}

/* The space frees what it has read when the run ends. */
static void geometries_forget(void *data) {
    Geometries *geometries = data;
    g_hash_table_remove_all(geometries->sources);
    g_hash_table_remove_all(geometries->read);
    geometries->read_bytes = 0;
}

static const WorkspacePart GEOMETRIES = {geometries_new, geometries_forget, geometries_free};

void query_geometry_note(const Activation *activation, const char *source, const SqlRows *rows) {
    for (const SqlValue *cell = rows->cells; cell < rows->cells + rows->row_count * rows->column_count; cell++) {
        if (cell->kind != SQL_TEXT || !srid_needs_looking_up(space_text_srid(cell->text)))
            continue;
        Geometries *geometries = workspace_part(activation->workspace, &GEOMETRIES);
        if (geometries->noted != activation->now)
            g_hash_table_remove_all(geometries->sources);
        geometries->noted = activation->now;
        g_hash_table_insert(geometries->sources, g_strdup(cell->text), g_strdup(source));
    }
}

Geometry *query_geometry_read(const Activation *activation, const char *text, SridQuery *ask) {
    Geometries *geometries = workspace_part(activation->workspace, &GEOMETRIES);
    Space *space = workspace_space(activation->workspace);
    g_autofree char *source =
        geometries->noted == activation->now ? g_strdup(g_hash_table_lookup(geometries->sources, text)) : NULL;
    g_autofree char *crs = source ? srid_look_up(activation->workspace->model, space, source, space_text_srid(text),
                                                 ask, (void *)activation)
                                  : NULL;
    g_autofree char *key = g_strconcat(text, "\n", crs, NULL);
    /* Nothing holds a geometry from an earlier instant. */
    if (geometries->read_bytes > MOST_READ_BYTES && geometries->last_read != activation->now) {
        g_hash_table_remove_all(geometries->read);
        geometries->read_bytes = 0;
        space_forget_read(space);
    }
    geometries->last_read = activation->now;
    Geometry *geometry = g_hash_table_lookup(geometries->read, key);
    if (geometry)
        return geometry;
    geometry = space_text_is_empty(text) ? space_read_empty(space) : space_read_text(space, text, crs);
    geometries->read_bytes += BYTES_PER_GEOMETRY + strlen(key);
    if (geometry)
        g_hash_table_insert(geometries->read, g_steal_pointer(&key), geometry);
    return geometry;
}

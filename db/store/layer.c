/* The map layer: each object of the store's models once, as the newest of them has it. A layer has one crs, so a model
 * that is drawn in another takes it over. */
#include "db/store/parts.h"

enum { SRS_LOCAL = -1, SRS_FIRST_OWN = 1000000 };

#define ADD_SYSTEM(column, value)                                                                                      \
    "INSERT INTO gpkg_spatial_ref_sys (srs_name, srs_id, organization, organization_coordsys_id, definition" column    \
    ") VALUES (?1, ?2, ?3, ?2, ?4" value ") ON CONFLICT (srs_id) DO NOTHING"

static int64_t register_crs(Store *store, StoredCrs crs) {
    if (!crs.definition)
        return SRS_LOCAL;
    int64_t id = crs.epsg;
    if (!id)
        id = store_integer(store,
                           "SELECT coalesce((SELECT srs_id FROM gpkg_spatial_ref_sys WHERE definition = ?),"
                           " (SELECT max(max(srs_id) + 1, ?) FROM gpkg_spatial_ref_sys))",
                           BIND(TEXT(crs.definition), INTEGER(SRS_FIRST_OWN)));
    /* GDAL adds a column, which must be filled, for the systems that the first version of WKT cannot express. */
    bool is_extended = store_integer(
        store, "SELECT count(*) FROM pragma_table_info('gpkg_spatial_ref_sys') WHERE name = 'definition_12_063'", NULL);
    store_execute(store, is_extended ? ADD_SYSTEM(", definition_12_063", ", 'undefined'") : ADD_SYSTEM("", ""),
                  BIND(TEXT(crs.name), INTEGER(id), TEXT(crs.epsg ? "EPSG" : "NONE"), TEXT(crs.definition)));
    return id;
}

static void set_layer_crs(Store *store, int64_t srs) {
    static const char *const steps[] = {
        "UPDATE objects SET geom = NULL"
        " WHERE (SELECT srs_id FROM gpkg_geometry_columns WHERE table_name = 'objects') != ?",
        "UPDATE gpkg_geometry_columns SET srs_id = ? WHERE table_name = 'objects'",
        /* A GIS may have noted the extent, and works it out again when there is none. */
        "UPDATE gpkg_contents SET srs_id = ?, min_x = NULL, min_y = NULL, max_x = NULL, max_y = NULL"
        " WHERE table_name = 'objects'",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        store_execute(store, steps[i], BIND(INTEGER(srs)));
}

static bool has_geometry(const StoredModel *model) {
    for (uint32_t i = 0; i < model->object_count; i++)
        if (model->objects[i].wkb)
            return true;
    return false;
}

/* A GeoPackage geometry: version 0, little-endian, with no envelope. */
static Bound wrap_geometry(GByteArray *blob, int64_t srs, const StoredObject *object) {
    if (!object->wkb)
        return NOTHING;
    int32_t id = GINT32_TO_LE((int32_t)srs);
    g_byte_array_set_size(blob, 0);
    g_byte_array_append(blob, (const guint8[]){'G', 'P', 0, 1}, 4);
    g_byte_array_append(blob, (const guint8 *)&id, sizeof id);
    g_byte_array_append(blob, object->wkb, (guint)object->wkb_size);
    return BLOB(blob->data, blob->len);
}

void layer_add_objects(Store *store, const StoredModel *model) {
    store_execute(store,
                  "UPDATE gpkg_contents SET last_change = strftime('%Y-%m-%dT%H:%M:%fZ', 'now')"
                  " WHERE table_name IN ('objects', 'summary')",
                  NULL);
    int64_t srs = SRS_LOCAL;
    if (has_geometry(model)) {
        srs = register_crs(store, model->crs);
        set_layer_crs(store, srs);
    }
    g_autoptr(GByteArray) blob = g_byte_array_new();
    for (uint32_t i = 0; i < model->object_count; i++) {
        const StoredObject *object = &model->objects[i];
        bool is_root = object->parent >= model->object_count;
        if (is_root && !object->wkb)
            continue;
        const Bound *row =
            BIND(wrap_geometry(blob, srs, object), TEXT(object->path), TEXT(object->type), TEXT(object->about),
                 TEXT(object->name), TEXT(is_root ? NULL : model->objects[object->parent].path));
        /* An upsert would overrule the OR REPLACE in the triggers of a spatial index, which would then fail. */
        bool is_known = store_integer(store, "SELECT 1 FROM objects WHERE path = ?", BIND(TEXT(object->path)));
        store_execute(store,
                      is_known
                          ? "UPDATE objects SET geom = coalesce(?1, geom), type = ?3, about = ?4, name = ?5, parent = "
                            "?6 WHERE path = ?2"
                          : "INSERT INTO objects (geom, path, type, about, name, parent) VALUES (?, ?, ?, ?, ?, ?)",
                      row);
    }
}

/* The key `geometry`: WKT, or the one feature that a layer or a query gives. */
#include "gis/space.h"
#include "model/tree/private.h"

static void place_by_feature(Expansion *expansion, TreeObject *object, const Node *spec) {
    Diagnostics *diagnostics = expansion->diagnostics;
    g_autoptr(EachRows) rows = each_rows_open(expansion->model, spec, object->row_name);
    if (!rows)
        return;
    size_t count = table_row_count(each_rows_table(rows));
    if (count != 1) {
        diagnostics_error(diagnostics, spec->where, "the geometry of %s needs one feature, but %zu match",
                          tree_describe(expansion, object->path), count);
        diagnostics_hint(diagnostics,
                         "'where: {COLUMN: VALUE}' picks one by its exact text; 'each' makes an object of each");
    } else if (each_rows_has_geometry(rows, 0)) {
        each_rows_place(rows, 0, object);
    } else {
        diagnostics_error(diagnostics, spec->where, "the query gives %s no geometry",
                          tree_describe(expansion, object->path));
        diagnostics_hint(diagnostics, "select the geometry alone, or call its column 'geom'");
    }
}

void tree_place(Expansion *expansion, TreeObject *object, const Node *geometry) {
    if (!geometry || node_is_null(geometry) || geometry->kind == NODE_LIST)
        return;
    if (geometry->kind == NODE_MAP) {
        place_by_feature(expansion, object, geometry);
        return;
    }
    void *known = NULL;
    if (g_hash_table_lookup_extended(expansion->geometries, geometry, NULL, &known)) {
        object->geometry = known;
        return;
    }
    object->geometry = space_read_wkt(expansion->model->space, geometry->text, NULL);
    if (!object->geometry)
        each_rows_report_geometry(expansion->model, object, geometry->where);
    g_hash_table_insert(expansion->geometries, (Node *)geometry, object->geometry);
}

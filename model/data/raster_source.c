#include "model/data/raster_source.h"

#include "model/data/no_value.h"
#include "model/data/placeholder.h"
#include "model/data/stated_spelling.h"
#include "tables/number.h"

Rasters *rasters_of(Model *model) {
    if (!model->rasters) {
        model->rasters = ARENA_NEW(model->arena, Rasters, 1);
        model->rasters->shape_keys = arena_table(model->arena, NULL, NULL, NULL);
        model->rasters->series = arena_table(model->arena, g_str_hash, g_str_equal, g_free);
    }
    return model->rasters;
}

static bool read_text(Model *model, const Node *spec, const char *row_name, const char *key, const char **text) {
    g_autofree char *what = g_strdup_printf("'%s'", key);
    const Node *node = node_get(spec, key), *filled = node ? placeholder_fill(model, node, row_name, what) : NULL;
    *text = filled ? filled->text : NULL;
    return !node || filled;
}

static bool read_number(Model *model, const Node *node, const char *row_name, const char *what, double *number) {
    node = placeholder_fill(model, node, row_name, what);
    return node && (number_parse(node->text, '.', number) ||
                    diagnostics_error(model->diagnostics, node->where, "%s must be a number, and '%s' is none", what,
                                      node->text));
}

static bool read_levels(Model *model, const char *row_name, RasterKeys *keys) {
    const Node *where = node_get(keys->spec, "where");
    if (where && !node_expect(model->diagnostics, where, NODE_MAP, "'where'"))
        return false;
    RasterLevel *levels = ARENA_NEW(model->arena, RasterLevel, node_key_count(where));
    keys->request.levels = levels;
    keys->request.level_count = node_key_count(where);
    for (uint32_t i = 0; where && i < node_key_count(where); i++) {
        levels[i].dimension = where->keys[i]->text;
        if (!read_number(model, where->items[i], row_name, "a coordinate in 'where'", &levels[i].coordinate))
            return false;
    }
    return true;
}

static bool read_missing(Model *model, RasterKeys *keys) {
    const Node *missing = node_get(keys->spec, "missing");
    bool is_list = missing && missing->kind == NODE_LIST;
    keys->missing_count = is_list ? missing->count : missing != NULL;
    keys->takes_usual_codes = (missing && !keys->missing_count) || node_as_written(keys->spec);
    double *codes = ARENA_NEW(model->arena, double, keys->missing_count);
    keys->missing = codes;
    for (size_t i = 0; i < keys->missing_count; i++)
        if (!read_number(model, is_list ? missing->items[i] : missing, NULL, "a code in 'missing'", &codes[i]))
            return false;
    return true;
}

bool raster_keys_read(Model *model, const Node *spec, const char *row_name, RasterKeys *keys) {
    *keys = (RasterKeys){.spec = spec};
    const Node *partial = node_get(spec, "partial");
    const char *band = NULL;
    guint64 number = 0;
    bool sound = read_text(model, spec, row_name, "variable", &keys->request.variable);
    sound &= read_text(model, spec, row_name, "crs", &keys->crs);
    sound &= read_text(model, spec, row_name, "band", &band);
    sound &= read_levels(model, row_name, keys);
    sound &= read_missing(model, keys);
    sound &= !partial || node_flag(model->diagnostics, partial, "'partial'", &keys->partial);
    if (band && !g_ascii_string_to_unsigned(band, 10, 1, INT32_MAX, &number, NULL))
        return diagnostics_error(model->diagnostics, node_get(spec, "band")->where,
                                 "'band' must be a whole number, and the first band is 1");
    keys->request.band = (int)number;
    g_autoptr(GString) identity = g_string_new(keys->crs);
    for (size_t i = 0; i < keys->missing_count; i++)
        g_string_append_printf(identity, "\n%a", keys->missing[i]);
    keys->identity = arena_string(model->arena, identity->str);
    return sound;
}

RasterFile *raster_source_open(Model *model, const RasterKeys *keys, const char *path, Location where) {
    g_autofree char *why = NULL;
    RasterFile *file = raster_file_new(model->archive, path, keys->request, &why);
    if (!file) {
        diagnostics_error(model->diagnostics, where, "cannot read '%s': %s", path, why);
        return NULL;
    }
    raster_file_close(file);
    return arena_own(model->arena, file, (GDestroyNotify)raster_file_free);
}

const CellMap *raster_source_map(Model *model, const RasterKeys *keys, const RasterFile *file, const char *path,
                                 Location where) {
    CellMap *map = cell_map_new(model->space, raster_file_layout(file), keys->crs);
    if (map)
        return arena_own(model->arena, map, (GDestroyNotify)cell_map_free);
    diagnostics_error(model->diagnostics, keys->crs ? node_get(keys->spec, "crs")->where : where,
                      "cannot put '%s' on the map: %s", path, space_failure(model->space));
    return NULL;
}

bool raster_source_read(const RasterKeys *keys, RasterFile *file, RasterWindow window, double *cells, char **why) {
    if (!raster_file_read(file, window, cells, why))
        return false;
    size_t count = (size_t)window.times * window.rows * window.columns;
    for (const double *code = keys->missing; code < keys->missing + keys->missing_count; code++)
        for (size_t i = 0; i < count; i++)
            if (fabs(cells[i] - *code) <= fabs(*code) * 1e-7) /* it may have passed through single precision */
                cells[i] = NAN;
    return true;
}

bool raster_source_check_cell(const RasterKeys *keys, double cell, char **why) {
    if (keys->takes_usual_codes || !no_value_is_surely_code(cell))
        return true;
    *why = g_strdup_printf("a cell holds %.9g, which looks like a code for no data; add missing: [%.9g], or "
                           "missing: [] if it is a real value",
                           cell, cell);
    return false;
}

char *raster_source_memo(Model *model, const char *source_key, const Geometry *geometry, bool is_objects) {
    GHashTable *keys = rasters_of(model)->shape_keys;
    char *key = is_objects ? g_hash_table_lookup(keys, geometry) : NULL;
    if (!key)
        key = arena_own(model->arena, cover_key(model->space, geometry), g_free);
    if (is_objects)
        g_hash_table_insert(keys, (Geometry *)geometry, key);
    return g_strdup_printf(ARCHIVE_EXTRACT "cells:%.32s%.32s", source_key, key);
}

const double *raster_source_recall(const Model *model, const char *memo, size_t count) {
    GBytes *bytes = archive_recall(model->archive, memo);
    return bytes && g_bytes_get_size(bytes) == count * sizeof(double) ? g_bytes_get_data(bytes, NULL) : NULL;
}

StatedUnit raster_source_unit(Model *model, const char *text, const char *wanted) {
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, "**", "", 0);
    g_string_replace(plain, " of water equivalent", "", 0);
    if (stated_spelling_matches(model, "^(?:\\(?0 ?- ?1\\)?|~|-|dimensionless|unitless|fraction|none)$", plain->str))
        g_string_assign(plain, "1");
    g_autofree char *why = NULL;
    const Unit *to = wanted ? unit_parse(model->units, wanted, &why) : NULL, *one = unit_one(model->units);
    if (g_str_equal(plain->str, "1"))
        return (StatedUnit){!to || unit_same_dimension(to, one) ? STATED_FITTING : STATED_OTHER, text, "", one};
    return stated_unit_in_cell(model, arena_string(model->arena, plain->str), wanted);
}

#include "model/geometries.h"

#include <math.h>

#include "gis/geometry.h"
#include "model/workspace.h"

typedef struct {
    GeometryKeeper keeper;
    const Model *model;
    GeometryTable *constants; /* made on first use, when the model has its map */
} ModelGeometries;

/* Keys mean the same in every run, so what one run leaves here does the next no harm. */
typedef struct {
    GeometryTable *table;
    Time now; /* of the table's round */
} RunGeometries;

static void *run_geometries_new(Workspace *workspace) {
    return g_memdup2(&(RunGeometries){geometry_table_new(workspace_space(workspace)), TIME_NEVER},
                     sizeof(RunGeometries));
}

static void run_geometries_reset(void *part) { geometry_table_next_round(((RunGeometries *)part)->table); }

static void run_geometries_free(void *part) {
    geometry_table_free(((RunGeometries *)part)->table);
    g_free(part);
}

static const WorkspacePart RUN_GEOMETRIES = {run_geometries_new, run_geometries_reset, run_geometries_free};

/* Under the model's lock. */
static GeometryTable *constants_of(const Model *model) {
    ModelGeometries *own = (ModelGeometries *)model->plan.geometries;
    if (!own->constants)
        own->constants = arena_own(model->arena, geometry_table_new(model->space), (GDestroyNotify)geometry_table_free);
    return own->constants;
}

GeometryUse geometries_open(const Model *model, Run *run) {
    Workspace *workspace = run ? run_workspace(run) : NULL;
    if (!workspace) {
        model_lock(model);
        return (GeometryUse){model, NULL, model->space, constants_of(model)};
    }
    RunGeometries *own = workspace_part(workspace, &RUN_GEOMETRIES);
    if (own->now != run_instant_time(run))
        geometry_table_next_round(own->table);
    own->now = run_instant_time(run);
    return (GeometryUse){model, run, workspace_space(workspace), own->table};
}

void geometries_close(const GeometryUse *use) {
    if (!use->run)
        model_unlock(use->model);
}

static GBytes *find_wkb(const GeometryUse *use, double key) {
    GBytes *wkb = geometry_table_wkb(use->table, key);
    if (wkb || !use->run)
        return wkb;
    model_lock(use->model);
    GBytes *constant = geometry_table_wkb(constants_of(use->model), key);
    if (constant)
        geometry_table_add_wkb(use->table, g_bytes_get_data(constant, NULL), g_bytes_get_size(constant));
    model_unlock(use->model);
    return geometry_table_wkb(use->table, key);
}

Geometry *geometries_find(const GeometryUse *use, double key) {
    find_wkb(use, key);
    return geometry_table_find(use->table, key);
}

static void mark_as_used(void *table, double key) { geometry_table_wkb(table, key); }

/* A register or a rule can hold only what this instant has made, or has read from the run. */
double geometries_add(const GeometryUse *use, const Geometry *geometry) {
    double key = geometry ? geometry_table_add(use->table, geometry) : NAN;
    if (use->run && geometry_table_is_full(use->table)) {
        run_visit_geometries(use->run, mark_as_used, use->table);
        geometry_table_sweep(use->table);
    }
    return key;
}

char *geometries_wkt(const Model *model, Run *run, double key) {
    GeometryUse use = geometries_open(model, run);
    const Geometry *geometry = geometries_find(&use, key);
    char *text = geometry ? geometry_wkt(use.space, geometry) : NULL;
    geometries_close(&use);
    return text;
}

static const Model *model_of(const GeometryKeeper *keeper) { return ((const ModelGeometries *)keeper)->model; }

static const char *give_crs(const GeometryKeeper *keeper) { return space_crs(model_of(keeper)->space)->name; }

static const void *give_wkb(const GeometryKeeper *keeper, Run *run, double key, size_t *size) {
    GeometryUse use = geometries_open(model_of(keeper), run);
    GBytes *wkb = find_wkb(&use, key);
    geometries_close(&use);
    return wkb ? g_bytes_get_data(wkb, size) : NULL;
}

static void restore(const GeometryKeeper *keeper, Run *run, const void *wkb, size_t size) {
    GeometryUse use = geometries_open(model_of(keeper), run);
    geometry_table_add_wkb(use.table, wkb, size);
    geometries_close(&use);
}

static char *give_wkt(const GeometryKeeper *keeper, Run *run, double key) {
    return geometries_wkt(model_of(keeper), run, key);
}

void geometries_expect(Model *model) {
    if (model->plan.geometries)
        return;
    ModelGeometries *own = ARENA_NEW(model->arena, ModelGeometries, 1);
    *own = (ModelGeometries){{give_crs, give_wkb, restore, give_wkt}, model, NULL};
    model->plan.geometries = &own->keeper;
}

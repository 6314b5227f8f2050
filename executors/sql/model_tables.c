#include "executors/sql/model_tables.h"

#include <string.h>

#include "executors/sql/query.h"
#include "gis/geometry.h"
#include "model/geometries.h"
#include "model/workspace.h"

static const char *const schema[] = {
    "CREATE TABLE objects(path TEXT PRIMARY KEY, name TEXT, parent TEXT, type TEXT, geom BLOB)",
    "CREATE INDEX objects_by_parent ON objects(parent)",
    "CREATE TABLE resources(path TEXT PRIMARY KEY, object TEXT, unit TEXT)",
    "CREATE TABLE processes(path TEXT PRIMARY KEY, object TEXT)",
    /* With no rowid the order of the rows, and so of a sum, does not hang on when they were added. */
    "CREATE TABLE history(resource TEXT, time TEXT, value, PRIMARY KEY (resource, time)) WITHOUT ROWID",
};

typedef struct {
    uint32_t trail;
    size_t copied;
} Followed;

typedef struct {
    bool has_tables, has_stale_history;
    GArray *followed;
    Time updated; /* the instant for which the history is whole */
} ModelTables;

static void *model_tables_new(Workspace *workspace) {
    const Model *model = workspace->model;
    ModelTables *source = g_new(ModelTables, 1);
    *source = (ModelTables){.followed = g_array_new(FALSE, FALSE, sizeof(Followed)), .updated = TIME_NONE};
    for (uint32_t i = 0; i < model->plan.trail_count; i++)
        if (model->plan.trails[i].kind == TRAIL_ALL)
            g_array_append_vals(source->followed, &(Followed){.trail = i}, 1);
    return source;
}

static void model_tables_free(void *source) {
    g_array_unref(((ModelTables *)source)->followed);
    g_free(source);
}

static void forget_history(void *part) {
    ModelTables *source = part;
    source->has_stale_history = source->has_tables;
    source->updated = TIME_NONE;
    for (guint i = 0; i < source->followed->len; i++)
        g_array_index(source->followed, Followed, i).copied = 0;
}

static const WorkspacePart MODEL_TABLES = {model_tables_new, forget_history, model_tables_free};

static SqlValue text_or_null(const char *text) { return (SqlValue){.kind = text ? SQL_TEXT : SQL_NULL, .text = text}; }

/* As a GeoPackage holds it, in hexadecimal digits. NULL if it has none. */
static char *geometry_digits(Space *space, uint32_t object) {
    Geometry *geometry = space_geometry(space, object);
    g_autoptr(GBytes) wkb = geometry ? geometry_wkb(space, geometry) : NULL;
    if (!wkb)
        return NULL;
    g_autofree char *digits = rows_hexadecimal(g_bytes_get_data(wkb, NULL), g_bytes_get_size(wkb));
    return g_strdup_printf("47500001%08X%s", GUINT32_SWAP_LE_BE((guint32)space_crs(space)->epsg), digits);
}

static bool add_object(Workspace *workspace, uint32_t index, char **why) {
    const Object *objects = workspace->model->plan.objects, *object = &objects[index];
    g_autofree char *geometry = geometry_digits(workspace_space(workspace), index);
    SqlValue row[] = {text_or_null(object->path), text_or_null(object->name),
                      text_or_null(index ? objects[object->parent].path : NULL), text_or_null(object->type),
                      text_or_null(geometry)};
    return sources_fill_model(workspace_sources(workspace),
                              "INSERT INTO objects VALUES (?, ?, ?, ?, nullif(unhex(?), x''))", row, G_N_ELEMENTS(row),
                              why);
}

static bool make_tables(Workspace *workspace, char **why) {
    const Plan *plan = &workspace->model->plan;
    bool made = true;
    for (size_t i = 0; made && i < G_N_ELEMENTS(schema); i++)
        made = sources_fill_model(workspace_sources(workspace), schema[i], NULL, 0, why);
    for (uint32_t i = 0; made && i < plan->object_count; i++)
        made = add_object(workspace, i, why);
    for (const Resource *resource = plan->resources; made && resource < plan->resources + plan->named_count;
         resource++) {
        SqlValue row[] = {text_or_null(resource->path), text_or_null(plan->objects[resource->object].path),
                          text_or_null(resource->type->unit)};
        made = sources_fill_model(workspace_sources(workspace), "INSERT INTO resources VALUES (?, ?, ?)", row,
                                  G_N_ELEMENTS(row), why);
    }
    for (const Process *process = plan->processes; made && process < plan->processes + plan->process_count; process++) {
        SqlValue row[] = {text_or_null(process->path), text_or_null(plan->objects[process->object].path)};
        made = sources_fill_model(workspace_sources(workspace), "INSERT OR IGNORE INTO processes VALUES (?, ?)", row,
                                  G_N_ELEMENTS(row), why);
    }
    return made;
}

static bool copy_history(Workspace *workspace, const Run *run, Followed *followed, char **why) {
    const Model *model = workspace->model;
    const Resource *resource = &model->plan.resources[model->plan.trails[followed->trail].resource];
    for (size_t count = run_history_count(run, followed->trail); followed->copied < count; followed->copied++) {
        Time time = 0;
        double value = 0;
        char time_text[TIME_TEXT_SIZE], value_text[VALUE_TEXT_SIZE];
        run_history_row(run, followed->trail, followed->copied, &time, &value);
        SqlValue row[] = {text_or_null(resource->path), text_or_null(time_format(time, time_text)),
                          query_value(resource->type, value, value_text)};
        g_autofree char *wkt = resource->type->kind == VALUE_GEOMETRY ? geometries_wkt(model, (Run *)run, value) : NULL;
        row[2] = wkt ? text_or_null(wkt) : row[2];
        if (!sources_fill_model(workspace_sources(workspace), "INSERT OR REPLACE INTO history VALUES (?, ?, ?)", row,
                                G_N_ELEMENTS(row), why))
            return false;
    }
    return true;
}

bool model_tables_update(const Activation *activation, const char *query, char **why) {
    Workspace *workspace = activation->workspace;
    ModelTables *source = workspace_part(workspace, &MODEL_TABLES);
    if (!source->has_tables && !(source->has_tables = make_tables(workspace, why)))
        return false;
    if (source->updated == activation->now || !strcasestr(query, "history"))
        return true;
    if (source->has_stale_history &&
        !sources_fill_model(workspace_sources(workspace), "DELETE FROM history", NULL, 0, why))
        return false;
    source->has_stale_history = false;
    for (guint i = 0; i < source->followed->len; i++)
        if (!copy_history(workspace, activation->run, &g_array_index(source->followed, Followed, i), why))
            return false;
    source->updated = activation->now;
    return true;
}

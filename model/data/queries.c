#include "model/data/queries.h"

#include <string.h>

#include "model/data/placeholder.h"

Statement *query_declare(Model *model, const Node *spec, const char *row_name, char **text) {
    Diagnostics *diagnostics = model->diagnostics;
    const Node *source = node_get(spec, "source"), *query = node_get(spec, "query");
    if (!source || !query) {
        diagnostics_error(diagnostics, spec->where, "the key '%s' is missing", source ? "query" : "source");
        return NULL;
    }
    if (!node_text(diagnostics, source, "'source'") ||
        !sources_check(model->sources, diagnostics, source->text, source->where) ||
        !placeholder_fill(model, query, row_name, "'query'"))
        return NULL;
    *text = placeholder_is_in(query)
                ? sql_text_fill_name(query->text, sources_dialect(model->sources, source->text), row_name)
                : g_strdup(query->text);
    g_autofree char *why = NULL;
    Statement *statement = sources_statement(model->sources, source->text, *text, &why);
    if (!statement)
        diagnostics_error(diagnostics, query->where, "%s", why);
    return statement;
}

/* Of a GeoPackage, and of PostGIS or SpatiaLite. Each gives the ways to name a system, the best first. */
static const char *const system_queries[] = {
    "SELECT CASE upper(organization) WHEN 'EPSG' THEN 'EPSG:' || organization_coordsys_id END, definition"
    " FROM gpkg_spatial_ref_sys WHERE srs_id = $1",
    "SELECT CASE upper(auth_name) WHEN 'EPSG' THEN 'EPSG:' || auth_srid END, trim(srtext), trim(proj4text)"
    " FROM spatial_ref_sys WHERE srid = $1",
};

/* People file their own systems under EPSG too, so a name counts only if it is known. Failing that it is the last one,
 * for the refusal to quote. NULL if there is none. */
static char *choose_name(Space *space, const SqlRows *rows) {
    const char *name = NULL;
    for (size_t i = 0; rows && rows->row_count && i < rows->column_count; i++)
        if (rows->cells[i].kind == SQL_TEXT && *rows->cells[i].text &&
            space_knows_crs(space, name = rows->cells[i].text))
            break;
    return g_strdup(name);
}

char *srid_look_up(const Model *model, Space *space, const char *source, int64_t srid, SridQuery *ask, void *context) {
    char *crs = NULL;
    SqlValue argument = {.kind = SQL_INTEGER, .integer = srid};
    size_t first = sources_dialect(model->sources, source) == DIALECT_POSTGRESQL;
    for (size_t i = first; !crs && i < G_N_ELEMENTS(system_queries); i++)
        crs = choose_name(space, ask(context, source, system_queries[i], &argument));
    return crs ? crs : g_strdup_printf("EPSG:%" G_GINT64_FORMAT, srid);
}

/* Every source keeps 4326 for longitude and latitude. */
bool srid_needs_looking_up(int64_t srid) { return srid > 0 && srid != 4326; }

typedef struct {
    Sources *sources;
    GBytes *answer; /* the last, into which `rows` point */
    SqlRows *rows;
} LoadQuery;

static void load_query_clear(LoadQuery *query) {
    g_clear_pointer(&query->answer, g_bytes_unref);
    g_clear_pointer(&query->rows, g_free);
}

static const SqlRows *ask_at_load(void *context, const char *source, const char *text, const SqlValue *srid) {
    LoadQuery *query = context;
    load_query_clear(query);
    g_autofree char *why = NULL;
    Statement *statement = sources_statement(query->sources, source, text, &why);
    query->answer = statement ? statement_run(statement, srid, &why) : NULL;
    return query->rows = query->answer ? rows_decode(query->answer) : NULL;
}

Geometry *query_geometry_of_cell(Model *model, const Node *spec, const char *text, const char *crs) {
    const Node *source = node_get(spec, "source");
    int64_t srid = source && !crs ? space_text_srid(text) : 0;
    if (!srid_needs_looking_up(srid))
        return space_read_text(model->space, text, crs);
    g_autofree char *key = g_strdup_printf("srid:%s\n%" G_GINT64_FORMAT, source->text, srid);
    if (!archive_recall(model->archive, key)) {
        LoadQuery query = {.sources = model->sources};
        char *found = srid_look_up(model, model->space, source->text, srid, ask_at_load, &query);
        load_query_clear(&query);
        g_autoptr(GBytes) bytes = g_bytes_new_take(found, strlen(found));
        archive_remember(model->archive, key, bytes);
    }
    return space_read_text(model->space, text, g_bytes_get_data(archive_recall(model->archive, key), NULL));
}

/* Coordinate reference systems, through PROJ. */
#include <math.h>
#include <proj.h>

#include "gis/gdal/parts.h"

typedef struct {
    Projection facts;
    PJ_CONTEXT *context;
    PJ *crs, *to_lonlat;
    PJ *to_other; /* made on first use */
} Projector;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PJ, proj_destroy)

/* PROJ would also take a bare word, as the crs with the most similar name. */
static PJ *parse_crs(PJ_CONTEXT *context, const char *text) {
    if (text[0] == '+') {
        g_autofree char *whole = g_strconcat(text, " +type=crs", NULL);
        return proj_create(context, whole);
    }
    if (strchr(text, '['))
        return proj_create_from_wkt(context, text, NULL, NULL, NULL);
    g_auto(GStrv) parts = g_strsplit(text, ":", 2);
    if (g_strv_length(parts) != 2)
        return NULL;
    return proj_create_from_database(context, parts[0], g_strstrip(parts[1]), PJ_CATEGORY_CRS, false, NULL);
}

/* Negative for a crs that is no map, or whose angles are not degrees. */
static double metres_per_unit(PJ_CONTEXT *context, const PJ *crs) {
    PJ_TYPE type = proj_get_type(crs);
    if (type == PJ_TYPE_COMPOUND_CRS || type == PJ_TYPE_BOUND_CRS) {
        g_autoptr(PJ) inner =
            type == PJ_TYPE_BOUND_CRS ? proj_get_source_crs(context, crs) : proj_crs_get_sub_crs(context, crs, 0);
        return metres_per_unit(context, inner);
    }
    if (type != PJ_TYPE_PROJECTED_CRS && type != PJ_TYPE_GEOGRAPHIC_2D_CRS && type != PJ_TYPE_GEOGRAPHIC_3D_CRS)
        return -1;
    g_autoptr(PJ) axes = proj_crs_get_coordinate_system(context, crs);
    double factor = -1;
    proj_cs_get_axis_info(context, axes, 0, NULL, NULL, NULL, &factor, NULL, NULL, NULL);
    if (type == PJ_TYPE_PROJECTED_CRS)
        return factor;
    return fabs(factor - M_PI / 180) < 1e-12 ? 0 : -1;
}

static void describe(Projector *projector, const PJ *crs) {
    const char *const one_line[] = {"MULTILINE=NO", NULL};
    /* A GeoPackage wants the first version of WKT, which cannot express every crs. */
    const char *wkt = proj_as_wkt(projector->context, crs, PJ_WKT1_GDAL, one_line);
    projector->facts.definition = g_strdup(wkt ? wkt : proj_as_wkt(projector->context, crs, PJ_WKT2_2019, one_line));
    if (g_strcmp0(proj_get_id_auth_name(crs, 0), "EPSG") == 0)
        projector->facts.epsg = (int)g_ascii_strtoll(proj_get_id_code(crs, 0), NULL, 10);
}

/* With longitude or easting first at both ends. NULL if there is none. */
static PJ *find_operation(const Projector *projector, const char *to) {
    PJ_CONTEXT *context = projector->context;
    g_autoptr(PJ) target = parse_crs(context, to);
    g_autoptr(PJ) operation =
        target ? proj_create_crs_to_crs_from_pj(context, projector->crs, target, NULL, NULL) : NULL;
    return operation ? proj_normalize_for_visualization(context, operation) : NULL;
}

/* NULL, or what is wrong with the crs. */
static const char *set_up(Projector *projector, const char *text) {
    PJ_CONTEXT *context = projector->context;
    PJ *crs = projector->crs = parse_crs(context, text);
    if (!crs || !proj_is_crs(crs))
        return "is unknown; write a code such as EPSG:32636, or 'local' for plain metres";
    projector->facts.metres_per_unit = metres_per_unit(context, crs);
    if (projector->facts.metres_per_unit < 0)
        return "is neither a map projection nor longitude and latitude in degrees";
    projector->to_lonlat = find_operation(projector, "EPSG:4326");
    if (!projector->to_lonlat)
        return "cannot be converted to longitude and latitude";
    describe(projector, crs);
    return NULL;
}

static void ignore_message(void *context G_GNUC_UNUSED, int level G_GNUC_UNUSED, const char *message G_GNUC_UNUSED) {}

Projection *projection_new(const char *crs, char **why) {
    Projector *projector = g_new0(Projector, 1);
    projector->context = proj_context_create();
    proj_log_func(projector->context, NULL, ignore_message);
    proj_context_set_enable_network(projector->context, false);
    const char *fault = set_up(projector, crs);
    if (!fault)
        return &projector->facts;
    *why = g_strdup_printf("the crs '%.60s' %s", crs, fault);
    projection_free(&projector->facts);
    return NULL;
}

void projection_free(Projection *projection) {
    Projector *projector = (Projector *)projection;
    g_free((char *)projection->definition);
    proj_destroy(projector->to_other);
    proj_destroy(projector->to_lonlat);
    proj_destroy(projector->crs);
    proj_context_destroy(projector->context);
    g_free(projector);
}

static bool apply(PJ *operation, PJ_DIRECTION direction, double most_y, Position *position) {
    proj_errno_reset(operation);
    PJ_XY to = proj_trans(operation, direction, proj_coord(position->x, position->y, 0, HUGE_VAL)).xy;
    if (!isfinite(to.x) || !isfinite(to.y) || fabs(to.y) > most_y)
        return false;
    *position = (Position){to.x, to.y};
    return true;
}

bool projection_apply(Projection *projection, bool to_lonlat, Position *position) {
    PJ *operation = ((Projector *)projection)->to_lonlat;
    return to_lonlat ? apply(operation, PJ_FWD, 90, position) : apply(operation, PJ_INV, INFINITY, position);
}

static bool convert(Projector *projector, const char *other, PJ_DIRECTION direction, Position *position) {
    if (!projector->to_other)
        projector->to_other = find_operation(projector, other);
    return projector->to_other && apply(projector->to_other, direction, INFINITY, position);
}

bool projection_convert(Projection *from, const char *to, Position *position) {
    return convert((Projector *)from, to, PJ_FWD, position);
}

bool projection_convert_back(Projection *to, const char *from, Position *position) {
    return convert((Projector *)to, from, PJ_INV, position);
}

/* What the CF conventions say of a NetCDF variable's axes: which is which, where the cells lie, and when. */
#include <math.h>
#include <ogr_srs_api.h>

#include "gis/gdal/raster_parts.h"

#define MOST_KILOMETRES 20000.0 /* of a false easting or northing; a greater one is in metres */

char *netcdf_text(GDALMDArrayH array, const char *name) {
    g_auto(GDALAttributeH) attribute = array ? GDALMDArrayGetAttribute(array, name) : NULL;
    const char *text = attribute ? GDALAttributeReadAsString(attribute) : NULL;
    return text ? g_strstrip(g_utf8_make_valid(text, -1)) : NULL;
}

GDALDataType netcdf_type(GDALMDArrayH array) {
    GDALExtendedDataTypeH type = GDALMDArrayGetDataType(array);
    GDALDataType numeric = GDALExtendedDataTypeGetClass(type) == GEDTC_NUMERIC
                               ? GDALExtendedDataTypeGetNumericDataType(type)
                               : GDT_Unknown;
    GDALExtendedDataTypeRelease(type);
    return numeric;
}

bool netcdf_read_doubles(GDALMDArrayH array, const GUInt64 *starts, const size_t *counts, double *numbers) {
    GDALExtendedDataTypeH type = GDALExtendedDataTypeCreate(GDT_Float64);
    bool is_read = GDALMDArrayRead(array, starts, counts, NULL, NULL, type, numbers, NULL, 0);
    GDALExtendedDataTypeRelease(type);
    return is_read;
}

double *netcdf_coordinates(GDALMDArrayH array, size_t count) {
    size_t rank = array ? GDALMDArrayGetDimensionCount(array) : 0, counts[2] = {count};
    if (!rank || rank > 2 || !count || GDALMDArrayGetTotalElementsCount(array) != count ||
        netcdf_type(array) == GDT_Unknown)
        return NULL;
    GDALDimensionH *dimensions = GDALMDArrayGetDimensions(array, &rank);
    for (size_t i = 0; i < rank; i++)
        counts[i] = GDALDimensionGetSize(dimensions[i]);
    GDALReleaseDimensions(dimensions, rank);
    g_autofree double *numbers = g_new(double, count);
    if (!netcdf_read_doubles(array, (const GUInt64[2]){0}, counts, numbers))
        return NULL;
    int is_scaled = 0;
    double scale = GDALMDArrayGetScale(array, &is_scaled), offset = GDALMDArrayGetOffset(array, NULL);
    for (size_t i = 0; i < count; i++)
        numbers[i] = numbers[i] * (is_scaled ? scale : 1) + offset;
    return g_steal_pointer(&numbers);
}

static bool matches(const char *pattern, const char *text) {
    return text && g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool attribute_matches(GDALMDArrayH array, const char *name, const char *pattern) {
    g_autofree char *text = netcdf_text(array, name);
    return matches(pattern, text);
}

AxisRole netcdf_role(const char *dimension, GDALMDArrayH axis) {
    static const struct {
        const char *units, *standard_name, *axis, *name;
    } signs[] = {
        [AXIS_TIME] = {"\\ssince\\s", "^time$", "^T$", "^time$"},
        [AXIS_Y] = {"^degrees?_?N", "latitude$|^projection_y", "^Y$", "^(y|r?lat|latitude|northing)$"},
        [AXIS_X] = {"^degrees?_?E", "longitude$|^projection_x", "^X$", "^(x|r?lon|longitude|easting)$"},
    };
    for (AxisRole role = AXIS_TIME; role < AXIS_OTHER; role++)
        if (attribute_matches(axis, "units", signs[role].units) || attribute_matches(axis, "axis", signs[role].axis) ||
            attribute_matches(axis, "standard_name", signs[role].standard_name))
            return role;
    for (AxisRole role = AXIS_TIME; role < AXIS_OTHER; role++)
        if (matches(signs[role].name, dimension))
            return role;
    return AXIS_OTHER;
}

static GDALMDArrayH open_named_by(GDALGroupH group, GDALMDArrayH array, const char *attribute) {
    g_autofree char *name = netcdf_text(array, attribute);
    return name && *name ? GDALGroupOpenMDArray(group, name, NULL) : NULL;
}

/* Single precision holds 50.1 as 50.09999847, which would move a cell's edge. */
static double *read_places(GDALMDArrayH array, size_t count) {
    double *places = netcdf_coordinates(array, count);
    char text[CELL_SIZE];
    for (size_t i = 0; places && i < count && netcdf_type(array) == GDT_Float32; i++)
        places[i] = g_ascii_strtod(features_number_text(places[i], true, text), NULL);
    return places;
}

/* False unless each cell holds its centre, and begins where the one before it ends. */
static bool edges_from_bounds(const double *centres, const double *bounds, size_t count, double *edges) {
    bool falls = count > 1 && centres[1] < centres[0];
    for (size_t i = 0; i < count; i++) {
        double low = MIN(bounds[2 * i], bounds[2 * i + 1]), high = MAX(bounds[2 * i], bounds[2 * i + 1]);
        double from = falls ? high : low;
        if (!(low < high && low <= centres[i] && centres[i] <= high) ||
            (i && fabs(from - edges[i]) > (high - low) / 100))
            return false;
        edges[i] = from;
        edges[i + 1] = falls ? low : high;
    }
    return true;
}

static bool describe_axis(GDALGroupH group, GDALMDArrayH axis, bool is_longitude, const char *key,
                          GVariantBuilder *description, char **why) {
    const char *name = GDALMDArrayGetName(axis);
    size_t count = GDALMDArrayGetTotalElementsCount(axis);
    g_auto(GDALMDArrayH) named = open_named_by(group, axis, "bounds");
    g_autofree double *centres = read_places(axis, count), *bounds = read_places(named, 2 * count);
    g_autofree double *edges = g_new(double, count + 1);
    if (!centres)
        return raster_refuse(why, "its coordinates '%s' cannot be read as numbers", name);
    for (size_t i = 1; i < count; i++) {
        if (is_longitude && fabs(centres[i] - centres[i - 1]) > 180) /* as in 359, 0, 1 */
            centres[i] -= 360 * round((centres[i] - centres[i - 1]) / 360);
        if (!((centres[i] - centres[i - 1]) * (centres[1] - centres[0]) > 0))
            return raster_refuse(why, "its coordinates '%s' neither rise nor fall throughout", name);
    }
    if (!bounds || !edges_from_bounds(centres, bounds, count, edges)) {
        if (count < 2)
            return raster_refuse(why, "it has one '%s' and no bounds for it, so the size of its cells is unknown",
                                 name);
        for (size_t i = 1; i < count; i++)
            edges[i] = (centres[i - 1] + centres[i]) / 2;
        edges[0] = 2 * centres[0] - edges[1];
        edges[count] = 2 * centres[count - 1] - edges[count - 1];
    }
    description_add_numbers(description, key, edges, count + 1);
    return true;
}

/* CF gives a false easting in the unit of the axes, and GDAL takes it for metres. */
static void mend_false_origin(OGRSpatialReferenceH crs, double metres) {
    double east = OSRGetProjParm(crs, SRS_PP_FALSE_EASTING, 0, NULL);
    double north = OSRGetProjParm(crs, SRS_PP_FALSE_NORTHING, 0, NULL);
    double most = MAX(fabs(east), fabs(north));
    if (OSRGetLinearUnits(crs, NULL) != 1 || most == 0 || most > MOST_KILOMETRES)
        return;
    OSRSetProjParm(crs, SRS_PP_FALSE_EASTING, east * metres);
    OSRSetProjParm(crs, SRS_PP_FALSE_NORTHING, north * metres);
}

static double attribute_number(GDALMDArrayH array, const char *name, double otherwise) {
    g_auto(GDALAttributeH) attribute = array ? GDALMDArrayGetAttribute(array, name) : NULL;
    return attribute ? GDALAttributeReadAsDouble(attribute) : otherwise;
}

/* GDAL 3.6 gives no crs for a rotated pole. NULL if the mapping does not place the pole. */
static char *rotated_pole_crs(GDALMDArrayH mapping) {
    double latitude = attribute_number(mapping, "grid_north_pole_latitude", NAN);
    double longitude = attribute_number(mapping, "grid_north_pole_longitude", NAN);
    if (isnan(latitude + longitude))
        return NULL;
    return g_strdup_printf("+proj=ob_tran +o_proj=longlat +o_lat_p=%.15g +o_lon_p=%.15g +lon_0=%.15g +datum=WGS84",
                           latitude, attribute_number(mapping, "north_pole_grid_longitude", 0), longitude + 180);
}

bool netcdf_describe_space(GDALGroupH group, GDALMDArrayH array, GDALMDArrayH x, GDALMDArrayH y,
                           GVariantBuilder *description, char **why) {
    g_auto(GDALMDArrayH) mapping = open_named_by(group, array, "grid_mapping");
    g_autofree char *units = netcdf_text(x, "units");
    bool is_rotated =
        attribute_matches(x, "standard_name", "^grid_") || attribute_matches(mapping, "grid_mapping_name", "^rotated");
    double metres = matches("^(m|met(er|re)s?)$", units) ? 1 : matches("^(km|kilomet(er|re)s?)$", units) ? 1000 : 0;
    bool is_plain = !is_rotated && metres == 0 &&
                    (matches("^degrees?_?E", units) || attribute_matches(x, "standard_name", "^longitude$") ||
                     matches("^lon(gitude)?$", GDALMDArrayGetName(x)));
    if (!describe_axis(group, x, is_plain || is_rotated, "x_edges", description, why) ||
        !describe_axis(group, y, false, "y_edges", description, why))
        return false;
    description_add_numbers(description, "axis_metres", &metres, 1);
    if (is_rotated) {
        g_autofree char *pole = rotated_pole_crs(mapping);
        description_add_text(description, "crs", pole);
        return true;
    }
    /* A climate model's sphere is no datum: its latitudes are those of the map. */
    bool has_wkt = attribute_matches(mapping, "crs_wkt", ".") || attribute_matches(mapping, "spatial_ref", ".");
    OGRSpatialReferenceH crs = is_plain && !has_wkt ? NULL : GDALMDArrayGetSpatialRef(array);
    if (crs && !has_wkt && metres > 1)
        mend_false_origin(crs, metres);
    if (is_plain && !(crs && OSRIsGeographic(crs)))
        description_add_text(description, "crs", "EPSG:4326");
    else
        description_add_crs(description, crs);
    if (crs)
        OSRRelease(crs);
    return true;
}

bool netcdf_describe_time(GDALGroupH group, GDALMDArrayH time, GVariantBuilder *description, char **why) {
    size_t count = GDALMDArrayGetTotalElementsCount(time);
    g_auto(GDALMDArrayH) named = open_named_by(group, time, "bounds");
    g_autofree double *stamps = netcdf_coordinates(time, count), *bounds = netcdf_coordinates(named, 2 * count);
    g_autofree char *units = netcdf_text(time, "units"), *calendar = netcdf_text(time, "calendar");
    if (!stamps)
        return raster_refuse(why, "its times '%s' are empty, or are not numbers", GDALMDArrayGetName(time));
    description_add_text(description, "time_units", units);
    description_add_text(description, "calendar", calendar);
    description_add_numbers(description, "stamps", stamps, count);
    if (bounds)
        description_add_numbers(description, "bounds", bounds, 2 * count);
    return true;
}

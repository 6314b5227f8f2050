/* A NetCDF variable, through GDAL's multidimensional API, which leaves the axes as they are and unpacks nothing. */
#include <cpl_string.h>
#include <math.h>
#include <sys/stat.h>

#include "gis/gdal/raster_parts.h"

enum { MOST_DIMENSIONS = 16, MOST_CODES = 16, MOST_LISTED = 12, NO_AXIS = -1 };
#define DEFAULT_FLOAT_FILL 9.9692099683868690e+36

struct NetcdfVariable {
    GDALDatasetH dataset;
    GDALGroupH group;
    GDALMDArrayH array;
    size_t rank;
    int place[AXIS_OTHER];           /* of each axis among the dimensions, or NO_AXIS */
    GUInt64 starts[MOST_DIMENSIONS]; /* along the other dimensions */

    /* As the cells are stored, before they are unpacked. */
    double codes[MOST_CODES]; /* for no data */
    size_t code_count;
    double wrap; /* what to add to a negative cell that is meant to be unsigned */
    double least, most;
    bool range_is_unpacked;
    double scale, offset;
};

static bool refuse_name(GDALGroupH group, const char *name, char **why) {
    char **names = GDALGroupGetMDArrayNames(group, NULL);
    g_autoptr(GString) list = g_string_new("");
    for (char **each = names; each && *each; each++) {
        g_auto(GDALMDArrayH) array = GDALGroupOpenMDArray(group, *each, NULL);
        if (array && GDALMDArrayGetDimensionCount(array) >= 2 &&
            !g_regex_match_simple("b(ou)?nds$", *each, G_REGEX_RAW, 0))
            g_string_append_printf(list, "%s'%s'", list->len ? ", " : "", *each);
    }
    CSLDestroy(names);
    const char *present = list->len ? list->str : "none that is a grid";
    return name ? raster_refuse(why, "it has no variable '%s'; it has %s", name, present)
                : raster_refuse(why, "it needs 'variable', to choose among its variables; it has %s", present);
}

/* libnetcdf reads what a classic file lacks as zeros. */
static bool check_is_whole(GDALGroupH group, const char *path, char **why) {
    char **names = GDALGroupGetMDArrayNames(group, NULL);
    double least = 0;
    for (char **each = names; each && *each; each++) {
        g_auto(GDALMDArrayH) array = GDALGroupOpenMDArray(group, *each, NULL);
        GDALDataType type = array ? netcdf_type(array) : GDT_Unknown;
        if (type == GDT_Unknown)
            continue;
        /* GDAL presents signed bytes as shorts. */
        bool may_be_bytes = type == GDT_Int16 && !(fabs(GDALMDArrayGetNoDataValueAsDouble(array, NULL)) > UINT8_MAX);
        least += (double)GDALMDArrayGetTotalElementsCount(array) * (may_be_bytes ? 1 : GDALGetDataTypeSizeBytes(type));
    }
    CSLDestroy(names);
    struct stat status;
    return (stat(path, &status) == 0 && (double)status.st_size >= least) ||
           raster_refuse(why, "it is cut short: its variables need %.0f bytes or more", least);
}

static bool refuse_level(const char *name, const double *coordinates, size_t count, const RasterLevel *level,
                         char **why) {
    g_autoptr(GString) list = g_string_new("");
    for (size_t i = 0; i < MIN(count, MOST_LISTED); i++)
        g_string_append_printf(list, "%s%.10g", i ? ", " : "", coordinates ? coordinates[i] : (double)i);
    g_string_append(list, count > MOST_LISTED ? " and more" : "");
    if (level)
        return raster_refuse(why, "its dimension '%s' has no %.10g, only %s", name, level->coordinate, list->str);
    return raster_refuse(why, "its dimension '%s' has %s; choose one, as in where: {%s: %.10g}", name, list->str, name,
                         coordinates ? coordinates[0] : 0);
}

/* A dimension with no coordinates counts from 0. */
static bool choose_level(const char *name, GDALMDArrayH axis, size_t count, const RasterLevel *level, GUInt64 *start,
                         char **why) {
    if (!level && count == 1)
        return true;
    g_autofree double *coordinates = netcdf_coordinates(axis, count);
    bool is_single = coordinates && netcdf_type(axis) == GDT_Float32;
    for (size_t i = 0; level && i < count; i++) {
        double coordinate = coordinates ? coordinates[i] : (double)i;
        if (fabs(coordinate - level->coordinate) <= fabs(coordinate) * (is_single ? 1e-7 : 1e-14)) {
            *start = i;
            return true;
        }
    }
    return refuse_level(name, coordinates, count, level, why);
}

static const RasterLevel *level_of(const RasterRequest *request, const char *dimension) {
    for (size_t i = 0; i < request->level_count; i++)
        if (g_str_equal(request->levels[i].dimension, dimension))
            return &request->levels[i];
    return NULL;
}

typedef struct {
    GDALDimensionH *dimensions;
    GDALMDArrayH axes[MOST_DIMENSIONS]; /* the coordinates of each, or NULL */
} Axes;

static bool check_levels_are_known(const NetcdfVariable *variable, const Axes *axes, const RasterRequest *request,
                                   char **why) {
    const char *names[MOST_DIMENSIONS + 1] = {0};
    for (size_t i = 0; i < variable->rank; i++)
        names[i] = GDALDimensionGetName(axes->dimensions[i]);
    g_autofree char *list = g_strjoinv(", ", (char **)names);
    for (size_t i = 0; i < request->level_count; i++)
        if (!g_strv_contains(names, request->levels[i].dimension))
            return raster_refuse(why, "'where' names '%s', but the dimensions of '%s' are %s",
                                 request->levels[i].dimension, request->variable, list);
    return true;
}

static bool find_axes(NetcdfVariable *variable, const Axes *axes, const RasterRequest *request, char **why) {
    int *place = variable->place;
    for (int i = 0; i < (int)variable->rank; i++) {
        const char *name = GDALDimensionGetName(axes->dimensions[i]);
        GUInt64 size = GDALDimensionGetSize(axes->dimensions[i]);
        AxisRole role = axes->axes[i] && !level_of(request, name) ? netcdf_role(name, axes->axes[i]) : AXIS_OTHER;
        if (role != AXIS_OTHER && (role != AXIS_TIME || request->over_time) &&
            (place[role] == NO_AXIS || GDALDimensionGetSize(axes->dimensions[place[role]]) == 1))
            place[role] = i;
        int most = role == AXIS_X || role == AXIS_Y ? RASTER_MOST_SIDE : RASTER_MOST_TIMES;
        if (size > (GUInt64)most)
            return raster_refuse(why, "its dimension '%s' is longer than the limit of %d", name, most);
        if (!size)
            return raster_refuse(why, "its dimension '%s' is empty", name);
    }
    if (place[AXIS_X] == NO_AXIS || place[AXIS_Y] == NO_AXIS)
        return raster_refuse(why,
                             "'%s' is not on a grid: it needs two dimensions whose coordinates are longitude and "
                             "latitude, or a projection's x and y",
                             request->variable);
    if (request->over_time && place[AXIS_TIME] == NO_AXIS)
        return raster_refuse(why, "'%s' has no dimension of time; name it under 'rasters'", request->variable);
    for (int i = 0; i < (int)variable->rank; i++) {
        const char *name = GDALDimensionGetName(axes->dimensions[i]);
        if (i != place[AXIS_TIME] && i != place[AXIS_Y] && i != place[AXIS_X] &&
            !choose_level(name, axes->axes[i], GDALDimensionGetSize(axes->dimensions[i]), level_of(request, name),
                          &variable->starts[i], why))
            return false;
    }
    return true;
}

static bool describe_axes(const NetcdfVariable *variable, const Axes *axes, GVariantBuilder *description, char **why) {
    const int *place = variable->place;
    double size[AXIS_OTHER] = {1}, block[AXIS_OTHER] = {0};
    size_t rank = 0;
    GUInt64 *chunks = GDALMDArrayGetBlockSize(variable->array, &rank);
    for (AxisRole role = AXIS_TIME; role < AXIS_OTHER; role++) {
        if (place[role] == NO_AXIS)
            continue;
        size[role] = (double)GDALDimensionGetSize(axes->dimensions[place[role]]);
        block[role] = chunks ? (double)chunks[place[role]] : 0;
    }
    VSIFree(chunks);
    description_add_numbers(description, "size", size, AXIS_OTHER);
    description_add_numbers(description, "block", block, AXIS_OTHER);
    description_add_text(description, "unit", GDALMDArrayGetUnit(variable->array));
    return netcdf_describe_space(variable->group, variable->array, axes->axes[place[AXIS_X]], axes->axes[place[AXIS_Y]],
                                 description, why) &&
           (place[AXIS_TIME] == NO_AXIS ||
            netcdf_describe_time(variable->group, axes->axes[place[AXIS_TIME]], description, why));
}

static bool describe(NetcdfVariable *variable, const RasterRequest *request, GVariantBuilder *description, char **why) {
    if (GDALMDArrayGetDimensionCount(variable->array) > MOST_DIMENSIONS)
        return raster_refuse(why, "'%s' has more than the limit of %d dimensions", request->variable, MOST_DIMENSIONS);
    if (netcdf_type(variable->array) == GDT_Unknown)
        return raster_refuse(why, "'%s' does not hold numbers", request->variable);
    Axes axes = {.dimensions = GDALMDArrayGetDimensions(variable->array, &variable->rank)};
    for (size_t i = 0; i < variable->rank; i++) {
        axes.axes[i] = GDALDimensionGetIndexingVariable(axes.dimensions[i]);
        if (axes.axes[i] && GDALMDArrayGetDimensionCount(axes.axes[i]) != 1)
            g_clear_pointer(&axes.axes[i], GDALMDArrayRelease);
    }
    bool sound = check_levels_are_known(variable, &axes, request, why) && find_axes(variable, &axes, request, why) &&
                 describe_axes(variable, &axes, description, why);
    for (size_t i = 0; i < variable->rank; i++)
        g_clear_pointer(&axes.axes[i], GDALMDArrayRelease);
    GDALReleaseDimensions(axes.dimensions, variable->rank);
    return sound;
}

/* How many it has read. `*is_float`, if asked for, tells their type. */
static size_t read_attribute(GDALMDArrayH array, const char *name, double *numbers, size_t most, bool *is_float) {
    g_auto(GDALAttributeH) attribute = GDALMDArrayGetAttribute(array, name);
    size_t count = 0;
    double *all = attribute ? GDALAttributeReadAsDoubleArray(attribute, &count) : NULL;
    if (!all)
        return 0;
    memcpy(numbers, all, MIN(count, most) * sizeof(double));
    VSIFree(all);
    GDALExtendedDataTypeH type = GDALAttributeGetDataType(attribute);
    if (is_float)
        *is_float = GDALDataTypeIsFloating(GDALExtendedDataTypeGetNumericDataType(type));
    GDALExtendedDataTypeRelease(type);
    return MIN(count, most);
}

/* What libnetcdf leaves in the cells that were never written. */
static double default_fill(GDALDataType type) {
    return GDALDataTypeIsFloating(type) ? DEFAULT_FLOAT_FILL
           : type == GDT_Int16          ? -INT16_MAX
           : type == GDT_Int32          ? -INT32_MAX
                                        : NAN;
}

static void find_packing(NetcdfVariable *variable) {
    GDALMDArrayH array = variable->array;
    GDALDataType type = netcdf_type(array);
    if (!read_attribute(array, "_FillValue", variable->codes, 1, NULL))
        variable->codes[0] = default_fill(type);
    variable->code_count = 1 + read_attribute(array, "missing_value", variable->codes + 1, MOST_CODES - 1, NULL);
    variable->scale = 1;
    bool is_packed = read_attribute(array, "scale_factor", &variable->scale, 1, NULL);
    is_packed |= read_attribute(array, "add_offset", &variable->offset, 1, NULL);
    double range[] = {-INFINITY, INFINITY};
    bool is_float = false;
    read_attribute(array, "valid_range", range, 2, &is_float);
    read_attribute(array, "valid_min", &range[0], 1, &is_float);
    read_attribute(array, "valid_max", &range[1], 1, &is_float);
    variable->range_is_unpacked = is_packed && is_float && !GDALDataTypeIsFloating(type);
    g_autofree char *is_unsigned = netcdf_text(array, "_Unsigned");
    if (is_unsigned && g_ascii_strcasecmp(is_unsigned, "true") == 0 && GDALDataTypeIsInteger(type))
        variable->wrap = ldexp(1, GDALGetDataTypeSizeBits(type));
    for (size_t i = 0; i < variable->code_count; i++) {
        double code = variable->codes[i] + (variable->codes[i] < 0 ? variable->wrap : 0);
        variable->codes[i] = type == GDT_Float32 && fabs(code) <= G_MAXFLOAT ? (float)code : code;
    }
    variable->least = type == GDT_Float32 ? (float)range[0] : range[0];
    variable->most = type == GDT_Float32 ? (float)range[1] : range[1];
    variable->most += variable->most < 0 ? variable->wrap : 0;
}

static bool open_array(NetcdfVariable *variable, const char *path, bool is_classic, const RasterRequest *request,
                       char **why) {
    if (request->band)
        return raster_refuse(why, "a NetCDF file has no 'band'; choose with 'variable' and 'where'");
    /* GDAL would read that in the variable's place, with any driver that it has. */
    g_autofree char *cache = g_strconcat(path, ".gmac", NULL);
    if (g_file_test(cache, G_FILE_TEST_EXISTS))
        return raster_refuse(why, "GDAL's cache of it, a .gmac file, lies beside it; remove that");
    variable->dataset =
        GDALOpenEx(path, GDAL_OF_MULTIDIM_RASTER | GDAL_OF_READONLY, (const char *const[]){"netCDF", NULL}, NULL, NULL);
    variable->group = variable->dataset ? GDALDatasetGetRootGroup(variable->dataset) : NULL;
    if (!variable->group || (is_classic && !check_is_whole(variable->group, path, why)))
        return false;
    if (request->variable)
        variable->array = (request->variable[0] == '/' ? GDALGroupOpenMDArrayFromFullname : GDALGroupOpenMDArray)(
            variable->group, request->variable, NULL);
    return variable->array || refuse_name(variable->group, request->variable, why);
}

NetcdfVariable *netcdf_open(const char *path, bool is_classic, const RasterRequest *request,
                            GVariantBuilder *description, char **why) {
    NetcdfVariable *variable = g_new(NetcdfVariable, 1);
    *variable = (NetcdfVariable){.place = {NO_AXIS, NO_AXIS, NO_AXIS}};
    if (open_array(variable, path, is_classic, request, why) && describe(variable, request, description, why))
        find_packing(variable);
    else
        g_clear_pointer(&variable, netcdf_close);
    return variable;
}

static double unpack(const NetcdfVariable *variable, double stored) {
    stored += stored < 0 ? variable->wrap : 0;
    for (size_t i = 0; i < variable->code_count; i++)
        if (stored == variable->codes[i])
            return NAN;
    double value = stored * variable->scale + variable->offset, tested = variable->range_is_unpacked ? value : stored;
    return isfinite(value) && tested >= variable->least && tested <= variable->most ? value : NAN;
}

bool netcdf_read(const NetcdfVariable *variable, RasterWindow window, double *cells) {
    const size_t from[] = {window.time, window.row, window.column};
    const size_t size[] = {window.times, window.rows, window.columns};
    GUInt64 starts[MOST_DIMENSIONS];
    size_t counts[MOST_DIMENSIONS], strides[AXIS_OTHER] = {0}, total = 1;
    for (int i = (int)variable->rank; i-- > 0; total *= counts[i]) {
        starts[i] = variable->starts[i];
        counts[i] = 1;
        for (AxisRole role = AXIS_TIME; role < AXIS_OTHER; role++)
            if (variable->place[role] == i) {
                starts[i] = from[role];
                counts[i] = size[role];
                strides[role] = total;
            }
    }
    /* GDAL is quick only in the file's own order. */
    g_autofree double *stored = g_new(double, total);
    if (!netcdf_read_doubles(variable->array, starts, counts, stored))
        return false;
    for (size_t time = 0; time < window.times; time++)
        for (size_t row = 0; row < window.rows; row++)
            for (size_t column = 0; column < window.columns; column++)
                *cells++ = unpack(variable,
                                  stored[time * strides[AXIS_TIME] + row * strides[AXIS_Y] + column * strides[AXIS_X]]);
    return true;
}

void netcdf_close(NetcdfVariable *variable) {
    g_clear_pointer(&variable->array, GDALMDArrayRelease);
    g_clear_pointer(&variable->group, GDALGroupRelease);
    if (variable->dataset)
        GDALClose(variable->dataset);
    g_free(variable);
}

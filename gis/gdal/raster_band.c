/* One band of a GeoTIFF or an ASCII grid. */
#include <math.h>
#include <stdio.h>

#include "gis/gdal/raster_parts.h"

#define ASCII_GRID_NO_DATA (-9999.0) /* if its heading states no other */

struct Band {
    GDALDatasetH dataset;
    GDALRasterBandH band, mask; /* the mask may be NULL */
    double no_data;             /* or NaN */
    double scale, offset;
    bool is_signed_byte; /* which GDAL 3.6 reads as unsigned */
};

static bool is_tiff(const char *path) {
    char mark[4] = {0};
    FILE *file = fopen(path, "rbe");
    bool has_mark = file && fread(mark, sizeof mark, 1, file) == 1;
    if (file)
        (void)fclose(file);
    return has_mark && (memcmp(mark, "II*", 4) == 0 || memcmp(mark, "II+", 4) == 0 || memcmp(mark, "MM\0", 3) == 0);
}

/* GDAL sees no other files beside a raster. It would open overviews and masks with any driver that it has. */
static char **list_companions(const char *path) {
    static const char *const of_stem[] = {".prj", ".PRJ", ".tfw", ".TFW", ".tifw", ".wld"};
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *stem = g_strndup(name, strrchr(name, '.') ? (size_t)(strrchr(name, '.') - name) : strlen(name));
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(of_stem); i++)
        g_ptr_array_add(names, g_strconcat(stem, of_stem[i], NULL));
    g_ptr_array_add(names, g_strconcat(name, ".aux.xml", NULL));
    g_ptr_array_add(names, g_strconcat(name, ".msk", NULL));
    for (guint i = names->len; i-- > 0;) {
        g_autofree char *whole = g_build_filename(folder, names->pdata[i], NULL);
        if (!g_file_test(whole, G_FILE_TEST_IS_REGULAR) || (g_str_has_suffix(whole, ".msk") && !is_tiff(whole)))
            g_free(g_ptr_array_remove_index(names, i));
    }
    g_ptr_array_add(names, g_steal_pointer(&name));
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, FALSE);
}

static bool choose_band(Band *band, int number, char **why) {
    int count = GDALGetRasterCount(band->dataset);
    bool has_alpha =
        count == 2 && GDALGetRasterColorInterpretation(GDALGetRasterBand(band->dataset, 2)) == GCI_AlphaBand;
    if (!number && count != 1 && !has_alpha)
        return raster_refuse(why, "it has %d bands; choose one with 'band', which counts from 1", count);
    if (number > count)
        return raster_refuse(why, "it has no band %d, but only %d", number, count);
    band->band = GDALGetRasterBand(band->dataset, MAX(number, 1));
    return !GDALDataTypeIsComplex(GDALGetRasterDataType(band->band)) ||
           raster_refuse(why, "its cells are complex numbers");
}

static bool is_ascii(const Band *band) {
    return g_str_equal(GDALGetDriverShortName(GDALGetDatasetDriver(band->dataset)), "AAIGrid");
}

static void find_packing(Band *band) {
    int has_no_data = 0;
    double no_data = GDALGetRasterNoDataValue(band->band, &has_no_data);
    band->no_data = has_no_data ? no_data : is_ascii(band) ? ASCII_GRID_NO_DATA : NAN;
    if (GDALGetRasterDataType(band->band) == GDT_Float32)
        band->no_data = (float)CLAMP(band->no_data, -G_MAXFLOAT, G_MAXFLOAT);
    band->scale = GDALGetRasterScale(band->band, NULL);
    band->offset = GDALGetRasterOffset(band->band, NULL);
    band->is_signed_byte =
        g_strcmp0(GDALGetMetadataItem(band->band, "PIXELTYPE", "IMAGE_STRUCTURE"), "SIGNEDBYTE") == 0;
    if (!(GDALGetMaskFlags(band->band) & (GMF_ALL_VALID | GMF_NODATA)))
        band->mask = GDALGetMaskBand(band->band);
}

static bool describe(Band *band, int number, GVariantBuilder *description, char **why) {
    /* GDAL opens that file, wherever it lies, as soon as it is asked for a mask. */
    if (GDALGetMetadataItem(band->dataset, "OVERVIEW_FILE", "OVERVIEWS"))
        return raster_refuse(why, "it names an OVERVIEW_FILE, which Situ does not follow; take that out of its "
                                  ".aux.xml, or copy the raster with gdal_translate");
    double transform[6], size[] = {1, GDALGetRasterYSize(band->dataset), GDALGetRasterXSize(band->dataset)};
    if (!choose_band(band, number, why))
        return false;
    if (GDALGetGeoTransform(band->dataset, transform) != CE_None)
        return raster_refuse(why, "it does not say where on the map it lies");
    if (MAX(size[1], size[2]) > RASTER_MOST_SIDE)
        return raster_refuse(why, "it has more than the limit of %d cells along a side", RASTER_MOST_SIDE);
    if (is_ascii(band) && !ascii_grid_check(GDALGetDescription(band->dataset), (size_t)(size[1] * size[2]), why))
        return false;
    find_packing(band);
    description_add_numbers(description, "size", size, G_N_ELEMENTS(size));
    description_add_numbers(description, "transform", transform, G_N_ELEMENTS(transform));
    description_add_text(description, "unit", GDALGetRasterUnitType(band->band));
    description_add_crs(description, GDALGetSpatialRef(band->dataset));
    return true;
}

Band *band_open(const char *path, const RasterRequest *request, GVariantBuilder *description, char **why) {
    g_auto(GStrv) companions = list_companions(path);
    Band *band = g_new0(Band, 1);
    /* An ASCII grid would otherwise be read in single precision. */
    band->dataset = GDALOpenEx(path, GDAL_OF_RASTER | GDAL_OF_READONLY, (const char *const[]){"GTiff", "AAIGrid", NULL},
                               (const char *const[]){"@DATATYPE=Float64", NULL}, (const char *const *)companions);
    if (!band->dataset || !describe(band, request->band, description, why))
        g_clear_pointer(&band, band_close);
    return band;
}

static bool read_as(GDALRasterBandH band, RasterWindow window, GDALDataType type, void *cells) {
    int columns = (int)window.columns, rows = (int)window.rows;
    return GDALRasterIO(band, GF_Read, (int)window.column, (int)window.row, columns, rows, cells, columns, rows, type,
                        0, 0) == CE_None;
}

bool band_read(const Band *band, RasterWindow window, double *cells) {
    size_t count = (size_t)window.columns * window.rows;
    g_autofree uint8_t *valid = band->mask ? g_malloc(count) : NULL;
    if (!read_as(band->band, window, GDT_Float64, cells) || (valid && !read_as(band->mask, window, GDT_Byte, valid)))
        return false;
    for (size_t i = 0; i < count; i++) {
        double cell = band->is_signed_byte && cells[i] > INT8_MAX ? cells[i] - (UINT8_MAX + 1) : cells[i];
        bool has_data = cell != band->no_data && isfinite(cell) && (!valid || valid[i]);
        cells[i] = has_data ? cell * band->scale + band->offset : NAN;
    }
    return true;
}

void band_close(Band *band) {
    if (band->dataset)
        GDALClose(band->dataset);
    g_free(band);
}
